#pragma once

// What differs between two diagnoses. All times are seconds, since the two may have different timers.

#include "analysis/diagnosis/diagnosis.hpp"

namespace froom::analysis {

/// Of the old job and of the new one.
template <class T>
using OldAndNew = std::array<T, 2>;

struct RegionTimes {
    double critical_path = 0;
    /// In the region itself, less waiting: for the mean thread of each run, added up, and for the busiest of all.
    double mean = 0;
    double most = 0;
    std::string busiest;
    /// The waiting that it causes, for each thread.
    double blame = 0;
};

struct RegionChange {
    /// The new name, if both have it.
    std::string name;
    /// Missing on the side that spends no time in it.
    OldAndNew<std::optional<RegionTimes>> times;

    /// What the new job has more of; a missing side counts as 0.
    [[nodiscard]] double growth(double RegionTimes::*member) const {
        return times[1].value_or(RegionTimes()).*member - times[0].value_or(RegionTimes()).*member;
    }
};

struct WaitChange {
    WaitKind kind{};
    /// For each thread.
    OldAndNew<double> time{};
};

struct RunChange {
    OldAndNew<std::string> name;
    OldAndNew<std::optional<Efficiency>> efficiency;
    /// Whether the efficiency is that between MPI_Init and MPI_Finalize, as it is if both sides have that.
    bool is_main = false;
    /// Of what the efficiency covers.
    OldAndNew<double> length{};
};

struct JobTotals {
    double length = 0;
    std::uint64_t ranks = 0;
    std::uint64_t threads = 0;
    /// The lifetimes of the threads, added up, and the part of that in which they wait.
    double thread_time = 0;
    double waiting = 0;
    std::vector<std::string> caveats;
};

struct Comparison {
    OldAndNew<JobTotals> totals;
    /// Both begin with the largest change: of regions, that on the critical path.
    std::vector<RegionChange> regions;
    std::vector<WaitChange> waits;
    /// Runs are paired by name, and the rest in their order. Those that are left over have one side only.
    std::vector<RunChange> runs;

    [[nodiscard]] double speedup() const { return totals[0].length / totals[1].length; }
};

/// `region_keys` has a number for each region of each side, which is equal for those that stand for the same code.
Comparison compare(const Diagnosis& old_job, const Diagnosis& new_job,
                   const OldAndNew<std::vector<std::uint32_t>>& region_keys);

} // namespace froom::analysis
