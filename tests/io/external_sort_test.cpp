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

} // namespace
} // namespace froom
