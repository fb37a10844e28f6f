#include "sources/metrics/rank_matching.hpp"

#include "model/hosts.hpp"
#include "sources/metrics/placement.hpp"

#include <set>

namespace froom::sources::metrics {
namespace {

/// Profiles count in whole seconds, and sample a moment after a step begins.
constexpr Ticks profile_slack = 2 * nanoseconds_per_second;

/// The MPI ranks of one input of the trace.
struct TracedRun {
    std::vector<Ref<LocationGroup>> processes;
    /// Short names, by rank. Empty where the trace does not say.
    std::vector<std::string> hosts;
    std::map<std::string, std::size_t> ranks_on;
    Span span;
};

/// The series of processes that were started together.
struct RecordedWorld {
    struct Member {
        std::size_t file;
        std::size_t series;
        std::uint64_t rank;
        std::string host;
    };
    std::vector<Member> members;
    std::set<std::uint64_t> ranks;
    std::map<std::string, std::size_t> ranks_on;
    Span life;
    bool totals = false;
};

std::map<InputIndex, TracedRun> traced_runs(const Definitions& definitions, const std::vector<Span>& spans) {
    std::map<InputIndex, TracedRun> runs;
    const auto hosts = hosts_of_locations(definitions);
    const auto declared = declared_hosts(definitions);
    for (const Group& group : definitions.groups) {
        if (group.type != OTF2_GROUP_TYPE_COMM_LOCATIONS || group.paradigm != OTF2_PARADIGM_MPI) {
            continue;
        }
        for (const std::uint64_t member : group.members) {
            if (const Location* location = definitions.locations.find(Ref<Location>(member))) {
                TracedRun& run = runs[location->input];
                const auto host = hosts[member];
                run.processes.push_back(location->group);
                run.hosts.push_back(host.defined() && declared[host.id] ? short_host_name(host_name(definitions, host))
                                                                        : "");
                ++run.ranks_on[run.hosts.back()];
                run.span = spans.empty() ? Span() : spans.at(index_of(location->input));
            }
        }
    }
    return runs;
}

std::map<std::string, RecordedWorld> recorded_worlds(const std::vector<Catalogue>& files) {
    std::map<std::string, RecordedWorld> worlds;
    for (std::size_t file = 0; file < files.size(); ++file) {
        for (std::size_t id = 0; id < files[file].series.size(); ++id) {
            const Series& series = files[file].series[id];
            if (series.subject.rank) {
                RecordedWorld& world = worlds[series.subject.world];
                world.totals = files[file].totals;
                const std::string host = world.totals ? "" : short_host_name(series.subject.host);
                world.members.push_back({file, id, *series.subject.rank, host});
                world.ranks_on[host] += world.ranks.insert(*series.subject.rank).second ? 1U : 0U;
                world.life.include(series.life);
            }
        }
    }
    return worlds;
}

bool has_same_ranks(const RecordedWorld& world, const TracedRun& run) {
    if (*world.ranks.rbegin() >= run.processes.size()) {
        return false;
    }
    if (world.ranks_on.contains("") || run.ranks_on.contains("")) {
        return world.ranks.size() == run.processes.size();
    }
    return std::all_of(world.members.begin(), world.members.end(), [&](const RecordedWorld::Member& member) {
        return run.hosts[member.rank] == member.host && run.ranks_on.at(member.host) == world.ranks_on.at(member.host);
    });
}

bool was_alive(const RecordedWorld& world, const TracedRun& run) {
    if (world.life.empty() || run.span.empty()) {
        return false;
    }
    // Totals have only the time at which their file was opened, which lies within the run.
    const Span& outer = world.totals ? run.span : world.life;
    const Ticks moment = world.totals ? world.life.first : run.span.first + run.span.length() / 2;
    return outer.first <= moment + profile_slack && moment <= outer.last + profile_slack;
}

const TracedRun* only_fit(const RecordedWorld& world, const std::map<InputIndex, TracedRun>& runs) {
    std::vector<const TracedRun*> fitting;
    for (const auto& [input, run] : runs) {
        if (((world.totals && runs.size() == 1) || was_alive(world, run)) && has_same_ranks(world, run)) {
            fitting.push_back(&run);
        }
    }
    return fitting.size() == 1 ? fitting.front() : nullptr;
}

} // namespace

std::vector<std::vector<Ref<LocationGroup>>> match_ranks(const Definitions& definitions, const std::vector<Span>& runs,
                                                         const std::vector<Catalogue>& files) {
    const auto traced = traced_runs(definitions, runs);
    const auto worlds = recorded_worlds(files);
    std::vector<std::pair<const RecordedWorld*, const TracedRun*>> pairs;
    // A run is one job step, but may write any number of files that each leave totals.
    std::map<const TracedRun*, std::size_t> steps;
    for (const auto& [name, world] : worlds) {
        if (const TracedRun* run = only_fit(world, traced)) {
            pairs.emplace_back(&world, run);
            steps[run] += world.totals ? 0U : 1U;
        }
    }
    std::vector<std::vector<Ref<LocationGroup>>> processes;
    processes.reserve(files.size());
    for (const Catalogue& file : files) {
        processes.emplace_back(file.series.size());
    }
    for (const auto& [world, run] : pairs) {
        if (world->totals || steps[run] == 1) {
            for (const RecordedWorld::Member& member : world->members) {
                processes[member.file][member.series] = run->processes[member.rank];
            }
        }
    }
    return processes;
}

} // namespace froom::sources::metrics
