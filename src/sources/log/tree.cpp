#include "sources/log/tree.hpp"

#include "model/hosts.hpp"
#include "model/text.hpp"

#include <fmt/core.h>

#include <numeric>

namespace froom::sources::logs {
namespace {

template <class Id>
bool comes_before(const Position& a, Id a_id, const Position& b, Id b_id) {
    if (a.index != b.index) {
        return a.index < b.index;
    }
    return a.name != b.name ? natural_less(a.name, b.name) : a_id < b_id;
}

} // namespace

ProcessId Tree::add(Process process) {
    processes_.push_back(std::move(process));
    return static_cast<ProcessId>(processes_.size() - 1);
}

TrackId Tree::add(Track track) {
    tracks_.push_back(std::move(track));
    return static_cast<TrackId>(tracks_.size() - 1);
}

Ref<Metric> Tree::recorded_on(TrackId track, Ref<Metric> metric) {
    const auto [entry, is_new] = recorded_.try_emplace({track, metric}, metric);
    if (is_new && (*this)[track].type == OTF2_LOCATION_TYPE_METRIC) {
        entry->second = catalog_.definitions.metrics.add(
            {.is_instance = true, .metric_class = metric, .scope_type = OTF2_SCOPE_LOCATION_GROUP});
    }
    return entry->second;
}

Ref<SystemTreeNode> Tree::unknown_host(const std::string& label) {
    return catalog_.host(std::string(unknown_host_prefix) + label);
}

/// For each process, whether it has streams and no threads.
std::vector<bool> Tree::find_devices() const {
    std::vector<bool> is_device(processes_.size());
    for (const int type : {OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, OTF2_LOCATION_TYPE_CPU_THREAD}) {
        for (const Track& track : tracks_) {
            if (track.type == type && !track.lanes.empty()) {
                is_device[static_cast<std::size_t>(track.process)] = type != OTF2_LOCATION_TYPE_CPU_THREAD;
            }
        }
    }
    return is_device;
}

std::vector<TrackId> Tree::used_tracks() {
    std::vector<TrackId> order;
    for (std::size_t id = 0; id < tracks_.size(); ++id) {
        if (!tracks_[id].lanes.empty()) {
            order.push_back(static_cast<TrackId>(id));
        }
    }
    sort(order);
    return order;
}

/// Devices come last, after the process that counts as their creator.
std::vector<TrackId> Tree::ordered_tracks(const std::vector<bool>& is_device) {
    std::vector<TrackId> order = used_tracks();
    std::stable_partition(order.begin(), order.end(),
                          [&](TrackId id) { return !is_device[static_cast<std::size_t>((*this)[id].process)]; });
    return order;
}

void Tree::sort(std::vector<TrackId>& tracks) {
    std::vector<std::size_t> order(processes_.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
        return comes_before(processes_[a].position, a, processes_[b].position, b);
    });
    std::vector<std::size_t> places(order.size());
    for (std::size_t place = 0; place < order.size(); ++place) {
        places[order[place]] = place;
    }
    std::stable_sort(tracks.begin(), tracks.end(), [&](TrackId a, TrackId b) {
        const std::size_t of_a = places[static_cast<std::size_t>((*this)[a].process)];
        const std::size_t of_b = places[static_cast<std::size_t>((*this)[b].process)];
        return of_a == of_b ? comes_before((*this)[a].position, a, (*this)[b].position, b) : of_a < of_b;
    });
}

std::vector<Stream> Tree::define(const std::string& label, const std::vector<TrackId>& ranks,
                                 std::string_view communicator) {
    const std::vector<bool> is_device = find_devices();
    std::vector<Stream> streams;
    std::vector<Ref<LocationGroup>> groups(processes_.size());
    for (const TrackId id : ordered_tracks(is_device)) {
        const auto process = static_cast<std::size_t>((*this)[id].process);
        if (!groups[process].defined()) {
            const auto driver = static_cast<std::size_t>(processes_[process].driver.value_or((*this)[id].process));
            groups[process] = define_group(processes_[process], is_device[process], groups[driver], label);
        }
        (*this)[id].location = Ref<Location>(streams.size());
        define_lanes((*this)[id], groups[process], streams);
    }
    define_recorders();
    if (!ranks.empty()) {
        std::vector<std::uint64_t> locations(ranks.size());
        std::transform(ranks.begin(), ranks.end(), locations.begin(),
                       [&](TrackId id) { return (*this)[id].location.id; });
        define_communicator(std::move(locations), communicator);
    }
    return streams;
}

Ref<LocationGroup> Tree::define_group(const Process& process, bool is_device, Ref<LocationGroup> driver,
                                      const std::string& label) {
    Table<LocationGroup>& groups = catalog_.definitions.location_groups;
    LocationGroup group{catalog_.text(process.name), OTF2_LOCATION_GROUP_TYPE_PROCESS,
                        process.node.defined() ? process.node : unknown_host(label)};
    if (is_device) {
        group.type = OTF2_LOCATION_GROUP_TYPE_ACCELERATOR;
        if (groups.size() != 0 && groups.rows[0].type == OTF2_LOCATION_GROUP_TYPE_PROCESS) {
            group.creator = driver.defined() ? driver : Ref<LocationGroup>(0);
        }
    }
    return groups.add(group);
}

void Tree::define_lanes(const Track& track, Ref<LocationGroup> group, std::vector<Stream>& streams) {
    for (std::size_t lane = 0; lane < track.lanes.size(); ++lane) {
        const std::shared_ptr<Spool>& spool = track.lanes[lane];
        const std::string name = lane == 0 ? track.name : fmt::format("{} (lane {})", track.name, lane + 1);
        const Location location{catalog_.text(name), track.type, spool->events(), group, {}, streams.size()};
        streams.push_back({catalog_.definitions.locations.add(location), {}, spool->bytes(), spool});
    }
}

void Tree::define_recorders() {
    Definitions& definitions = catalog_.definitions;
    for (const auto& [key, recorded] : recorded_) {
        const Ref<Location> first = (*this)[key.first].location;
        if (Metric& metric = definitions.metrics[recorded]; metric.is_instance) {
            metric.recorder = first;
            metric.scope = definitions.locations[first].group.id;
            continue;
        }
        for (std::size_t lane = 0; lane < (*this)[key.first].lanes.size(); ++lane) {
            definitions.metric_recorders.add({recorded, Ref<Location>(first.id + lane)});
        }
    }
}

/// Its paradigm is not MPI, so that threads and streams do not count as ranks of an MPI run merged with them.
void Tree::define_communicator(std::vector<std::uint64_t> locations, std::string_view name) {
    Definitions& definitions = catalog_.definitions;
    std::vector<std::uint64_t> positions(locations.size());
    std::iota(positions.begin(), positions.end(), 0);
    const Ref<String> nameless = catalog_.text("");
    definitions.groups.add({nameless, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_USER, 0, std::move(locations)});
    definitions.comms.add({catalog_.text(name), definitions.groups.add({nameless, OTF2_GROUP_TYPE_COMM_GROUP,
                                                                        OTF2_PARADIGM_USER, 0, std::move(positions)})});
}

} // namespace froom::sources::logs
