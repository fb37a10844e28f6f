#include "otf2/process_ranks.hpp"

#include "model/translation.hpp"
#include "otf2/definition_codec.hpp"

#include <numeric>

namespace froom::otf2 {
namespace {

/// By process, its CPU thread with the lowest id, or else any location with the lowest.
std::vector<Ref<Location>> master_threads(const Definitions& definitions, const std::vector<std::uint64_t>& ids) {
    const auto precedence = [&](Ref<Location> location) {
        return std::pair(definitions.locations[location].type != OTF2_LOCATION_TYPE_CPU_THREAD,
                         ids.empty() ? location.id : ids[location.id]);
    };
    std::vector<Ref<Location>> masters(definitions.location_groups.size());
    for (Ref<Location> location(0); location.id < definitions.locations.size(); ++location.id) {
        if (const Ref<LocationGroup> process = definitions.locations[location].group; process.defined()) {
            Ref<Location>& master = masters[process.id];
            master = master.defined() && precedence(master) < precedence(location) ? master : location;
        }
    }
    return masters;
}

Ref<Location> add_empty_thread(Definitions& definitions, std::vector<std::uint64_t>& ids, Ref<LocationGroup> process) {
    if (ids.empty()) {
        ids.resize(definitions.locations.size());
        std::iota(ids.begin(), ids.end(), std::uint64_t{0});
    }
    ids.push_back(undefined64); // it has no files
    return definitions.locations.add(
        {definitions.strings.intern("Master thread"), OTF2_LOCATION_TYPE_CPU_THREAD, 0, process});
}

} // namespace

void name_ranks_by_master_thread(Definitions& definitions, FileIds& ids, const std::string& label, Findings& findings) {
    const auto lists_processes = [](const Group& group) { return group.type == comm_location_groups; };
    if (std::none_of(definitions.groups.begin(), definitions.groups.end(), lists_processes)) {
        return;
    }
    std::vector<std::uint32_t> positions(definitions.location_groups.size());
    std::iota(positions.begin(), positions.end(), 0U);
    const IdMap position_of(ids[index_of(Kind::location_group)], std::move(positions));
    std::vector<std::uint64_t>& location_ids = ids[index_of(Kind::location)];
    std::vector<Ref<Location>> masters = master_threads(definitions, location_ids);
    for (Group& group : definitions.groups) {
        if (!lists_processes(group)) {
            continue;
        }
        group.type = OTF2_GROUP_TYPE_COMM_LOCATIONS;
        for (std::uint64_t& member : group.members) {
            const std::uint64_t process = member < undefined32 ? position_of(member) : undefined64;
            if (process == undefined64) {
                findings.count(Severity::warning, label, dangling_references, member < undefined32 ? 1 : 0);
            } else if (!masters[process].defined()) {
                masters[process] = add_empty_thread(definitions, location_ids, Ref<LocationGroup>(process));
                findings.count(Severity::notice, label, "ranks without a location, given an empty one", 1);
            }
            member = process == undefined64 ? undefined64 : masters[process].id;
        }
    }
    findings.note(Severity::notice, label, "ranks that are given as processes are listed by their master threads.");
}

} // namespace froom::otf2
