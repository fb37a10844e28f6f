#include "sinks/export/perfetto_tracks.hpp"

#include "model/text.hpp"

#include <fmt/core.h>

namespace froom::sinks::data::perfetto {
namespace {

std::string process_track_name(const Definitions& definitions, const Standing& standing) {
    std::string name = valid_utf8(tables::name_of_value(definitions, Value::of(standing.process)));
    if (!standing.has_rank() || lower_case(name).ends_with(fmt::format("rank {}", standing.rank))) {
        return name;
    }
    return fmt::format("Rank {}{}{}", standing.rank, name.empty() ? "" : ": ", name);
}

} // namespace

std::vector<TrackDescriptor> track_tree(const tables::Catalog& catalog) {
    enum class Level : std::uint8_t { run, host, process, device };
    std::vector<TrackDescriptor> tracks;
    std::map<std::tuple<Level, std::uint64_t, std::uint64_t>, std::uint64_t> groups;
    std::map<Ref<LocationGroup>, Ref<String>> hosts; // a process has that of its first location
    const auto count = static_cast<std::uint32_t>(catalog.locations.size());
    for (std::uint32_t location = 0; location < count; ++location) {
        const tables::LocationRow& row = catalog.locations[location];
        const Standing& standing = catalog.layout.locations[location];
        const std::uint32_t after_the_ranks = count + location;
        std::uint64_t parent = 0;
        const auto descend = [&](Level level, std::uint64_t key, std::string_view name, std::uint32_t order) {
            const auto [group, is_new] = groups.try_emplace({level, parent, key}, groups.size() + 1);
            if (is_new) {
                tracks.push_back({group->second, parent, valid_utf8(name), order});
            }
            parent = group->second;
        };
        descend(Level::run, standing.run, catalog.texts[row.run_name], standing.run);
        if (const Ref<String> host = hosts.try_emplace(standing.process, row.host).first->second;
            !catalog.texts[host].empty()) {
            descend(Level::host, host.id, catalog.texts[host], location);
        }
        if (standing.process.defined()) {
            descend(Level::process, standing.process.id, process_track_name(catalog.definitions, standing),
                    standing.has_rank() ? standing.rank : after_the_ranks);
        }
        if (standing.device != undefined32) {
            descend(Level::device, standing.device, catalog.layout.devices[standing.device].name, after_the_ranks);
        }
        tracks.push_back(
            {TrackIds{count}.of_location(location), parent, std::string(catalog.texts[row.name]), location});
    }
    return tracks;
}

} // namespace froom::sinks::data::perfetto
