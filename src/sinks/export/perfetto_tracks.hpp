#pragma once

#include "tables/catalog.hpp"

namespace froom::sinks::data::perfetto {

struct TrackDescriptor {
    std::uint64_t uuid = 0;
    /// 0 for none.
    std::uint64_t parent = 0;
    std::string name;
    /// Among its siblings.
    std::uint32_t order = 0;
    bool is_counter = false;

    /// A TracePacket that holds it.
    [[nodiscard]] Bytes packet(std::uint32_t sequence) const;
};

/// The lower half is left for its counters. The groups have the numbers below all of these.
constexpr std::uint64_t uuid_of_location(std::uint64_t location) {
    return (location + 1) << 32U;
}

/// On the root: the tree of runs, hosts, ranks, devices and locations, with parents before their children.
std::vector<TrackDescriptor> track_tree(const tables::Catalog& catalog);

} // namespace froom::sinks::data::perfetto
