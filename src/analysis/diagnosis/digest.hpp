#pragma once

// A diagnosis summed up, the largest first. Times are ticks.

#include "analysis/diagnosis/diagnosis.hpp"

namespace froom::analysis {

struct KindTotal {
    WaitKind kind{};
    double time = 0;
    /// Where most of it is.
    Ref<Region> region;
};

/// A region's part of the blame or of the critical path.
struct RegionShare {
    Ref<Region> region;
    double time = 0;
    /// By location, the largest first. Their paths are 0.
    std::vector<Share> locations;
    /// On the critical path: what is beyond the mean of the run's threads, and so would go if the work were even.
    double imbalance = 0;
};

struct Digest {
    /// A time in which no run goes on.
    struct Gap {
        Span span;
        std::size_t before = 0;
    };

    explicit Digest(const Diagnosis& diagnosis);

    /// Of all runs' threads.
    double time = 0;
    double waiting = 0;
    /// The waiting that is blamed on some location.
    double blamed = 0;
    double path_length = 0;
    std::vector<KindTotal> kinds;
    std::vector<RegionShare> causes;
    std::vector<RegionShare> path;
    /// By run.
    std::vector<double> path_by_run;
    std::vector<Gap> gaps;
};

using NamedFactors = std::vector<std::pair<std::string, double>>;
/// "parallel", "load_balance" and so on, as far as they are known; "mpi_parallel" and the like in a hybrid run.
NamedFactors factors_of(const Efficiency& efficiency);

} // namespace froom::analysis
