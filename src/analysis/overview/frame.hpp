#pragma once

#include "analysis/overview/layout.hpp"
#include "analysis/overview/routines.hpp"
#include "analysis/survey.hpp"

namespace froom::analysis::overview {

/// What all panels are drawn in: the sections, rows, hosts, routines and the time axis. It is on every rank.
struct Frame {
    /// Collective. It only peeks at the streams that allow it.
    explicit Frame(const Survey& survey);

    /// Only on the root.
    const JobLayout job;
    const RegionKinds kinds;

    const Sections sections;
    const Rows rows;
    const Hosts hosts;
    const Routines routines;
    /// Of this rank's locations.
    const std::map<Ref<Location>, Spot> spots;

    struct Reach {
        Extent all;
        /// Without the locations that hold only metrics.
        Span calls;
    };
    /// By section.
    const std::vector<Reach> reaches;
    const Span span;
    const Axis axis;
    /// By section.
    std::vector<Grid> grids;
};

} // namespace froom::analysis::overview
