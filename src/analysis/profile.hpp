#pragma once

#include "analysis/calls.hpp"

namespace froom::analysis {

struct RegionTotals {
    Ref<Region> region;
    std::uint64_t visits = 0;
    /// The time with the region anywhere on the stack, so recursion counts once.
    Ticks inclusive = 0;
    /// The time with the region innermost.
    Ticks exclusive = 0;
    friend bool operator==(const RegionTotals&, const RegionTotals&) = default;
};

/// Sums the calls of one location after another, as the observer of a CallTracker. A location costs only as much as
/// the regions that it visits.
class Profile : public CallObserver {
public:
    void opened(const Call& call) {
        if (slot_of(call.region) >= totals_.size()) {
            totals_.resize(std::size_t{slot_of(call.region)} + 1);
        }
        // A call resumes only on the location that opened it, so the first one is always a visit.
        if (!call.resumed && totals_[slot_of(call.region)].visits++ == 0) {
            visited_.push_back(call.region);
        }
    }
    void ran(Ref<Region> region, Ticks from, Ticks to) { totals_[slot_of(region)].exclusive += to - from; }
    void closed(const Call& call) {
        totals_[slot_of(call.region)].inclusive += call.recursive ? 0 : call.end - call.start;
    }

    /// After the tracker's `finish`: the visited regions by ascending id. The profile is then empty again.
    std::vector<RegionTotals> take() {
        std::sort(visited_.begin(), visited_.end());
        std::vector<RegionTotals> rows;
        rows.reserve(visited_.size());
        for (const Ref<Region> region : visited_) {
            rows.emplace_back(std::exchange(totals_[slot_of(region)], {})).region = region;
        }
        visited_.clear();
        return rows;
    }

private:
    std::vector<RegionTotals> totals_; // by slot
    std::vector<Ref<Region>> visited_;
};

} // namespace froom::analysis
