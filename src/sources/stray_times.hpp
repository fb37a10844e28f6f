#pragma once

#include "model/time.hpp"

#include <vector>

namespace froom::sources {

/// Tells the few timestamps of a log that lie absurdly far from all others, in constant memory.
///
/// A log may well be idle for days, so a gap counts only if it is longer than a week and a thousand times as long as
/// the rest. Writers put 0 where they have no time, so after a 0 an hour is enough.
class StrayTimes {
public:
    struct Group {
        Nanoseconds first = 0;
        Nanoseconds last = 0;
        std::uint64_t count = 0;
    };

    /// In any order, and within 146 years of 0.
    void add(Nanoseconds time) {
        if (recent_ >= groups_.size() || time < groups_[recent_].first - hour || time > groups_[recent_].last + hour) {
            find_group(time);
        }
        Group& group = groups_[recent_];
        group = {std::min(group.first, time), std::max(group.last, time), group.count + 1};
    }
    /// Something lasts from one time to another. If it does so from 0, that is a time like any other.
    void add_span(Nanoseconds start, Nanoseconds end) { zero_is_a_time_ |= start == 0 && end > hour; }

    /// All times but the stray ones.
    [[nodiscard]] Group core() const;

private:
    static constexpr Nanoseconds hour = Nanoseconds{3600} * 1'000'000'000;

    void find_group(Nanoseconds time);

    /// In order.
    std::vector<Group> groups_;
    std::size_t recent_ = 0;
    bool zero_is_a_time_ = false;
};

} // namespace froom::sources
