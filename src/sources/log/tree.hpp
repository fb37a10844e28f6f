#pragma once

#include "model/job_layout.hpp"
#include "model/trace.hpp"
#include "sources/log/catalog.hpp"
#include "sources/log/item.hpp"
#include "sources/log/spool.hpp"

#include <deque>

namespace froom::sources::logs {

enum class ProcessId : std::uint32_t {};

/// Decides the order among siblings: by `index`, then naturally by `name`, then by which was added first.
struct Position {
    std::int64_t index = 0;
    std::string name;
};

struct Process {
    std::string name;
    /// UNDEFINED if the log does not name its host.
    Ref<SystemTreeNode> node;
    Position position;
    /// In its run, as the user numbers it.
    std::uint32_t rank = undefined32;
    std::uint32_t run = 0;
    /// For a device, the process that drives it, if that is not the first.
    std::optional<ProcessId> driver;
    /// For a device of a RunPart, what tells it from all others, since several processes may drive it.
    std::string device;
};

struct Track {
    ProcessId process{};
    std::string name;
    OTF2_LocationType type = OTF2_LOCATION_TYPE_CPU_THREAD;
    Position position;
    /// Set by the builder. A track without lanes is left out, and so is a process without tracks.
    std::vector<std::shared_ptr<Spool>> lanes;
    /// Only if `JobLayout` cannot tell it from the type and the name.
    std::optional<LocationRole> role;
    /// When it came and went, if the log says so.
    std::optional<std::pair<Nanoseconds, Nanoseconds>> lifetime;
    /// That of its first lane, once the tree is defined.
    Ref<Location> location;
};

/// The processes and tracks of a log. They get their ids only at the end, since a log may name them last.
class Tree {
public:
    explicit Tree(Catalog& catalog) : catalog_(catalog) {}

    ProcessId add(Process process);
    TrackId add(Track track);
    Process& operator[](ProcessId id) { return processes_[static_cast<std::size_t>(id)]; }
    Track& operator[](TrackId id) { return tracks_[static_cast<std::size_t>(id)]; }

    /// What the samples of a metric on a track refer to. On a metric track, that is an instance whose scope is the
    /// track's process.
    Ref<Metric> recorded_on(TrackId track, Ref<Metric> metric);

    /// The node of the processes whose host is not known. Named after the input, it is never taken for another's.
    Ref<SystemTreeNode> unknown_host(const std::string& label);

    /// By the position of the process, and then of the track.
    void sort(std::vector<TrackId>& tracks);

    /// Those with lanes, sorted.
    std::vector<TrackId> used_tracks();

    /// Defines the groups and locations, and a communicator if there are `ranks`.
    std::vector<Stream> define(const std::string& label, const std::vector<TrackId>& ranks,
                               std::string_view communicator);

private:
    std::vector<TrackId> ordered_tracks(const std::vector<bool>& is_device);
    [[nodiscard]] std::vector<bool> find_devices() const;
    Ref<LocationGroup> define_group(const Process& process, bool is_device, Ref<LocationGroup> driver,
                                    const std::string& label);
    void define_lanes(const Track& track, Ref<LocationGroup> group, std::vector<Stream>& streams);
    void define_recorders();
    void define_communicator(std::vector<std::uint64_t> locations, std::string_view name);

    Catalog& catalog_;
    std::deque<Process> processes_;
    std::deque<Track> tracks_;
    std::map<std::pair<TrackId, Ref<Metric>>, Ref<Metric>> recorded_;
};

} // namespace froom::sources::logs
