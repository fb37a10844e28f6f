#include "analysis/diagnosis/digest.hpp"

#include <map>

namespace froom::analysis {
namespace {

template <class Row>
void sort_by_time(std::vector<Row>& rows) {
    std::stable_sort(rows.begin(), rows.end(), [](const Row& a, const Row& b) { return a.time > b.time; });
}

std::vector<RegionShare> shares_by_region(const std::vector<Share>& shares) {
    std::map<Ref<Region>, RegionShare> regions;
    for (const auto& [site, time, worst] : shares) {
        if (!site.location.defined()) {
            continue;
        }
        RegionShare& region = regions[site.region];
        region.region = site.region;
        region.time += time;
        if (region.locations.empty() || region.locations.back().site.location != site.location) {
            region.locations.push_back({{site.location, 0, site.region}});
        }
        Share& sum = region.locations.back();
        sum.worst = time > sum.time ? worst : sum.worst;
        sum.time += time;
    }
    std::vector<RegionShare> sorted;
    for (auto& [id, region] : regions) {
        sort_by_time(region.locations);
        sorted.push_back(std::move(region));
    }
    sort_by_time(sorted);
    return sorted;
}

std::vector<KindTotal> totals_by_kind(const std::vector<WaitSum>& waits) {
    std::map<WaitKind, std::map<Ref<Region>, Ticks>> sums;
    for (const WaitSum& sum : waits) {
        sums[sum.kind][sum.site.region] += sum.time;
    }
    std::vector<KindTotal> kinds;
    for (const auto& [kind, regions] : sums) {
        KindTotal& total = kinds.emplace_back(KindTotal{kind});
        Ticks most = 0;
        for (const auto& [region, time] : regions) {
            total.time += static_cast<double>(time);
            total.region = time > most ? region : total.region;
            most = std::max(most, time);
        }
    }
    sort_by_time(kinds);
    return kinds;
}

double imbalance_on_path(const Diagnosis& diagnosis, const RegionShare& share) {
    std::map<std::uint32_t, double> by_run;
    for (const Share& part : share.locations) {
        by_run[diagnosis.layout[part.site.location].run] += part.time;
    }
    double imbalance = 0;
    for (const auto& [index, time] : by_run) {
        const RunDiagnosis& run = diagnosis.runs[index];
        const auto load = std::partition_point(run.regions.begin(), run.regions.end(),
                                               [&](const RegionLoad& one) { return one.region < share.region; });
        if (load != run.regions.end() && load->region == share.region) {
            imbalance +=
                std::max(0.0, time - static_cast<double>(load->total) / std::max(run.threads, load->locations));
        }
    }
    return imbalance;
}

std::vector<Digest::Gap> gaps_between(const std::vector<RunDiagnosis>& runs) {
    std::vector<std::pair<Ticks, std::size_t>> starts;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        if (!runs[run].span.empty()) {
            starts.emplace_back(runs[run].span.first, run);
        }
    }
    std::sort(starts.begin(), starts.end());
    std::vector<Digest::Gap> gaps;
    Span covered;
    for (const auto& [start, run] : starts) {
        if (!covered.empty() && start > covered.last) {
            gaps.push_back({{covered.last, start}, run});
        }
        covered.include(runs[run].span);
    }
    return gaps;
}

} // namespace

NamedFactors factors_of(const Efficiency& efficiency) {
    NamedFactors named;
    const auto add = [&](const std::string& prefix, const Factors& factors) {
        named.insert(named.end(), {{prefix + "parallel", factors.parallel},
                                   {prefix + "load_balance", factors.load_balance},
                                   {prefix + "communication", factors.communication}});
    };
    add("", efficiency.overall);
    if (efficiency.serialization && efficiency.transfer) {
        named.insert(named.end(), {{"serialization", *efficiency.serialization}, {"transfer", *efficiency.transfer}});
    }
    if (efficiency.mpi && efficiency.openmp) {
        add("mpi_", *efficiency.mpi);
        add("openmp_", *efficiency.openmp);
    }
    return named;
}

Digest::Digest(const Diagnosis& diagnosis)
    : kinds(totals_by_kind(diagnosis.waits)), causes(shares_by_region(diagnosis.blame)),
      path(shares_by_region(diagnosis.critical_path)), path_by_run(diagnosis.runs.size()),
      gaps(gaps_between(diagnosis.runs)) {
    for (const RunDiagnosis& run : diagnosis.runs) {
        time += static_cast<double>(run.time);
    }
    for (const KindTotal& kind : kinds) {
        waiting += kind.time;
    }
    for (const RegionShare& cause : causes) {
        blamed += cause.time;
    }
    for (RegionShare& region : path) {
        path_length += region.time;
        region.imbalance = imbalance_on_path(diagnosis, region);
    }
    for (const Share& share : diagnosis.critical_path) {
        path_by_run[diagnosis.layout[share.site.location].run] += share.time;
    }
}

} // namespace froom::analysis
