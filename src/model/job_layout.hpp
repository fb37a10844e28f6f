#pragma once

// The pieces of a job as its user knows them: runs, ranks, devices, and what each location is.

#include "model/definitions.hpp"

namespace froom {

/// The values are stored in archives.
enum class LocationRole : std::uint8_t {
    thread = 0,     ///< a CPU thread, which works while it is in no recorded call
    worker = 1,     ///< a thread or executor that is idle while it is in no call
    stream = 2,     ///< a queue of a device, idle while it is in no call
    lane = 3,       ///< a helper row for the overlapping slices of `lane_of`, with no idle time of its own
    annotation = 4, ///< a row that only labels time, or tells another's once more; none of its time counts
    metrics = 5,    ///< holds samples and no calls
};

/// Where a location stands in its job. A number that it does not have is `undefined32`.
struct Standing {
    /// In `JobLayout::runs`.
    std::uint32_t run = 0;
    /// In its run, as the user numbers it, whichever ranks have been dropped since. Threads and devices have their
    /// process's.
    std::uint32_t rank = undefined32;
    /// What --keep-ranks takes: the MPI ranks of all runs count through, and the other runs' ranks follow them.
    std::uint32_t trace_rank = undefined32;
    /// In `JobLayout::devices`, for a stream and its lanes.
    std::uint32_t device = undefined32;
    /// Its own group or, for a device, the process that drives it.
    Ref<LocationGroup> process;
    Ref<Location> lane_of;
    LocationRole role = LocationRole::thread;
    /// Whether it is the first thread of its process, with or without a rank.
    bool is_master = false;
    /// When it existed, if the input says so.
    Span stated_lifetime;
    FROOM_FIELDS(run, rank, trace_rank, device, process, lane_of, role, is_master, stated_lifetime)

    [[nodiscard]] bool has_rank() const { return rank != undefined32; }
    /// When it counts, given the span of the events on it and its lanes.
    [[nodiscard]] Span lifetime(const Span& events) const { return stated_lifetime.empty() ? events : stated_lifetime; }
};

/// What was launched together.
struct JobRun {
    std::string name;
    /// How many of its ranks the trace has.
    std::uint32_t ranks = 0;
    FROOM_FIELDS(name, ranks)
};

struct Device {
    /// "GPU 0"; only with its run and rank is it unique.
    std::string name;
    std::uint32_t run = 0;
    /// Of the first process that uses it.
    std::uint32_t rank = undefined32;
    FROOM_FIELDS(name, run, rank)
};

/// It is read from the FROOM:: properties where there are any, and otherwise from what the tracers write. Runs and
/// devices are in the order of their first locations.
struct JobLayout {
    JobLayout() = default;
    /// `labels` are the trace's.
    JobLayout(const Definitions& definitions, const std::vector<std::string>& labels);

    [[nodiscard]] const Standing& operator[](Ref<Location> location) const { return locations.at(location.id); }

    std::vector<JobRun> runs;
    std::vector<Device> devices;
    std::vector<Standing> locations;
    FROOM_FIELDS(runs, devices, locations)
};

/// Whether the messages on a communicator are a log's flows or links. One whose ends have the same `Standing::process`
/// ties a kernel to its launch, or the like: its ends are no ranks, and nobody waits for it.
bool carries_flows(const Definitions& definitions, Ref<Comm> comm);

/// The paradigm of the process groups of NCCL, RCCL and gloo. It is not MPI, whose ranks thus keep their numbers.
inline constexpr OTF2_Paradigm process_group_paradigm = OTF2_PARADIGM_NONE;

/// The location properties that hold what the other definitions do not tell.
inline constexpr std::string_view run_index_property = "FROOM::RUN_INDEX";
inline constexpr std::string_view run_name_property = "FROOM::RUN_NAME";
inline constexpr std::string_view origin_index_property = "FROOM::ORIGIN_INDEX";
inline constexpr std::string_view origin_label_property = "FROOM::ORIGIN_LABEL";
inline constexpr std::string_view rank_property = "FROOM::RANK";
inline constexpr std::string_view role_property = "FROOM::ROLE";
inline constexpr std::string_view master_property = "FROOM::MASTER_THREAD";
inline constexpr std::string_view device_property = "FROOM::DEVICE";
/// The group of the markers that give a location's lifetime. Unlike a property, a marker moves with the clock.
inline constexpr std::string_view lifetime_marker = "FROOM::LIFETIME";

/// One property of every location. Its type is NONE where a location does not have it.
std::vector<Value> location_property(const Definitions& definitions, std::string_view name);
/// Replaces that property of all locations.
void set_location_property(Definitions& definitions, std::string_view name, const std::vector<Value>& values);

} // namespace froom
