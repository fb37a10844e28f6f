#pragma once

#include "analysis/anomalies/anomalies.hpp"
#include "analysis/device_load.hpp"
#include "analysis/overview/hotspots.hpp"
#include "analysis/overview/metric_curves.hpp"
#include "analysis/overview/timeline.hpp"
#include "analysis/overview/traffic.hpp"

namespace froom::analysis::overview {

/// When a device, or several in a row, were busy.
struct DeviceRow {
    static constexpr Columns columns{10};

    /// In `JobLayout::devices`.
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    /// Summed over the devices. One is present from its first kernel, copy or fill to its last.
    Ticks busy_time = 0;
    Ticks present_time = 0;
    Coverage busy{columns};
    Coverage present{columns};
};

/// A whole trace at a glance, in a size that does not grow with it. One survey makes all of it.
struct Overview {
    /// Collective. `read` must take the observers through one reading of the survey's trace.
    Overview(Findings& findings, const Survey& survey, const std::function<void(const std::vector<Observer*>&)>& read);

    const Frame frame;

    // On the root.
    Picture picture;
    /// By panel, the time of each activity, without the devices.
    using Times = std::vector<std::array<UnsignedWide, counted_activities>>;
    Times times;
    std::vector<DeviceRow> devices;
    Hotspots::Tops hotspots;
    Traffic::Result traffic;
    MetricCurves::Drawing metrics;
    /// Those that took the most time beyond the expected, of `anomaly_count` among `task_count` tasks.
    std::vector<Anomaly> anomalies;
    std::uint64_t anomaly_count = 0;
    std::uint64_t task_count = 0;
};

} // namespace froom::analysis::overview
