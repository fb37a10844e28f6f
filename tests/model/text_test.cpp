#include "model/hosts.hpp"
#include "model/text.hpp"

#include <gtest/gtest.h>

namespace froom {
namespace {

TEST(Text, SortsNumbersByValue) {
    const std::vector<std::string> wanted{"a", "step01", "step1", "step2", "step2b", "step10", "t"};
    std::vector<std::string> names(wanted.rbegin(), wanted.rend());
    std::sort(names.begin(), names.end(), natural_less);
    EXPECT_EQ(names, wanted);
}

TEST(Text, StaysTextInASpreadsheet) {
    EXPECT_EQ(csv_text("solve"), "solve");
    EXPECT_EQ(csv_text("=1+1"), "'=1+1");
    EXPECT_EQ(csv_text("@f(\"a\",b)"), "\"'@f(\"\"a\"\",b)\"");
}

TEST(Text, BecomesValidJson) {
    EXPECT_EQ(json_text("a\"\n\xff\xc3\xa9"), "\"a\\\"\\n\uFFFD\u00e9\"");
}

TEST(Hosts, AreTheSameWithAndWithoutTheirDomain) {
    EXPECT_TRUE(same_host("N01", "n01.cluster.org"));
    EXPECT_FALSE(same_host("n01.a.org", "n01.b.org"));
    EXPECT_FALSE(same_host("n01", "n011"));
    EXPECT_FALSE(same_host("10", "10.0.0.1"));
}

} // namespace
} // namespace froom
