#pragma once

#include "analysis/loops/loops.hpp"

namespace froom::sinks::loops {

/// All that `froom-mpi loops` shows, on the root.
struct Listing {
    const analysis::loops::Loops& loops;
    const Definitions& definitions;
    /// Times count from here.
    Ticks origin = 0;
    std::vector<analysis::loops::FrequentPattern> patterns;
    /// With --find.
    std::string sought;
    std::optional<analysis::loops::Matches> matches;
};

std::string text_of(const Listing& listing);
std::string json_of(const Listing& listing);

} // namespace froom::sinks::loops
