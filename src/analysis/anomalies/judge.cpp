#include "analysis/anomalies/judge.hpp"

#include "io/external_sort.hpp"

#include <array>
#include <cmath>

namespace froom::analysis::anomalies {

Judge::Judge(std::uint64_t count, const Measures& measure) : fence_(HUGE_VAL) {
    constexpr std::uint64_t fewest_to_fit = 8;
    bool has_sizes = count >= fewest_to_fit;
    for (std::uint64_t at = 0; at < count && has_sizes; ++at) {
        has_sizes = measure(at).size > 0;
    }
    // The anomalies pull at the first fit, so a second is made without them.
    for (int round = 0; round < 2 && has_sizes && fit(count, measure); ++round) {
        io::ExternalSort<double> sorted;
        for (std::uint64_t at = 0; at < count; ++at) {
            sorted.add(reduced(measure(at)));
        }
        find_quartiles(count, [&] { return *sorted.next(); });
        // Tasks that follow the law exactly still differ from it by rounding.
        fence_ = std::max(fence_, median_ * 1.01);
    }
    if (exponent_ == 0) {
        find_quartiles(count, [&, at = std::uint64_t{0}]() mutable { return measure(at++).duration; });
    }
}

/// Least squares on the logarithms, summed as Welford does.
bool Judge::fit(std::uint64_t count, const Measures& measure) {
    double used = 0;
    double mean_size = 0;
    double mean_duration = 0;
    double variation = 0;
    double covariation = 0;
    for (std::uint64_t at = 0; at < count; ++at) {
        if (const Measure task = measure(at); task.duration > 0 && !is_anomalous(task)) {
            const double size = std::log(task.size);
            const double duration = std::log(task.duration);
            const double step = size - mean_size;
            mean_size += step / ++used;
            mean_duration += (duration - mean_duration) / used;
            variation += step * (size - mean_size);
            covariation += step * (duration - mean_duration);
        }
    }
    // Sizes within a few percent of each other would give any slope.
    constexpr double least_spread = 0.05;
    constexpr double steepest = 3;
    const bool varies = variation > least_spread * least_spread * used;
    exponent_ = varies && covariation > 0 ? std::min(covariation / variation, steepest) : 0;
    return exponent_ != 0;
}

/// Between two values, a quartile is interpolated, as R and NumPy do.
void Judge::find_quartiles(std::uint64_t count, const std::function<double()>& next) {
    std::array<double, 3> quartiles{};
    double before = 0;
    for (std::uint64_t at = 0; at < count; ++at) {
        const double value = next();
        for (std::size_t which = 0; which < quartiles.size(); ++which) {
            const std::uint64_t quarters = (count - 1) * (which + 1);
            if (at == (quarters + 3) / 4) {
                quartiles.at(which) = value - (value - before) * static_cast<double>(4 * at - quarters) / 4;
            }
        }
        before = value;
    }
    median_ = quartiles[1];
    fence_ = quartiles[2] + 1.5 * (quartiles[2] - quartiles[0]);
}

double Judge::reduced(const Measure& task) const {
    return exponent_ == 0 ? task.duration : task.duration / std::pow(task.size, exponent_);
}

double Judge::expected(double size) const {
    return exponent_ == 0 ? median_ : median_ * std::pow(size, exponent_);
}

bool Judge::is_anomalous(const Measure& task) const {
    return reduced(task) > fence_;
}

} // namespace froom::analysis::anomalies
