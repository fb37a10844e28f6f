#include "io/scratch.hpp"

#include <gtest/gtest.h>

#include <random>

namespace froom::io {

TEST(Scratch, ReadsWhatWasWrittenAndZerosElsewhereInAnyMemory) {
    for (const std::size_t memory : {Scratch::unbuffered, std::size_t{1}, std::size_t{70'000}, std::size_t{1} << 20U}) {
        std::mt19937 random(5);
        Scratch scratch(memory);
        std::string expected(400'000, '\0');
        for (int step = 0; step < 600; ++step) {
            const std::size_t offset = random() % 300'000;
            const std::string bytes(random() % (step % 20 == 0 ? 100'000 : 500), static_cast<char>(1 + step % 100));
            if (step % 2 == 0) {
                ASSERT_EQ(scratch.read(offset, bytes.size()), expected.substr(offset, bytes.size())) << memory;
            } else {
                scratch.write(offset, bytes.data(), bytes.size());
                expected.replace(offset, bytes.size(), bytes);
            }
        }
        const std::uint64_t end = scratch.size();
        EXPECT_EQ(scratch.append("end", 3), end);
        EXPECT_EQ(scratch.read(0, end + 3), expected.substr(0, end) + "end");
    }
}

} // namespace froom::io
