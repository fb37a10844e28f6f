#include "analysis/phases/space_time.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace froom::analysis::phases {
namespace {

/// A random tree and model, which tries every partition by itself.
struct SmallMachine {
    static constexpr std::size_t slices = 3;
    static constexpr std::size_t states = 2;

    explicit SmallMachine(unsigned seed) {
        std::mt19937 random(seed);
        while (parents.size() < 6) {
            parents.push_back(static_cast<std::uint32_t>(random() % parents.size()));
        }
        for (std::uint32_t node = 0; node < parents.size(); ++node) {
            auto& own =
                amounts.emplace_back(std::count(parents.begin(), parents.end(), node) == 0 ? slices * states : 0);
            for (double& amount : own) {
                total += amount = static_cast<double>(random() % 5);
            }
        }
    }

    [[nodiscard]] bool is_under(std::uint32_t node, std::uint32_t top) const {
        return node == top || (node != 0 && is_under(parents[node], top));
    }

    /// The time of each state in each cell of an area.
    [[nodiscard]] std::vector<std::array<double, states>> cells(const SpaceTime::Area& area) const {
        std::vector<std::array<double, states>> found;
        for (std::uint32_t node = 0; node < parents.size(); ++node) {
            for (std::size_t slice = area.first;
                 slice < area.end && !amounts[node].empty() && is_under(node, area.node); ++slice) {
                found.push_back({amounts[node][slice * states], amounts[node][slice * states + 1]});
            }
        }
        return found;
    }

    [[nodiscard]] double loss(const SpaceTime::Area& area) const {
        std::array<double, states> sums{};
        for (const auto& cell : cells(area)) {
            sums = {sums[0] + cell[0], sums[1] + cell[1]};
        }
        double divergence = 0;
        for (const auto& cell : cells(area)) {
            for (std::size_t state = 0; state < states; ++state) {
                const double ratio = cell[state] / (cell[0] + cell[1]) / (sums[state] / (sums[0] + sums[1]));
                divergence += cell[state] > 0 ? cell[state] * std::log2(ratio) : 0;
            }
        }
        return divergence / total;
    }

    /// The least cost of covering the cells that are still free, with any rectangles at all.
    double least_cost(std::vector<std::vector<bool>>& taken, double price) const {
        for (std::uint32_t leaf = 0; leaf < parents.size(); ++leaf) {
            const auto free = std::find(taken[leaf].begin(), taken[leaf].end(), false);
            if (amounts[leaf].empty() || free == taken[leaf].end()) {
                continue;
            }
            double least = HUGE_VAL;
            const auto first = static_cast<std::size_t>(free - taken[leaf].begin());
            for (std::uint32_t node = 0; node < parents.size(); ++node) {
                for (std::size_t end = first + 1; end <= slices && is_under(leaf, node); ++end) {
                    if (auto after = taken; take({node, first, end}, after)) {
                        least = std::min(least, loss({node, first, end}) + price + least_cost(after, price));
                    }
                }
            }
            return least;
        }
        return 0;
    }

    /// False if one of its cells is taken already.
    bool take(const SpaceTime::Area& area, std::vector<std::vector<bool>>& taken) const {
        bool is_free = true;
        for (std::uint32_t node = 0; node < parents.size(); ++node) {
            for (std::size_t slice = area.first;
                 slice < area.end && !amounts[node].empty() && is_under(node, area.node); ++slice) {
                is_free = is_free && !taken[node][slice];
                taken[node][slice] = true;
            }
        }
        return is_free;
    }

    std::vector<std::uint32_t> parents{~0U};
    std::vector<std::vector<double>> amounts;
    double total = 0;
};

TEST(SpaceTime, FindsThePartitionThatExhaustiveSearchFinds) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        const SmallMachine machine(seed);
        const SpaceTime aggregation(machine.parents, SmallMachine::slices, SmallMachine::states, machine.amounts);
        const double price = 0.002 * (1 + seed);
        std::vector taken(machine.parents.size(), std::vector<bool>(SmallMachine::slices));
        const double least = machine.least_cost(taken, price);
        double cost = 0;
        for (const SpaceTime::Area& area : aggregation.best(price)) {
            EXPECT_TRUE(machine.take(area, taken)) << seed;
            cost += machine.loss(area) + price;
        }
        EXPECT_EQ(machine.least_cost(taken, price), 0) << seed;
        EXPECT_NEAR(cost, least, 1e-12) << seed;
    }
}

} // namespace
} // namespace froom::analysis::phases
