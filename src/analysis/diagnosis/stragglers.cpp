#include "analysis/diagnosis/stragglers.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

namespace froom::analysis {

std::optional<Straggler> straggler_of(const Diagnosis& diagnosis, std::uint32_t run) {
    constexpr double least_delay = 0.02;
    const auto for_each_share = [&](auto visit) {
        for (const Share& share : diagnosis.blame) {
            const Standing* standing = share.site.location.defined() ? &diagnosis.layout[share.site.location] : nullptr;
            if (standing != nullptr && standing->run == run && standing->has_rank()) {
                visit(standing->rank, share);
            }
        }
    };
    std::map<std::uint32_t, double> by_rank;
    for_each_share([&](std::uint32_t rank, const Share& share) { by_rank[rank] += share.time; });
    const std::size_t ranks = diagnosis.layout.runs[run].ranks;
    if (ranks < 2 || by_rank.empty()) {
        return std::nullopt;
    }
    std::vector<double> sums(ranks);
    std::transform(by_rank.begin(), by_rank.end(), sums.begin(), [](const auto& entry) { return entry.second; });
    std::sort(sums.begin(), sums.end(), std::greater());
    // Every rank is blamed for its host's waiting for its own GPU, so only what exceeds the usual counts.
    const double usual = sums[(ranks + 1) / 2];
    const auto others = static_cast<double>(ranks - 1);
    if (sums[0] - usual < 2 * (sums[1] - usual) ||
        sums[0] - usual <= least_delay * others * static_cast<double>(diagnosis.runs[run].span.length())) {
        return std::nullopt;
    }
    const auto by_time = [](const auto& a, const auto& b) { return a.second < b.second; };
    const std::uint32_t slowest = std::max_element(by_rank.begin(), by_rank.end(), by_time)->first;
    std::map<Ref<Region>, double> excess;
    for_each_share([&](std::uint32_t rank, const Share& share) {
        excess[share.site.region] += rank == slowest ? share.time : -share.time / others;
    });
    return Straggler{slowest, sums[0] / std::accumulate(sums.begin(), sums.end(), 0.0),
                     std::max_element(excess.begin(), excess.end(), by_time)->first};
}

} // namespace froom::analysis
