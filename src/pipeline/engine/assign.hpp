#pragma once

#include "pipeline/engine/open.hpp"

namespace froom::pipeline {

/// What a rank brings from opening its inputs.
struct Holdings {
    /// For each input, the rank that has its translation.
    std::vector<int> owners;
    std::map<std::uint32_t, Translation> translations;
    /// Streams that cannot move, with their input's own ids and ticks.
    std::vector<Stream> pinned;
};

/// Collective: divides the archives' locations among the ranks by their bytes, and gives `opened` its streams and
/// translations. Each file is examined by one rank, and a rank gets only the translations of the inputs that it
/// streams. The locations that `steps` drop unread count for nothing, and may be damaged.
void assign_locations(parallel::World& world, const Job& job, const std::vector<Step>& steps, Holdings holdings,
                      Opened& opened);

} // namespace froom::pipeline
