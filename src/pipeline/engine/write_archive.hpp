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
    /// Of the event files, if they were measured.
    std::uint64_t bytes = 0;
};

struct ArchiveOptions {
    bool link_events = false;
    /// It takes one more call for each file.
    bool measure = false;
};

/// Collective: each rank writes its locations into `folder`, and the root then the definitions and the anchor.
Written write_archive(Context context, Trace trace, const std::string& folder, ArchiveOptions options);

/// Collective: what `write_archive` would give. Unless the events are encoded, their size is that in the inputs.
Written foresee_archive(Context context, const Trace& trace, bool encode);

} // namespace froom::pipeline
