#include "sources/json/json_cursor.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <random>

namespace froom::sources::json {
namespace {

TEST(JsonCursor, FindsTheEndAndTheMeaningOfStringsThatAreDenseWithEscapes) {
    std::mt19937 random(1);
    for (int round = 0; round < 3000; ++round) {
        const std::string_view letters = round % 2 == 0 ? "abcdefgh\"\"" : "abcdefghijklm\"\"\\\\\n";
        std::string wanted(random() % 120, ' ');
        std::generate(wanted.begin(), wanted.end(), [&] { return letters[random() % letters.size()]; });
        const std::string quoted = nlohmann::json(wanted).dump();
        const std::string text = quoted + R"(,"what \"follows\" it, for a while")";
        Cursor cursor(text);
        ASSERT_EQ(cursor.value().text, wanted) << text;
        ASSERT_EQ(cursor.offset(), quoted.size()) << text;
        Cursor cut(std::string_view(quoted).substr(0, 1 + random() % (quoted.size() - 1)));
        ASSERT_THROW(cut.value(), Fault) << text;
    }
}

TEST(JsonCursor, RoundsPlainDecimalsAsTheStandardLibraryDoes) {
    std::mt19937_64 random(1);
    for (int round = 0; round < 20'000; ++round) {
        std::string number = std::to_string(random() >> (random() % 64));
        if (const std::size_t point = 1 + random() % 20; point < number.size()) {
            number.insert(point, ".");
        }
        number += round % 7 == 0 ? "e-2" : "";
        const std::string text = number + "]";
        ASSERT_EQ(Cursor(text).real(), whole_number<double>(number)) << number;
    }
}

} // namespace
} // namespace froom::sources::json
