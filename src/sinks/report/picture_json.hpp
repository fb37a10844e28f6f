#pragma once

// On the root: the panels that are drawn from the Picture.

#include "sinks/report/timeline.hpp"

namespace froom::sinks::report {

/// The activities that get a colour of their own, most telling first. It also enters those into the empty legend
/// that the timeline can name.
std::vector<Activity> choose_colours(const Picture& picture, Legend& legend);

/// The timeline, in at most `budget` bytes: where its cells are too many and too varied, columns are joined.
std::string timeline_json(const Picture& picture, const Rows& rows, const Names& names, const Legend& legend,
                          std::size_t budget);

/// The shares of time in MPI and idle.
std::string waiting_json(const Picture& picture);

/// The levels of aggregation, and what the slices consist of.
std::string phases_json(const Picture& picture, const std::vector<Activity>& coloured, const Legend& legend);

} // namespace froom::sinks::report
