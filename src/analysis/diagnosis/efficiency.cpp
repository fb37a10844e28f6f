#include "analysis/diagnosis/efficiency.hpp"

namespace froom::analysis::diagnosing {
namespace {

struct UsefulTime {
    Ref<Location> location;
    Ticks whole = 0;
    Ticks main = 0;
};

/// By run and region.
using RegionLoads = std::map<std::pair<std::uint32_t, Ref<Region>>, RegionLoad>;

void join_loads(RegionLoad& into, const RegionLoad& next) {
    if (std::tie(next.most, into.busiest) > std::tie(into.most, next.busiest)) {
        into.most = next.most;
        into.busiest = next.busiest;
    }
    into.region = next.region;
    into.total += next.total;
    into.locations += next.locations;
}

/// Sums up the locations of this rank, which come run by run, or nearly so.
class LoadMeter {
public:
    LoadMeter(const Setting& setting, SecondReading& reading)
        : setting_(setting), reading_(reading), by_slot_(reading.slots()), by_region_(setting.region_count() + 1),
          of_run_(setting.region_count() + 1) {}

    UsefulTime measure(const LocationFacts& facts) {
        if (const std::uint32_t run = setting_.seat(facts.location).run; run != run_) {
            end_run();
            run_ = run;
        }
        const Ticks main =
            useful_in(facts, {facts.init_leave.reached() ? facts.init_leave.time : 0, facts.finalize_enter.time});
        by_region_.clear(); // only the whole run has loads
        const Ticks whole = useful_in(facts, {0, undefined64});
        by_region_.drain([&](Tally::Entry entry) {
            if (of_run_[entry.slot].locations == 0) {
                used_.push_back(entry.slot);
            }
            const auto region = entry.slot < setting_.region_count() ? Ref<Region>(entry.slot) : Ref<Region>();
            join_loads(of_run_[entry.slot], {region, entry.time, entry.time, facts.location, 1});
        });
        return {facts.location, whole, main};
    }

    RegionLoads finish() {
        end_run();
        return std::move(loads_);
    }

private:
    Ticks useful_in(const LocationFacts& facts, Span scope) {
        const bool works_outside = setting_.seat(facts.location).role == LocationRole::thread;
        Ticks useful = 0;
        reading_.log.sum(facts.location, scope, by_slot_);
        by_slot_.drain([&](Tally::Entry entry) {
            const Ref<Region> region = reading_.site(facts.location, entry.slot).region;
            if (entry.slot % 2 == 0 && (region.defined() || works_outside)) {
                useful += setting_[region].is_useful() ? entry.time : 0;
                by_region_.add(std::min<std::uint64_t>(region.id, setting_.region_count()), entry.time);
            }
        });
        return useful;
    }

    void end_run() {
        for (const std::uint64_t at : std::exchange(used_, {})) {
            const RegionLoad load = std::exchange(of_run_[at], {});
            join_loads(loads_[{run_, load.region}], load);
        }
    }

    const Setting& setting_;
    SecondReading& reading_;
    Tally by_slot_;
    Tally by_region_;
    std::uint32_t run_ = 0;
    std::vector<RegionLoad> of_run_;
    std::vector<std::uint64_t> used_;
    RegionLoads loads_;
};

double ratio_of(double part, double whole) {
    return whole > 0 ? std::min(part / whole, 1.0) : 1;
}

struct Loads {
    double sum = 0;
    Ticks most = 0;
    std::uint32_t count = 0;
    Ref<Location> busiest;

    void add(Ref<Location> location, Ticks time) {
        sum += static_cast<double>(time);
        busiest = count == 0 || time > most ? location : busiest;
        most = std::max(most, time);
        ++count;
    }
    [[nodiscard]] Factors factors(Ticks length) const {
        const double balance = ratio_of(sum / count, static_cast<double>(most));
        const double communication = ratio_of(static_cast<double>(most), static_cast<double>(length));
        return {balance * communication, balance, communication};
    }
};

struct Scope {
    Span span;
    Loads useful;
    /// The masters' time outside MPI.
    Loads masters;
    Ticks ideal = 0;

    [[nodiscard]] Efficiency efficiency(bool is_hybrid, bool can_replay) const {
        const Ticks length = span.length();
        Efficiency result{length, useful.factors(length), useful.busiest};
        if (can_replay) {
            const auto replayed = static_cast<double>(std::min(std::max(ideal, useful.most), length));
            result.serialization = ratio_of(static_cast<double>(useful.most), replayed);
            result.transfer = ratio_of(replayed, static_cast<double>(length));
        }
        if (const Factors mpi = masters.factors(length); is_hybrid && mpi.parallel > 0) {
            const Factors& all = result.overall;
            result.mpi = mpi;
            result.openmp = {all.parallel / mpi.parallel, all.load_balance / mpi.load_balance,
                             all.communication / mpi.communication};
        }
        return result;
    }
};

struct RunScopes {
    Scope whole;
    Scope main;
    bool has_ranks = false;
    bool has_workers = false;
    bool has_teams = false;
    bool uses_mpi = false;
    bool can_replay = true;
    std::uint32_t in_main = 0;

    /// Helper threads would water the balance down, and so would a driver that only hands out tasks.
    [[nodiscard]] bool shares_work(const Standing& standing, const LocationFacts& facts) const {
        return has_ranks || has_teams || !has_workers ? standing.is_master || facts.in_team
                                                      : standing.role == LocationRole::worker;
    }

    void add(const Standing& standing, const LocationFacts& facts, const UsefulTime& useful, Replay::Ideal ideal) {
        whole.useful.add(facts.location, useful.whole);
        main.useful.add(facts.location, useful.main);
        can_replay = can_replay && !facts.lacks_completions;
        if (!standing.is_master) {
            return;
        }
        whole.masters.add(facts.location, facts.outside_mpi);
        whole.ideal = std::max(whole.ideal, ideal.whole);
        uses_mpi = uses_mpi || facts.outside_mpi < facts.span.length();
        if (facts.init_leave.reached() && facts.finalize_enter.reached() &&
            facts.init_leave.time <= facts.finalize_enter.time) {
            ++in_main;
            main.span.include({facts.init_leave.time, facts.finalize_enter.time});
            main.masters.add(facts.location, facts.finalize_enter.outside_mpi - facts.init_leave.outside_mpi);
            main.ideal = std::max(main.ideal, ideal.main);
        }
    }
};

} // namespace

void rate_runs(const Setting& setting, SecondReading& reading, const std::vector<LocationFacts>& own,
               const std::vector<LocationFacts>& all, const std::vector<Replay::Ideal>& ideal, Diagnosis& diagnosis) {
    std::vector<UsefulTime> useful;
    LoadMeter meter(setting, reading);
    for (const LocationFacts& facts : own) {
        if (facts.has_calls) {
            useful.push_back(meter.measure(facts));
        }
    }
    useful = setting.world.concatenate(std::move(useful));
    std::sort(useful.begin(), useful.end(), [](auto& a, auto& b) { return a.location < b.location; });
    std::vector<Ref<Location>> waiters = setting.world.concatenate(reading.waiters);
    std::sort(waiters.begin(), waiters.end());
    const RegionLoads loads = setting.world.reduce(meter.finish(), [](RegionLoads& into, const RegionLoads& next) {
        for (const auto& [key, load] : next) {
            join_loads(into[key], load);
        }
    });
    for (const auto& [key, load] : loads) {
        diagnosis.runs[key.first].regions.push_back(load);
    }

    std::vector<RunScopes> runs(diagnosis.runs.size());
    for (const UsefulTime& time : useful) {
        const Standing& standing = diagnosis.layout[time.location];
        RunScopes& run = runs[standing.run];
        run.has_ranks = run.has_ranks || standing.has_rank();
        run.has_workers = run.has_workers || standing.role == LocationRole::worker;
        run.has_teams = run.has_teams || (all[time.location.id].in_team && !standing.is_master);
    }
    for (const UsefulTime& time : useful) {
        const Standing& standing = diagnosis.layout[time.location];
        const LocationFacts& facts = all[time.location.id];
        const bool shares_work = runs[standing.run].shares_work(standing, facts);
        if (shares_work) {
            diagnosis.runs[standing.run].has_executors |=
                standing.role == LocationRole::worker && !standing.stated_lifetime.empty();
            runs[standing.run].add(standing, facts, time, ideal[time.location.id]);
        }
        if (shares_work || std::binary_search(waiters.begin(), waiters.end(), time.location)) {
            diagnosis.runs[standing.run].time += standing.lifetime(facts.span).length();
        }
    }
    for (std::size_t at = 0; at < runs.size(); ++at) {
        RunScopes& scopes = runs[at];
        RunDiagnosis& run = diagnosis.runs[at];
        run.threads = scopes.whole.useful.count;
        scopes.whole.span = run.span;
        const bool is_hybrid = scopes.has_teams && scopes.uses_mpi;
        if (run.threads != 0) {
            run.whole = scopes.whole.efficiency(is_hybrid, scopes.can_replay && scopes.uses_mpi);
        }
        if (scopes.in_main != 0 && scopes.in_main == scopes.whole.masters.count) {
            run.main = scopes.main.efficiency(is_hybrid, scopes.can_replay);
        }
    }
}

} // namespace froom::analysis::diagnosing
