#pragma once

// What a job makes of its GPUs, how long its steps take, and the energy that it needs.

#include "model/definitions.hpp"

namespace froom::analysis {

/// How a device spends the time from its first to its last kernel, copy or fill.
struct GpuTime {
    Span span;
    /// Running anything, communication included.
    Ticks busy = 0;
    /// The part of that in which it does nothing but communicate.
    Ticks communicating = 0;
    /// The idle time by the call that the host was in, the longest first. UNDEFINED stands for no call.
    std::vector<std::pair<Ref<Region>, Ticks>> host;

    [[nodiscard]] Ticks idle() const { return span.length() - busy; }
};

/// One step of a program that marks them, as PyTorch does.
struct StepTime {
    std::uint32_t run = 0;
    Ref<Region> region;
    /// On the rank that began it first.
    Ticks start = undefined64;
    /// On the rank where it took longest.
    Ticks time = 0;
};

/// What the sensors of one metric of power or energy measured during a run. Metrics are never added up, since a node's
/// power includes that of its parts.
struct RunEnergy {
    std::uint32_t run = 0;
    std::string metric;
    std::uint32_t sensors = 0;
    double joules = 0;
    /// The sum of the sensors' means.
    double watts = 0;
    /// The share of the run that the sensors cover, on average.
    double coverage = 0;
    /// False if no sensor of the metric is on any run's host, so that all were taken.
    bool on_its_hosts = true;
};

struct Resources {
    /// As `JobLayout::devices`.
    std::vector<GpuTime> gpus;
    /// These two are sorted by run.
    std::vector<StepTime> steps;
    std::vector<RunEnergy> energy;
};

} // namespace froom::analysis
