#pragma once

// The data of each panel, on the root.

#include "analysis/overview/overview.hpp"
#include "sinks/report/names.hpp"

namespace froom::sinks::report {

/// The routines that get a colour of their own, most telling first. It also enters those into the empty legend
/// that the timeline can name.
std::vector<Routine> choose_colours(const Picture& picture, Legend& legend);

/// The timeline, in at most `budget` bytes: where its cells are too many and too varied, columns are joined.
std::string timeline_json(const Picture& picture, const Rows& rows, const Names& names, const Legend& legend,
                          std::size_t budget);

/// The shares of time in MPI and idle.
std::string waiting_json(const Picture& picture);

/// The levels of aggregation, and what the slices consist of.
std::string phases_json(const Picture& picture, const std::vector<Routine>& coloured, const Legend& legend);

std::string hotspots_json(const Hotspots::Tops& tops, const Axis& axis, const Names& names, Legend& legend);
std::string metrics_json(const MetricCurves::Drawing& drawing, const Definitions& definitions);
/// Collective.
std::string traffic_json(parallel::World& world, const Traffic::Matrices& own);

} // namespace froom::sinks::report
