#pragma once

#include "analysis/context.hpp"

namespace froom::pipeline {

/// On the root: what an archive has got.
struct Written {
    std::vector<Extent> by_input;
    std::uint64_t locations = 0;
    std::uint64_t linked = 0;
    std::array<std::uint64_t, all_kinds> definitions{};
    Clock clock;
};

/// Collective: each rank writes its locations into `folder`, and the root then the definitions and the anchor.
Written write_archive(Context context, Trace trace, const std::string& folder, bool link_events);

} // namespace froom::pipeline
