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
};

/// The uuids of tracks. They are dense, since each sample names one. The groups have the numbers below these.
struct TrackIds {
    static constexpr std::uint64_t levels_of_groups = 4;

    [[nodiscard]] std::uint64_t of_location(std::uint64_t location) const {
        return levels_of_groups * locations + 1 + location;
    }
    [[nodiscard]] std::uint64_t of_counter(std::uint64_t location, std::uint64_t nth) const {
        return of_location(location) + (nth + 1) * locations;
    }

    std::uint64_t locations = 0;
};

/// On the root: the tree of runs, hosts, ranks, devices and locations, with parents before their children.
std::vector<TrackDescriptor> track_tree(const tables::Catalog& catalog);

} // namespace froom::sinks::data::perfetto
