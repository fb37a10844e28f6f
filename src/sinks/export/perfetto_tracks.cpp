#include "sinks/export/perfetto_tracks.hpp"

#include "model/text.hpp"
#include "sinks/export/perfetto_fields.hpp"

#include <fmt/core.h>
#include <protozero/pbf_writer.hpp>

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

Bytes TrackDescriptor::packet(std::uint32_t sequence) const {
    Bytes bytes;
    protozero::pbf_writer whole(bytes);
    whole.add_uint32(packet::sequence_id, sequence);
    {
        protozero::pbf_writer descriptor(whole, packet::track_descriptor);
        descriptor.add_uint64(track::uuid, uuid);
        descriptor.add_string(track::name, name.empty() ? "(unnamed)" : name);
        if (parent != 0) {
            descriptor.add_uint64(track::parent_uuid, parent);
        }
        descriptor.add_uint32(track::sibling_order_rank, order);
        if (is_counter) {
            descriptor.add_message(track::counter, "", 0);
        } else {
            descriptor.add_enum(track::child_ordering, track::ordered_by_rank);
            descriptor.add_enum(track::sibling_merge_behavior, track::never_merged);
        }
    }
    return bytes;
}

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
