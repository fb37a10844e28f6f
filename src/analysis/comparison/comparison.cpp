#include "analysis/comparison/comparison.hpp"

#include <cmath>
#include <map>

namespace froom::analysis {
namespace comparing {
namespace {

double seconds_of(const Diagnosis& job, Ticks ticks) {
    return job.seconds(static_cast<double>(ticks));
}

JobTotals totals_of(const Diagnosis& job) {
    JobTotals totals{.length = seconds_of(job, job.span().length()), .caveats = job.caveats};
    for (std::size_t run = 0; run < job.runs.size(); ++run) {
        totals.ranks += job.layout.runs[run].ranks;
        totals.threads += job.runs[run].threads;
        totals.thread_time += seconds_of(job, job.runs[run].time);
    }
    for (const WaitSum& wait : job.waits) {
        totals.waiting += seconds_of(job, wait.time);
    }
    return totals;
}

/// Waiting is divided by the threads of its own run, so that it reads as a part of that run's length.
double for_each_thread(const Diagnosis& job, const Site& site, double ticks) {
    return job.seconds(ticks) / std::max(job.runs[job.layout[site.location].run].threads, 1U);
}

void add_regions(const Diagnosis& job, std::size_t side, const std::vector<std::uint32_t>& keys,
                 std::map<std::uint32_t, RegionChange>& regions) {
    const auto times_of = [&](Ref<Region> region) -> RegionTimes& {
        RegionChange& change = regions[region.defined() ? keys.at(region.id) : undefined32];
        change.name = job.name_of(region);
        return change.times.at(side) ? *change.times.at(side) : change.times.at(side).emplace();
    };
    for (const RunDiagnosis& run : job.runs) {
        for (const RegionLoad& load : run.regions) {
            // A thread that never enters a region counts with 0, but no thread could take over a kernel.
            const bool on_device = load.busiest.defined() && job.layout[load.busiest].device != undefined32;
            RegionTimes& times = times_of(load.region);
            times.mean += seconds_of(job, load.total) / std::max({on_device ? 0U : run.threads, load.locations, 1U});
            if (const double most = seconds_of(job, load.most); most > times.most) {
                times.most = most;
                times.busiest = job.location_names.at(load.busiest.id);
            }
        }
    }
    for (const Share& share : job.critical_path) {
        times_of(share.site.region).critical_path += job.seconds(share.time);
    }
    for (const Share& share : job.blame) {
        if (share.site.location.defined()) {
            times_of(share.site.region).blame += for_each_thread(job, share.site, share.time);
        }
    }
}

std::vector<WaitChange> waits_of(const OldAndNew<const Diagnosis*>& jobs) {
    std::vector<WaitChange> waits(wait_kind_count);
    for (std::size_t side = 0; side < 2; ++side) {
        for (const WaitSum& wait : jobs.at(side)->waits) {
            WaitChange& change = waits.at(static_cast<std::size_t>(wait.kind));
            change.kind = wait.kind;
            change.time.at(side) += for_each_thread(*jobs.at(side), wait.site, static_cast<double>(wait.time));
        }
    }
    std::erase_if(waits, [](const WaitChange& change) { return change.time[0] == 0 && change.time[1] == 0; });
    std::stable_sort(waits.begin(), waits.end(), [](const WaitChange& a, const WaitChange& b) {
        return std::abs(a.time[1] - a.time[0]) > std::abs(b.time[1] - b.time[0]);
    });
    return waits;
}

/// The positions of the runs that have an efficiency, in pairs. `undefined32` stands for no partner.
std::vector<OldAndNew<std::size_t>> pair_runs(const OldAndNew<const Diagnosis*>& jobs) {
    std::map<std::string_view, std::size_t> unclaimed;
    std::vector<OldAndNew<std::size_t>> pairs;
    for (std::size_t run = 0; run < jobs[0]->runs.size(); ++run) {
        if (jobs[0]->runs[run].whole) {
            unclaimed.emplace(jobs[0]->layout.runs[run].name, pairs.size());
            pairs.push_back({run, undefined32});
        }
    }
    std::vector<std::size_t> others;
    for (std::size_t run = 0; run < jobs[1]->runs.size(); ++run) {
        if (!jobs[1]->runs[run].whole) {
            continue;
        }
        if (const auto namesake = unclaimed.extract(jobs[1]->layout.runs[run].name)) {
            pairs[namesake.mapped()][1] = run;
        } else {
            others.push_back(run);
        }
    }
    std::size_t at = 0;
    for (const std::size_t run : others) {
        while (at < pairs.size() && pairs[at][1] != undefined32) {
            ++at;
        }
        pairs.resize(std::max(pairs.size(), at + 1), {undefined32, undefined32});
        pairs[at][1] = run;
    }
    return pairs;
}

RunChange change_of(const OldAndNew<const Diagnosis*>& jobs, const OldAndNew<std::size_t>& pair) {
    RunChange change{.is_main = true};
    for (std::size_t side = 0; side < 2; ++side) {
        change.is_main = change.is_main && (pair.at(side) == undefined32 || jobs.at(side)->runs[pair.at(side)].main);
    }
    for (std::size_t side = 0; side < 2; ++side) {
        if (const Diagnosis& job = *jobs.at(side); pair.at(side) != undefined32) {
            const RunDiagnosis& run = job.runs[pair.at(side)];
            change.name.at(side) = job.layout.runs[pair.at(side)].name;
            change.efficiency.at(side) = change.is_main ? run.main : run.whole;
            change.length.at(side) = seconds_of(job, change.efficiency.at(side)->length);
        }
    }
    return change;
}

} // namespace
} // namespace comparing

Comparison compare(const Diagnosis& old_job, const Diagnosis& new_job,
                   const OldAndNew<std::vector<std::uint32_t>>& region_keys) {
    using namespace comparing;
    const OldAndNew<const Diagnosis*> jobs{&old_job, &new_job};
    Comparison result{.totals = {totals_of(old_job), totals_of(new_job)}, .waits = waits_of(jobs)};
    std::map<std::uint32_t, RegionChange> regions;
    for (std::size_t side = 0; side < 2; ++side) {
        add_regions(*jobs.at(side), side, region_keys.at(side), regions);
    }
    for (auto& [key, change] : regions) {
        result.regions.push_back(std::move(change));
    }
    const auto weight = [](const RegionChange& change) {
        return std::pair(std::abs(change.growth(&RegionTimes::critical_path)),
                         std::abs(change.growth(&RegionTimes::mean)));
    };
    std::stable_sort(result.regions.begin(), result.regions.end(),
                     [&](const RegionChange& a, const RegionChange& b) { return weight(a) > weight(b); });
    for (const auto& pair : pair_runs(jobs)) {
        result.runs.push_back(change_of(jobs, pair));
    }
    return result;
}

} // namespace froom::analysis
