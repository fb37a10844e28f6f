#include "sources/stray_times.hpp"

#include <algorithm>

namespace froom::sources {

void StrayTimes::find_group(Nanoseconds time) {
    constexpr std::size_t most_groups = 64;
    if (groups_.size() == most_groups) {
        const auto gap_after = [&](std::size_t at) { return groups_[at + 1].first - groups_[at].last; };
        std::size_t closest = 0;
        for (std::size_t at = 1; at + 1 < groups_.size(); ++at) {
            closest = gap_after(at) < gap_after(closest) ? at : closest;
        }
        const auto next = groups_.begin() + static_cast<std::ptrdiff_t>(closest + 1);
        groups_[closest].last = std::max(groups_[closest].last, next->last);
        groups_[closest].count += next->count;
        groups_.erase(next);
    }
    auto group = std::find_if(groups_.begin(), groups_.end(), [&](const Group& at) { return time <= at.last + hour; });
    if (group == groups_.end() || time < group->first - hour) {
        group = groups_.insert(group, {time, time, 0});
    }
    recent_ = static_cast<std::size_t>(group - groups_.begin());
}

StrayTimes::Group StrayTimes::core() const {
    constexpr Nanoseconds week = hour * 24 * 7;
    constexpr Nanoseconds decade = week * 522;
    Group all = groups_.empty() ? Group() : Group{groups_[0].first, groups_[0].last, 0};
    for (const Group& group : groups_) {
        all = {std::min(all.first, group.first), std::max(all.last, group.last), all.count + group.count};
    }
    Group best = all;
    std::uint64_t before = 0;
    for (std::size_t from = 0; from < groups_.size(); before += groups_[from++].count) {
        Group core{groups_[from].first, groups_[from].last, 0};
        for (std::size_t to = from; to < groups_.size(); ++to) {
            core = {core.first, std::max(core.last, groups_[to].last), core.count + groups_[to].count};
            const auto are_stray = [&](std::uint64_t count, Nanoseconds gap, Nanoseconds least) {
                const bool few = count < core.count && count <= std::max<std::uint64_t>(8, all.count / 20);
                return few && gap > least && (gap > decade || gap / 1000 > core.last - core.first);
            };
            const bool after_zero = from > 0 && groups_[from - 1].last == 0 && !zero_is_a_time_;
            if ((from == 0 || are_stray(before, core.first - groups_[from - 1].last, after_zero ? hour : week)) &&
                (to + 1 == groups_.size() ||
                 are_stray(all.count - before - core.count, groups_[to + 1].first - core.last, week)) &&
                core.last - core.first < best.last - best.first) {
                best = core;
            }
        }
    }
    return best;
}

} // namespace froom::sources
