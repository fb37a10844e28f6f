#pragma once

#include "analysis/overview/hotspots.hpp"
#include "analysis/overview/metric_curves.hpp"
#include "analysis/overview/timeline.hpp"
#include "analysis/overview/traffic.hpp"

namespace froom::analysis::overview {

/// A whole trace at a glance, in a size that does not grow with it. One pass over the events makes all of it.
struct Overview {
    /// Collective.
    Overview(Context context, const Trace& trace);

    /// By input.
    const std::vector<Extent> extents;
    const Span span;
    const Axis axis;
    const Lanes lanes;
    const Rows rows;
    const Routines routines;

    // On the root, but for the matrices, of which each is on one rank.
    Picture picture;
    Hotspots::Tops hotspots;
    Traffic::Matrices matrices;
    MetricCurves::Drawing metrics;
};

} // namespace froom::analysis::overview
