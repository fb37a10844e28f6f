#pragma once

#include "analysis/diagnosis/blame.hpp"
#include "analysis/diagnosis/first_reading.hpp"

namespace froom::analysis::diagnosing {

/// Walks back from the end of the job, and at each wait goes over to its cause. At the start of a run, it goes on with
/// the last run that had ended by then.
class CriticalPath {
public:
    /// The lists are the root's.
    CriticalPath(const Setting& setting, const std::vector<LocationFacts>& locations, const Diagnosis& diagnosis);

    /// On the root: takes the links that end at one time, the latest first.
    void follow(std::span<const Link> links);
    /// Collective, once. Returns this rank's shares.
    std::vector<Share> finish(SecondReading& reading, const Trace& trace);

    /// On the root, after `finish`.
    std::vector<PathStretch> route;

private:
    struct Point {
        std::uint32_t location = undefined32;
        Ticks time = 0;
    };
    struct RunEnd {
        Span span;
        Point point;
    };
    struct Stretch {
        /// Its position is the start.
        EventPlace place;
        Ticks end = 0;

        friend bool operator<(const Stretch& a, const Stretch& b) { return a.place < b.place; }
    };

    [[nodiscard]] Ticks start_of(std::uint32_t location) const;
    /// The time is counted from `counted_from`, which is earlier where only waiting and a call's lead-in lie between.
    void go_back_to(Ticks time, Ticks counted_from);
    void leave_run();
    void enter_last_run();

    const Setting& setting_;
    const std::vector<LocationFacts>& locations_;
    const Diagnosis& diagnosis_;
    /// By their end.
    std::vector<RunEnd> runs_;
    Point at_;
    Mail<Stretch> stretches_;
    Ticks drawn_from_ = 0;
    Ticks longest_joined_ = 0;
    Ticks finest_ = 0;
};

} // namespace froom::analysis::diagnosing
