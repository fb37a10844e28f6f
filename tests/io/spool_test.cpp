#include "io/spool.hpp"

#include <gtest/gtest.h>

namespace froom::io {

TEST(Spool, ReplacesAndReadsOnBothSidesOfTheSpill) {
    Spool spool(7);
    for (const std::string_view part : {"abc", "def", "ghi", "longer than memory", "jk"}) {
        spool.append(part.data(), part.size());
    }
    spool.replace(3, "DEF", 3);
    spool.replace(27, "JK", 2);
    ASSERT_EQ(spool.size(), 29);
    const std::string all = "abcDEFghilonger than memoryJK";
    for (std::size_t offset = 0; offset < all.size(); ++offset) {
        for (std::size_t size = 0; offset + size <= all.size(); ++size) {
            ASSERT_EQ(spool.read(offset, size), all.substr(offset, size));
        }
    }
}

} // namespace froom::io
