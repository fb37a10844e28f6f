#pragma once

// What stands out in a Picture.

#include "analysis/overview/hierarchy.hpp"
#include "analysis/overview/timeline.hpp"
#include "analysis/phases/aggregation.hpp"
#include "analysis/phases/space_time.hpp"

namespace froom::analysis::overview {

void add_strip(std::vector<double>& amounts, const Strip& strip);
std::vector<double> time_by_slice(const Picture& picture);
/// A routine's share of all time, and a little for its largest share of a slice, so that a short burst counts.
std::vector<double> prominence(const Picture& picture);
/// The routines with a score above 0, highest first.
std::vector<Routine> ranked(const std::vector<double>& scores, std::size_t most);

struct Phases {
    std::size_t slices = 0;
    std::vector<phases::Partition> levels;
    /// The level to show first.
    std::size_t suggested = 0;
};
Phases find_phases(const Picture& picture);

/// The rows that count, cut into rectangles by their activities.
struct Rectangles {
    /// On the root. At least one row must count.
    Rectangles(const Definitions& definitions, const Frame& frame, const Picture& picture);

    /// By row.
    const std::map<std::uint32_t, Load> loads;
    const Hierarchy tree;
    const std::size_t slices;
    const phases::SpaceTime aggregation;
    const std::vector<phases::SpaceTime::Level> levels;
};

} // namespace froom::analysis::overview
