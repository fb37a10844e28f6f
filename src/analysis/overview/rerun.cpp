#include "analysis/overview/rerun.hpp"

#include <cmath>
#include <set>

namespace froom::analysis::overview {
namespace {

Diagnosis only_run(Diagnosis job, std::size_t run) {
    const auto is_elsewhere = [&](const auto& sum) {
        return !sum.site.location.defined() || job.layout[sum.site.location].run != run;
    };
    std::erase_if(job.waits, is_elsewhere);
    std::erase_if(job.blame, is_elsewhere);
    job.critical_path.clear();
    for (std::size_t other = 0; other < job.runs.size(); ++other) {
        if (other != run) {
            job.runs[other] = {};
            job.layout.runs[other].ranks = 0;
        }
    }
    return job;
}

bool runs_code_of(const Diagnosis& job, const RunDiagnosis& run, const RunDiagnosis& other) {
    constexpr double most = 0.8;
    std::set<std::string_view> known;
    for (const RegionLoad& load : other.regions) {
        known.insert(job.name_of(load.region));
    }
    double shared_names = 0;
    double shared_work = 0;
    double work = 0;
    for (const RegionLoad& load : run.regions) {
        const double time = job.kinds[load.region].activity == Activity::work ? static_cast<double>(load.total) : 0;
        const bool is_shared = known.contains(job.name_of(load.region));
        shared_names += is_shared ? 1 : 0;
        shared_work += is_shared ? time : 0;
        work += time;
    }
    return shared_names >= most * static_cast<double>(run.regions.size()) && shared_work >= most * work;
}

} // namespace

std::optional<Comparison> compare_with_rerun(const Diagnosis& job) {
    std::vector<std::size_t> runs;
    for (std::size_t run = 0; run < job.runs.size(); ++run) {
        if (job.runs[run].whole && job.runs[run].span.length() != 0) {
            runs.push_back(run);
        }
    }
    if (runs.size() != 2 || !runs_code_of(job, job.runs[runs[0]], job.runs[runs[1]]) ||
        !runs_code_of(job, job.runs[runs[1]], job.runs[runs[0]])) {
        return std::nullopt;
    }
    std::map<std::string_view, std::uint32_t> numbers;
    std::vector<std::uint32_t> keys;
    keys.reserve(job.region_names.size());
    for (const std::string& name : job.region_names) {
        keys.push_back(numbers.try_emplace(name, static_cast<std::uint32_t>(numbers.size())).first->second);
    }
    Comparison comparison = compare(only_run(job, runs[0]), only_run(job, runs[1]), {keys, keys});
    std::stable_sort(comparison.regions.begin(), comparison.regions.end(), [](const auto& a, const auto& b) {
        return std::abs(a.growth(&RegionTimes::most)) > std::abs(b.growth(&RegionTimes::most));
    });
    return comparison;
}

} // namespace froom::analysis::overview
