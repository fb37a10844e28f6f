#pragma once

#include "analysis/context.hpp"

namespace froom::operators {

/// Collective: for each location, the rank that reads it.
inline std::vector<int> readers_of_locations(parallel::World& world, const Trace& trace) {
    std::vector<std::pair<std::uint64_t, int>> own;
    for (const Stream& stream : trace.streams) {
        own.emplace_back(stream.location.id, world.rank());
    }
    std::vector<int> readers(trace.definitions.locations.size());
    for (const auto& [location, rank] : world.concatenate(std::move(own))) {
        readers.at(location) = rank;
    }
    return world.broadcast(std::move(readers));
}

} // namespace froom::operators
