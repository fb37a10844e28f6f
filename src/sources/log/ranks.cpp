#include "sources/log/ranks.hpp"

#include "model/text.hpp"

#include <algorithm>
#include <charconv>
#include <set>

namespace froom::sources::logs {

std::optional<OTF2_CollectiveOp> collective_named(std::string_view name) {
    // Each stands before those that it contains.
    static constexpr std::array<std::pair<std::string_view, OTF2_CollectiveOp>, 18> words{{
        {"barrier", OTF2_COLLECTIVE_OP_BARRIER},
        {"allreduce", OTF2_COLLECTIVE_OP_ALLREDUCE},
        {"reducescatterblock", OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK},
        {"reducescatter", OTF2_COLLECTIVE_OP_REDUCE_SCATTER},
        {"allgatherv", OTF2_COLLECTIVE_OP_ALLGATHERV},
        {"allgather", OTF2_COLLECTIVE_OP_ALLGATHER},
        {"alltoallv", OTF2_COLLECTIVE_OP_ALLTOALLV},
        {"alltoallw", OTF2_COLLECTIVE_OP_ALLTOALLW},
        {"alltoall", OTF2_COLLECTIVE_OP_ALLTOALL},
        {"broadcast", OTF2_COLLECTIVE_OP_BCAST},
        {"bcast", OTF2_COLLECTIVE_OP_BCAST},
        {"reduce", OTF2_COLLECTIVE_OP_REDUCE},
        {"gatherv", OTF2_COLLECTIVE_OP_GATHERV},
        {"gather", OTF2_COLLECTIVE_OP_GATHER},
        {"scatterv", OTF2_COLLECTIVE_OP_SCATTERV},
        {"scatter", OTF2_COLLECTIVE_OP_SCATTER},
        {"exscan", OTF2_COLLECTIVE_OP_EXSCAN},
        {"scan", OTF2_COLLECTIVE_OP_SCAN},
    }};
    std::string letters = lower_case(name.substr(0, name.find('(')));
    std::erase(letters, '_');
    for (const auto& [word, op] : words) {
        if (letters.find(word) != std::string::npos) {
            return op;
        }
    }
    return std::nullopt;
}

bool is_ccl_kernel_name(std::string_view name) {
    const std::string_view start = name.substr(0, 24);
    return start.find("cclKernel") != std::string_view::npos || start.find("cclDevKernel") != std::string_view::npos;
}

void Ranks::note_step(std::string_view name, Nanoseconds start) {
    constexpr std::string_view step = "ProfilerStep#";
    if (std::uint32_t number = 0;
        name.starts_with(step) &&
        std::from_chars(name.data() + step.size(), name.data() + name.size(), number).ec == std::errc()) {
        part_.steps.emplace(start, number);
    }
}

Ref<Comm> Ranks::communicator(std::string_view name, std::vector<ProcessId> members) {
    uses_mpi_ = true;
    const Ref<Comm> comm = catalog_.definitions.comms.add({catalog_.text(name)});
    members_[comm] = std::move(members);
    return comm;
}

std::uint32_t Ranks::enrol(ProcessId process) {
    return enrolled_.try_emplace(process, static_cast<std::uint32_t>(enrolled_.size())).first->second;
}

Ref<Comm> Ranks::shared(const SharedComm& comm, ProcessId member, std::uint32_t number) {
    uses_mpi_ = uses_mpi_ || comm.paradigm == OTF2_PARADIGM_MPI;
    const auto [entry, is_new] = shared_.try_emplace(comm.name, static_cast<std::uint32_t>(shared_.size()));
    if (is_new) {
        part_.facts.comms.push_back(comm);
        part_.facts.comms.back().name = catalog_.definitions.strings[catalog_.text(comm.name)];
    }
    part_.facts.comms[entry->second].members.try_emplace(enrol(member), number);
    return Ref<Comm>(RunPart::first_comm + entry->second);
}

std::uint64_t Ranks::add(const SharedCall& call) {
    part_.calls.push_back(call);
    return part_.calls.size() - 1;
}

void Ranks::complete_tree() {
    std::set<ProcessId> ranked;
    for (const auto& [comm, members] : members_) {
        ranked.insert(members.begin(), members.end());
    }
    for (const auto& [process, position] : enrolled_) {
        ranked.insert(process);
    }
    for (const TrackId id : tree_.used_tracks()) {
        const Track& track = tree_[id];
        if (tree_[track.process].rank != undefined32) {
            ranked.insert(track.process);
        }
        if (ranked.contains(track.process) && track.type == OTF2_LOCATION_TYPE_CPU_THREAD &&
            track.role.value_or(LocationRole::thread) == LocationRole::thread) {
            masters_.emplace(track.process, id);
        }
    }
    for (const ProcessId process : ranked) {
        if (!masters_.contains(process)) {
            const Position first{std::numeric_limits<std::int64_t>::min()};
            masters_[process] = tree_.add(
                Track{process, "Master thread", OTF2_LOCATION_TYPE_CPU_THREAD, first, {std::make_shared<Spool>()}});
        }
        if (!part_.facts.job.empty()) {
            enrol(process);
        }
    }
}

void Ranks::define(Trace& trace, Nanoseconds origin, const std::string& label) {
    if (uses_mpi_) {
        define_mpi();
    }
    define_standings(origin);
    define_part(trace, label);
}

void Ranks::define_mpi() {
    std::vector<std::pair<ProcessId, TrackId>> order(masters_.begin(), masters_.end());
    std::stable_sort(order.begin(), order.end(), [&](const auto& a, const auto& b) {
        return std::pair(tree_[a.first].run, tree_[a.first].rank) < std::pair(tree_[b.first].run, tree_[b.first].rank);
    });
    Definitions& definitions = catalog_.definitions;
    Group all{catalog_.text(""), OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI};
    std::map<ProcessId, std::uint64_t> positions;
    for (const auto& [process, master] : order) {
        positions[process] = all.members.size();
        all.members.push_back(tree_[master].location.id);
    }
    definitions.groups.add(all);
    for (const auto& [comm, members] : members_) {
        Group group{all.name, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI};
        for (const ProcessId member : members) {
            group.members.push_back(positions.at(member));
        }
        definitions.comms[comm].group = definitions.groups.add(std::move(group));
    }
}

void Ranks::define_standings(Nanoseconds origin) {
    Definitions& definitions = catalog_.definitions;
    // A file of one rank has nothing that is not that rank's.
    const Process* only = enrolled_.size() == 1 ? &tree_[enrolled_.begin()->first] : nullptr;
    for (const TrackId id : tree_.used_tracks()) {
        const Track& track = tree_[id];
        const Process& process = tree_[tree_[track.process].driver.value_or(track.process)];
        const auto store = [&](std::string_view name, Value value) {
            definitions.location_properties.add({track.location, catalog_.text(name), value});
        };
        if (const std::uint32_t rank = (only != nullptr ? *only : process).rank; rank != undefined32) {
            store(rank_property, Value::of(std::uint64_t{rank}));
        }
        if (run_names_.size() > 1) {
            store(run_index_property, Value::of(std::uint64_t{process.run}));
            store(run_name_property, Value::of(catalog_.text(run_names_[process.run])));
        }
        if (track.role) {
            store(role_property, Value::of(static_cast<std::uint64_t>(*track.role)));
        }
        if (track.lifetime) {
            if (definitions.marker_types.size() == 0) {
                definitions.marker_types.add({std::string(lifetime_marker), "", OTF2_SEVERITY_NONE});
            }
            const Nanoseconds first = std::max(track.lifetime->first, origin);
            definitions.markers.add({static_cast<Ticks>(first - origin),
                                     static_cast<Ticks>(std::max(track.lifetime->second, first) - first),
                                     Ref<MarkerType>(0), OTF2_MARKER_SCOPE_LOCATION, track.location.id});
        }
    }
}

void Ranks::define_part(Trace& trace, const std::string& label) {
    part_.facts.processes.resize(enrolled_.size());
    for (const auto& [process, position] : enrolled_) {
        part_.facts.processes[position] = {tree_[masters_.at(process)].location, tree_[process].rank};
    }
    part_.partners->ranks.resize(shared_.size());
    for (const TrackId id : tree_.used_tracks()) {
        const Track& track = tree_[id];
        if (const std::string& device = tree_[track.process].device; !device.empty()) {
            part_.facts.devices[device].push_back(track.location);
        }
        for (std::size_t lane = 0; lane < track.lanes.size() && !shared_.empty(); ++lane) {
            if (track.lanes[lane]->has_other_events()) {
                Stream& stream = trace.streams.at(track.location.id + lane);
                stream.events = among_partners(stream.events, part_, label);
            }
        }
    }
}

std::optional<RunPart> Ranks::take_part(const Clock& clock, Nanoseconds origin) {
    if (part_.facts.job.empty() || enrolled_.empty()) {
        return std::nullopt;
    }
    const Nanoseconds first = static_cast<Nanoseconds>(clock.offset) + origin;
    part_.facts.first = clock.realtime.value_or(first);
    part_.facts.last = part_.facts.first + static_cast<Nanoseconds>(clock.length);
    part_.epoch = part_.facts.first - first;
    return std::move(part_);
}

} // namespace froom::sources::logs
