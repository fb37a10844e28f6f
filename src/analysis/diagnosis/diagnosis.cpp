#include "analysis/diagnosis/diagnosis.hpp"

#include "analysis/clocks/repair.hpp"
#include "analysis/diagnosis/critical_path.hpp"
#include "analysis/diagnosis/device_waits.hpp"
#include "analysis/diagnosis/efficiency.hpp"
#include "analysis/diagnosis/resource_reading.hpp"
#include "analysis/diagnosis/waits.hpp"
#include "model/text.hpp"

#include <fmt/core.h>

namespace froom::analysis {
namespace diagnosing {
namespace {

std::vector<std::string> short_names(const Definitions& definitions, const JobLayout& layout) {
    std::vector<std::string> names;
    for (std::size_t id = 0; id < layout.locations.size(); ++id) {
        const Standing& standing = layout.locations[id];
        const LocationGroup* process = definitions.location_groups.find(standing.process);
        std::string name = standing.has_rank()
                               ? fmt::format("rank {}", standing.rank)
                               : std::string(process == nullptr ? "" : definitions.strings[process->name]);
        if (const std::string prefix = layout.runs[standing.run].name + ": "; name.starts_with(prefix)) {
            name.erase(0, prefix.size());
        }
        const auto append = [&](std::string_view part) {
            if (name != part) {
                name.append(name.empty() ? "" : ", ").append(part);
            }
        };
        if (standing.device != undefined32) {
            append(layout.devices[standing.device].name);
        }
        if (!standing.is_master || name.empty()) {
            append(definitions.strings[definitions.locations.rows[id].name]);
        }
        names.push_back(std::move(name));
    }
    return names;
}

Diagnosis blank_diagnosis(const Trace& trace) {
    const Definitions& definitions = trace.definitions;
    Diagnosis diagnosis{definitions.clock.rate, JobLayout(definitions, trace.labels), RegionKinds(definitions)};
    for (const Region& region : definitions.regions) {
        diagnosis.region_names.emplace_back(definitions.strings[region.name]);
    }
    diagnosis.location_names = short_names(definitions, diagnosis.layout);
    diagnosis.runs.resize(diagnosis.layout.runs.size());
    return diagnosis;
}

/// On the root: the cuts at which scopes and the critical path begin and end. A run's locations have met once its last
/// rank has started.
void add_landmarks(Cues& cues, const std::vector<LocationFacts>& locations, Diagnosis& diagnosis) {
    std::vector<Ticks> started(diagnosis.runs.size());
    for (std::uint32_t id = 0; id < locations.size(); ++id) {
        const LocationFacts& facts = locations[id];
        const Standing& standing = diagnosis.layout.locations[id];
        if (facts.has_calls) {
            diagnosis.runs[standing.run].span.include(facts.span);
        }
        if (facts.has_calls && standing.is_master) {
            const Ticks start = facts.init_enter.reached() ? facts.init_enter.time : facts.span.first;
            started[standing.run] = std::max(started[standing.run], standing.has_rank() ? start : 0);
        }
    }
    for (std::uint32_t id = 0; id < locations.size(); ++id) {
        const LocationFacts& facts = locations[id];
        const Standing& standing = diagnosis.layout.locations[id];
        if (!facts.has_calls) {
            continue;
        }
        cues.mark(id, started[standing.run], Cue::Type::meets_all);
        for (const Ticks time :
             {facts.init_enter.time, facts.init_leave.time, facts.finalize_enter.time, facts.span.last}) {
            if (time != undefined64) {
                cues.mark(id, time);
            }
        }
    }
}

/// A thread that starts late was started by its master.
void add_starts(const Setting& setting, Cues& cues, const std::vector<LocationFacts>& own) {
    for (const LocationFacts& facts : own) {
        const auto id = static_cast<std::uint32_t>(facts.location.id);
        const std::uint32_t master = setting.seat(facts.location).master;
        if (facts.has_calls && master != undefined32 && master != id) {
            cues.wait(Cue::Type::idles, {}, id, {facts.span.first, facts.span.first}, master, {});
        }
    }
}

/// What the first reading and the pairing leave for the second.
struct Pairing {
    explicit Pairing(const Setting& setting) : cues(setting), replay(std::in_place, setting.world) {}

    Cues cues;
    std::optional<Replay> replay;
    std::vector<LocationFacts> own;
    PairingCounts counts;
};

void pair_up(Survey& survey, const Setting& setting, Pairing& pairing, std::vector<Observer*> observers) {
    const Communicators communicators = Communicators::share(survey.world, survey.trace);
    WaitFinder finder(setting, pairing.cues, *pairing.replay);
    DeviceWaits devices(setting, pairing.cues);
    std::optional<Sync> sync(std::in_place, survey, communicators, finder);
    FirstReading reading(survey, setting, *sync, devices);
    observers.push_back(&reading);
    survey.read(observers);
    sync->finish();
    sync.reset();
    devices.finish();
    finder.settle(reading);
    pairing.own = std::move(reading.locations);
    pairing.counts = survey.world.all_reduce(finder.counts, [](PairingCounts& sum, const PairingCounts& next) {
        sum = {sum.messages + next.messages, sum.instances + next.instances,   sum.unmatched + next.unmatched,
               sum.partial + next.partial,   sum.violations + next.violations, sum.one_sided + next.one_sided};
    });
}

void add_caveats(Diagnosis& diagnosis, const Definitions& definitions, const PairingCounts& counts,
                 const std::vector<LocationFacts>& locations) {
    const auto blind = static_cast<std::uint64_t>(
        std::count_if(locations.begin(), locations.end(), [](auto& facts) { return facts.lacks_completions; }));
    const auto say = [&](bool applies, std::string text) {
        if (applies) {
            diagnosis.caveats.push_back(std::move(text));
        }
    };
    say(counts.violations != 0, fmt::format("The clocks disagree: {} or collective calls end before they begin, so "
                                            "their waiting is too long or too short.",
                                            counted(counts.violations, "message")));
    say(blind != 0,
        fmt::format("The tracer did not record what MPI_Wait or MPI_Sendrecv receive on {}. So the time in them "
                    "is of unknown cause, and serialisation and transfer cannot be told apart.",
                    counted(blind, "location")));
    say(blind == 0 && counts.unmatched != 0,
        fmt::format("Sends and receives without a partner: {}. The time in the calls that complete them is of unknown "
                    "cause.",
                    grouped(counts.unmatched)));
    say(counts.partial != 0,
        fmt::format("Collectives that lack some of their ranks: {}. Waiting for those is not seen.",
                    grouped(counts.partial)));
    say(counts.one_sided != 0, "Waiting in one-sided communication is not analysed.");
    diagnosis.lacks_dependencies =
        counts.messages + counts.instances == 0 && diagnosis.waits.empty() &&
        std::any_of(diagnosis.runs.begin(), diagnosis.runs.end(), [](auto& run) { return run.threads > 1; });
    say(diagnosis.lacks_dependencies,
        "The trace records no dependencies between its locations. So no waiting is seen, and the critical path is only "
        "the location that ends last.");
    say(std::any_of(diagnosis.runs.begin(), diagnosis.runs.end(), [](auto& run) { return run.has_executors; }),
        "The efficiency takes each executor for one thread that is there for the whole run.");
    say(std::any_of(definitions.regions.begin(), definitions.regions.end(),
                    [&](const Region& region) { return definitions.strings[region.description] == "Flink state"; }),
        "Flink does not record when a running task waits, so all of RUNNING counts as work. Its metrics give the idle "
        "and the back-pressured time.");
}

template <class Row>
std::vector<Row> gather_sorted(parallel::World& world, std::vector<Row> rows) {
    rows = world.concatenate(std::move(rows));
    std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) {
        return std::tie(a.site.location, a.site.path) < std::tie(b.site.location, b.site.path);
    });
    return rows;
}

/// Takes the blame that is nobody's off the locations, and puts it last.
void join_untraced(std::vector<Share>& blame) {
    Share untraced;
    std::erase_if(blame, [&](const Share& share) {
        untraced.time += share.site.path == undefined32 ? share.time : 0;
        return share.site.path == undefined32;
    });
    if (untraced.time != 0) {
        blame.push_back(untraced);
    }
}

/// Nothing if the clocks disagree, unless that is to be borne.
std::optional<Diagnosis> diagnose_as_it_is(const Context& context, const Trace& trace, Detail detail,
                                           bool bears_violations, const std::vector<Observer*>& guests = {}) {
    parallel::World& world = context.world;
    Diagnosis diagnosis = world.is_root() ? blank_diagnosis(trace) : Diagnosis();
    Survey survey(world, trace);
    const Setting setting(survey, diagnosis.layout, diagnosis.kinds);
    Pairing pairing(setting);
    pair_up(survey, setting, pairing, guests);
    if (pairing.counts.violations != 0 && !bears_violations) {
        return std::nullopt;
    }
    std::vector<LocationFacts> locations(diagnosis.layout.locations.size());
    for (const LocationFacts& facts : world.concatenate(pairing.own)) {
        locations.at(facts.location.id) = facts;
    }
    const std::vector<Replay::Ideal> ideal = pairing.replay->finish(locations, diagnosis.layout);
    pairing.replay.reset();
    add_landmarks(pairing.cues, locations, diagnosis);
    add_starts(setting, pairing.cues, pairing.own);
    pairing.cues.deliver();

    SecondReading reading(survey, setting, pairing.cues, detail);
    ResourceReading resources(survey, diagnosis);
    context.findings.merge(survey.read(resources.beside(reading)));
    context.findings.merge(reading.findings);
    resources.finish(diagnosis);
    reading.unite(diagnosis.callpaths);
    diagnosis.waits = gather_sorted(world, std::move(reading.sums));
    rate_runs(setting, reading, pairing.own, locations, ideal, diagnosis);

    CriticalPath path(setting, locations, diagnosis);
    diagnosis.blame = gather_sorted(
        world, assign_blame(setting, reading, trace, [&](std::span<const Link> links) { path.follow(links); }));
    join_untraced(diagnosis.blame);
    diagnosis.critical_path = gather_sorted(world, path.finish(reading, trace));
    diagnosis.route = std::move(path.route);
    add_caveats(diagnosis, trace.definitions, pairing.counts, locations);
    return diagnosis;
}

} // namespace
} // namespace diagnosing

std::string_view name_of(WaitKind kind) {
    constexpr std::array<std::string_view, wait_kind_count> names{
        "late_sender", "late_receiver", "barrier",        "all_to_all", "late_broadcast", "early_reduce",
        "early_scan",  "finalize",      "thread_barrier", "device",     "unknown"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view Diagnosis::name_of(Ref<Region> region) const {
    return region.id < region_names.size() ? std::string_view(region_names[region.id]) : "(outside all regions)";
}

Span Diagnosis::span() const {
    Span all;
    for (const RunDiagnosis& run : runs) {
        all.include(run.span);
    }
    return all;
}

Diagnosis diagnose(const Context& context, const Trace& trace, Detail detail, const std::vector<Observer*>& guests) {
    if (auto diagnosis = diagnosing::diagnose_as_it_is(context, trace, detail, false, guests)) {
        return std::move(*diagnosis);
    }
    Trace repaired = trace;
    const ClockRepair repair = repair_clocks(context.world, repaired);
    Diagnosis diagnosis = *diagnosing::diagnose_as_it_is(context, repaired, detail, true);
    diagnosis.repair = repair;
    if (repair.changed() && context.world.is_root()) {
        diagnosis.caveats.insert(diagnosis.caveats.begin(), repair.describe() + ".");
    }
    return diagnosis;
}

} // namespace froom::analysis
