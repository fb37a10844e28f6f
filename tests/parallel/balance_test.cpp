#include "parallel/balance.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>

namespace froom::parallel {
namespace {

TEST(Balance, StaysWithinOneItemOfTheMean) {
    std::mt19937_64 random(3);
    for (int round = 0; round < 300; ++round) {
        std::vector<std::uint64_t> weights(random() % 400);
        for (std::uint64_t& weight : weights) {
            weight = 1 + random() % (std::uint64_t{1} << (random() % 20));
        }
        std::vector<std::uint64_t> loads(1 + random() % 20);
        const std::vector<int> ranks = balance(weights, loads);
        for (std::size_t item = 0; item < weights.size(); ++item) {
            loads.at(static_cast<std::size_t>(ranks[item])) += weights[item];
        }
        const std::uint64_t mean = std::accumulate(loads.begin(), loads.end(), std::uint64_t{0}) / loads.size();
        const std::uint64_t heaviest = weights.empty() ? 0 : *std::max_element(weights.begin(), weights.end());
        ASSERT_LE(*std::max_element(loads.begin(), loads.end()), mean + heaviest + 1);
    }
}

TEST(Balance, GivesAHugeItemARankOfItsOwn) {
    std::vector<std::uint64_t> weights(201, 1);
    weights[100] = 1000;
    const std::vector<int> ranks = balance(weights, {0, 0, 0});
    EXPECT_EQ(std::count(ranks.begin(), ranks.end(), ranks[100]), 1);
}

TEST(Balance, KeepsLightItemsInOrderAndSparesLoadedRanks) {
    const std::vector<int> ranks = balance(std::vector<std::uint64_t>(300, 10), {0, 1200, 0});
    EXPECT_TRUE(std::is_sorted(ranks.begin(), ranks.end()));
    EXPECT_EQ(std::count(ranks.begin(), ranks.end(), 1), 20);
}

TEST(Dealing, CutsIntoConsecutiveBlocksOfEqualWeight) {
    EXPECT_EQ(deal_in_order({6, 1, 1, 1, 1, 1, 1}, 2), (std::vector{0, 1, 1, 1, 1, 1, 1}));
    EXPECT_EQ(deal_in_order({9, 1}, 5), (std::vector{0, 1}));
}

} // namespace
} // namespace froom::parallel
