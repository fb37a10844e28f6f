#include "analysis/phases/slicing.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace froom::analysis::phases {
namespace {

std::vector<double> running_totals(const std::vector<double>& amounts) {
    std::vector<double> totals(amounts.size() + 1);
    std::partial_sum(amounts.begin(), amounts.end(), totals.begin() + 1);
    return totals;
}

std::vector<double> slices_from_totals(const std::vector<double>& totals, std::size_t count) {
    std::vector<double> amounts(count);
    double before = 0;
    for (std::size_t slice = 0; slice < count; ++slice) {
        const std::size_t end = (slice + 1) * (totals.size() - 1);
        double total = totals[end / count];
        if (end % count != 0) {
            total += (totals[end / count + 1] - total) * static_cast<double>(end % count) / static_cast<double>(count);
        }
        amounts[slice] = std::max(total - before, 0.0);
        before = total;
    }
    return amounts;
}

/// How much neighbouring slices differ, by chi-square, from 0 to 1. The fifth that differ most do not count, since
/// those are the borders of phases.
double roughness(const std::vector<std::vector<double>>& totals, std::size_t count) {
    std::vector<double> differences(count - 1);
    std::vector<double> sums(count - 1);
    for (const auto& series : totals) {
        const std::vector<double> amounts = slices_from_totals(series, count);
        for (std::size_t pair = 0; pair + 1 < count; ++pair) {
            const double step = amounts[pair + 1] - amounts[pair];
            const double both = amounts[pair + 1] + amounts[pair];
            differences[pair] += both > 0 ? step * step / both : 0;
            sums[pair] += both;
        }
    }
    std::vector<double> relative;
    for (std::size_t pair = 0; pair + 1 < count; ++pair) {
        if (sums[pair] > 0) {
            relative.push_back(differences[pair] / sums[pair]);
        }
    }
    std::sort(relative.begin(), relative.end());
    return relative.empty() ? 0 : relative[relative.size() * 4 / 5];
}

/// How much of a pattern remains when all slices are laid over each other. It peaks where they match the iterations.
double rhythm(const std::vector<std::vector<double>>& totals, std::size_t count) {
    constexpr std::size_t beats = 8;
    double pattern = 0;
    for (const auto& series : totals) {
        const std::vector<double> amounts = slices_from_totals(series, count * beats);
        std::array<double, beats> overlaid{};
        for (std::size_t at = 0; at < amounts.size(); ++at) {
            overlaid[at % beats] += amounts[at];
        }
        for (const double amount : overlaid) {
            pattern += amount > 0 ? amount * amount / series.back() : 0;
        }
    }
    return pattern;
}

} // namespace

std::vector<double> resliced(const std::vector<double>& amounts, std::size_t count) {
    return slices_from_totals(running_totals(amounts), count);
}

std::size_t choose_slice_count(const std::vector<std::vector<double>>& series) {
    constexpr std::size_t fewest_slices = 16;
    constexpr double smooth = 1e-3;
    std::vector<std::vector<double>> totals(series.size());
    std::transform(series.begin(), series.end(), totals.begin(), running_totals);

    std::size_t about = most_slices;
    double rough = roughness(totals, about);
    for (std::size_t count = most_slices - 1; count >= fewest_slices && rough > smooth; --count) {
        // Mere noise shrinks in step with the count, and is no reason for longer slices.
        const double as_noise = rough * static_cast<double>(count) / static_cast<double>(about);
        if (const double found = roughness(totals, count); found < as_noise / 4) {
            about = count;
            rough = found;
        }
    }
    if (about == most_slices) {
        return about;
    }

    // Slices that are a little shorter than an iteration beat against it, too slowly to look rough.
    std::pair best(0.0, about);
    for (std::size_t count = std::min(about + 1, most_slices); count >= about * 4 / 5; --count) {
        best = std::max(best, {rhythm(totals, count), count});
    }
    return best.second;
}

} // namespace froom::analysis::phases
