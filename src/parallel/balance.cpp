#include "parallel/balance.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

namespace froom::parallel {
namespace {

std::uint64_t total_of(const std::vector<std::uint64_t>& weights) {
    return std::accumulate(weights.begin(), weights.end(), std::uint64_t{0});
}

/// The level to which `amount` fills the ranks that lie below it.
std::uint64_t water_level(std::vector<std::uint64_t> loads, std::uint64_t amount) {
    std::sort(loads.begin(), loads.end());
    std::size_t filled = 0;
    do {
        amount += loads[filled++];
    } while (filled < loads.size() && amount / filled > loads[filled]);
    return (amount + filled - 1) / filled;
}

/// Gives each of `items` to the rank whose share of the room holds the item's middle.
void fill(const std::vector<std::size_t>& items, const std::vector<std::uint64_t>& weights,
          const std::vector<std::uint64_t>& loads, std::vector<int>& ranks) {
    std::uint64_t amount = 0;
    for (const std::size_t item : items) {
        amount += weights[item];
    }
    const std::uint64_t level = water_level(loads, amount);
    const auto room = [&](std::size_t rank) { return level - std::min(level, loads[rank]); };
    std::size_t rank = 0;
    std::uint64_t placed = 0;
    std::uint64_t boundary = room(0);
    for (const std::size_t item : items) {
        while (placed + weights[item] / 2 >= boundary && rank + 1 < loads.size()) {
            boundary += room(++rank);
        }
        ranks[item] = static_cast<int>(rank);
        placed += weights[item];
    }
}

} // namespace

std::vector<int> deal_in_order(const std::vector<std::uint64_t>& weights, int ranks) {
    std::vector<std::size_t> items(weights.size());
    std::iota(items.begin(), items.end(), std::size_t{0});
    std::vector<int> dealt(weights.size());
    if (weights.size() <= static_cast<std::size_t>(ranks)) {
        std::iota(dealt.begin(), dealt.end(), 0);
    } else {
        fill(items, weights, std::vector<std::uint64_t>(static_cast<std::size_t>(ranks)), dealt);
    }
    return dealt;
}

std::vector<int> balance(const std::vector<std::uint64_t>& weights, std::vector<std::uint64_t> loads) {
    constexpr std::uint64_t light_items_per_rank = 32;
    const std::uint64_t threshold = (total_of(weights) + total_of(loads)) / loads.size() / light_items_per_rank;
    std::vector<std::size_t> heavy;
    std::vector<std::size_t> light;
    for (std::size_t item = 0; item < weights.size(); ++item) {
        (weights[item] > threshold ? heavy : light).push_back(item);
    }
    std::stable_sort(heavy.begin(), heavy.end(), [&](std::size_t a, std::size_t b) { return weights[a] > weights[b]; });

    using Load = std::pair<std::uint64_t, std::size_t>;
    std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
    for (std::size_t rank = 0; rank < loads.size(); ++rank) {
        lightest.emplace(loads[rank], rank);
    }
    std::vector<int> ranks(weights.size());
    for (const std::size_t item : heavy) {
        const std::size_t rank = lightest.top().second;
        lightest.pop();
        ranks[item] = static_cast<int>(rank);
        lightest.emplace(loads[rank] += weights[item], rank);
    }
    fill(light, weights, loads, ranks);
    return ranks;
}

} // namespace froom::parallel
