#pragma once

#include "analysis/clocks/precedences.hpp"

namespace froom::analysis::clocks {

struct ClockFacts {
    Ref<Location> first_location;
    std::uint32_t run = 0;
    /// For a device, the clock of the process that drives it.
    ClockIndex driver = undefined32;
};

/// Collective: an offset and a drift for each clock, on every rank. `clocks` is the root's, and `before` the violations
/// of the clocks as they are.
///
/// The most trustworthy fits of pairs join the clocks into trees, in each of which the median clock stays. A tree
/// without a violation stays whole, and so does one that the fit would not make better.
std::vector<Line> fit_lines(const Precedences& precedences, const Violations& before,
                            const std::vector<ClockFacts>& clocks, std::uint64_t rate);

} // namespace froom::analysis::clocks
