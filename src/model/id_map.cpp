#include "model/id_map.hpp"

#include <algorithm>
#include <numeric>

namespace froom {

IdMap::IdMap(const std::vector<std::uint64_t>& keys, std::vector<std::uint32_t> values) {
    constexpr std::size_t small_array = 16384;
    if (keys.empty()) {
        const auto runs_pay = [&] {
            return values.size() > small_array &&
                   runs_.size() * sizeof(Run) < values.size() * sizeof(std::uint32_t) / 4;
        };
        for (std::size_t key = 0; key < values.size() && runs_pay(); ++key) {
            extend_runs(key, values[key]);
        }
        if (!runs_pay()) {
            runs_ = std::vector<Run>();
            array_ = std::move(values);
        }
        return;
    }
    const std::uint64_t largest = *std::max_element(keys.begin(), keys.end());
    if (largest < std::max(small_array, 2 * keys.size())) {
        std::vector<std::uint32_t> by_key(largest + 1, undefined32);
        for (std::size_t at = 0; at < keys.size(); ++at) {
            by_key[keys[at]] = values[at];
        }
        *this = IdMap({}, std::move(by_key));
        return;
    }
    std::vector<std::uint32_t> order(keys.size());
    std::iota(order.begin(), order.end(), 0U);
    std::stable_sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) { return keys[a] < keys[b]; });
    for (std::size_t at = 0; at < order.size(); ++at) {
        if (at + 1 == order.size() || keys[order[at]] != keys[order[at + 1]]) {
            extend_runs(keys[order[at]], values[order[at]]);
        }
    }
}

void IdMap::extend_runs(std::uint64_t key, std::uint32_t value) {
    if (value == undefined32) {
        return;
    }
    if (!runs_.empty()) {
        Run& run = runs_.back();
        if (run.count == 1) {
            run.key_step = key - run.key;
            run.value_step = value - run.value;
        }
        if (key == run.key + run.count * run.key_step && value == run.value_at(run.count)) {
            ++run.count;
            return;
        }
    }
    runs_.push_back({.key = key, .value = value});
}

std::uint64_t IdMap::search(std::uint64_t id) const {
    const auto after = std::upper_bound(runs_.begin(), runs_.end(), id,
                                        [](std::uint64_t key, const Run& run) { return key < run.key; });
    if (after == runs_.begin()) {
        return undefined64;
    }
    const Run& run = after[-1];
    const std::uint64_t distance = id - run.key;
    const std::uint64_t step = run.key_step == 1 ? distance : distance / run.key_step;
    const bool hit = step < run.count && step * run.key_step == distance;
    return hit ? run.value_at(static_cast<std::uint32_t>(step)) : undefined64;
}

} // namespace froom
