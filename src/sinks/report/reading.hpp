#pragma once

#include "sinks/report/hotspots.hpp"
#include "sinks/report/metric_curves.hpp"
#include "sinks/report/timeline.hpp"
#include "sinks/report/traffic.hpp"

namespace froom::sinks::report {

/// The one pass over the events, which feeds all panels.
struct Reading {
    /// Collective: lays out the page and reads this rank's streams.
    Reading(Context context, const Trace& trace);

    /// By input.
    const std::vector<Extent> extents;
    const Span span;
    const Axis axis;
    const Lanes lanes;
    const Rows rows;
    const Activities activities;

    Timeline timeline;
    Hotspots hotspots;
    Traffic traffic;
    MetricCurves metrics;
};

} // namespace froom::sinks::report
