#pragma once

#include "analysis/overview/frame.hpp"

namespace froom::analysis::overview {

/// The iterations of a run's main loop, as the first location that has them sees them.
struct MainLoop {
    Ref<Location> location;
    std::uint64_t count = 0;
    /// How many iterations lie between two borders.
    std::uint64_t stride = 1;
    /// Where each stride begins.
    std::vector<Ticks> starts;
    Ticks end = 0;
    FROOM_FIELDS(location, count, stride, starts, end)
};
/// By section.
using MainLoops = std::map<std::uint32_t, MainLoop>;

/// Collective; the result is the root's. It reads three ranks of each run once more.
MainLoops find_main_loops(Survey& survey, const Frame& frame);

} // namespace froom::analysis::overview
