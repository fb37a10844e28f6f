#include "io/external_sort.hpp"

#include <gtest/gtest.h>

#include <random>

namespace froom {
namespace {

TEST(ExternalSort, SortsWhatDoesNotFitInMemory) {
    for (const std::size_t count : {0U, 100U, 101U, 5000U}) {
        std::mt19937_64 random(count);
        io::ExternalSort<std::uint64_t> sort(100 * sizeof(std::uint64_t));
        std::vector<std::uint64_t> wanted(count);
        for (std::uint64_t& number : wanted) {
            sort.add(number = random() % 1000);
        }
        std::sort(wanted.begin(), wanted.end());
        std::vector<std::uint64_t> found;
        while (const auto number = sort.next()) {
            found.push_back(*number);
        }
        EXPECT_EQ(found, wanted);
    }
}

TEST(ExternalSort, MergesAnyNumberOfAscendingStretches) {
    for (std::uint64_t stretches = 1; stretches < 12; ++stretches) {
        io::ExternalSort<std::uint64_t> sort;
        for (std::uint64_t at = 0; at < 100 * stretches; ++at) {
            sort.add(at % 100 * stretches + at / 100);
        }
        for (std::uint64_t wanted = 0; wanted < 100 * stretches; ++wanted) {
            ASSERT_EQ(sort.next(), wanted) << stretches;
        }
        EXPECT_FALSE(sort.next());
    }
}

} // namespace
} // namespace froom
