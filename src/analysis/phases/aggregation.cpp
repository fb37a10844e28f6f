#include "analysis/phases/aggregation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace froom::analysis::phases {
namespace {

/// Scores that differ by less are equal but for rounding.
constexpr double score_tolerance = 1e-11;

double x_log_x(double x) {
    return x > 0 ? x * std::log2(x) : 0;
}

/// Adds what one series gains and loses in every possible phase.
void add_series(const std::vector<double>& amounts, double total, std::vector<std::vector<Quality>>& qualities) {
    std::vector<double> terms;
    std::vector<double> log_lengths;
    for (const double amount : amounts) {
        terms.push_back(x_log_x(amount / total));
        log_lengths.push_back(std::log2(static_cast<double>(terms.size())));
    }
    for (std::size_t end = 1; end <= amounts.size(); ++end) {
        Quality* const ending_here = qualities[end].data();
        double sum = 0;
        double sum_of_terms = 0;
        double gain = 0;
        for (std::size_t first = end; first-- != 0;) {
            if (const double amount = amounts[first]; amount > 0) {
                sum += amount / total;
                sum_of_terms += terms[first];
                gain = x_log_x(sum) - sum_of_terms;
            }
            ending_here[first].gain += gain;
            ending_here[first].loss += sum * log_lengths[end - first - 1] - gain;
        }
    }
}

} // namespace

Aggregation::Aggregation(std::size_t slices, const std::vector<std::vector<double>>& series) : slices_(slices) {
    for (std::size_t end = 0; end <= slices; ++end) {
        qualities_.emplace_back(end);
    }
    double total = 0;
    for (const auto& amounts : series) {
        total = std::accumulate(amounts.begin(), amounts.end(), total);
    }
    for (const auto& amounts : series) {
        if (std::any_of(amounts.begin(), amounts.end(), [](double amount) { return amount > 0; })) {
            add_series(amounts, total, qualities_);
        }
    }

    // In bits for each unit of time. Scaling a smaller loss up to 1 would turn rounding errors into phases.
    constexpr double least_bits = 1e-7;
    const Quality whole = qualities_[slices][0];
    for (auto& ending_here : qualities_) {
        for (Quality& phase : ending_here) {
            phase.gain = whole.gain > least_bits ? phase.gain / whole.gain : 0;
            phase.loss = whole.loss > least_bits ? std::max(phase.loss, 0.0) / whole.loss : 0;
        }
    }
    constexpr double negligible_bits = 5e-4;
    negligible_loss_ = 0.03 + negligible_bits / std::max(whole.loss, least_bits);
}

Partition Aggregation::best(double p) const {
    std::vector<double> scores(slices_ + 1);
    std::vector<std::size_t> last_start(slices_ + 1);
    for (std::size_t end = 1; end <= slices_; ++end) {
        const Quality* const ending_here = qualities_[end].data();
        double highest = ending_here[0].score(p);
        for (std::size_t first = 1; first < end; ++first) {
            // A tie goes to the longer phase.
            if (const double score = scores[first] + ending_here[first].score(p); score > highest + score_tolerance) {
                highest = score;
                last_start[end] = first;
            }
        }
        scores[end] = highest;
    }

    Partition partition{.p = p};
    for (std::size_t end = slices_; end != 0; end = last_start[end]) {
        partition.ends.insert(partition.ends.begin(), end);
        partition.quality.gain += quality(last_start[end], end).gain;
        partition.quality.loss += quality(last_start[end], end).loss;
    }
    return partition;
}

/// A score is linear in p. So if any partition lies between two others, one beats both where their scores cross.
void Aggregation::find_between(const Partition& coarse, const Partition& fine, std::size_t most,
                               std::vector<Partition>& found) const {
    const double gain = coarse.quality.gain - fine.quality.gain;
    const double loss = coarse.quality.loss - fine.quality.loss;
    if (coarse.ends.size() > most || gain <= 0 || loss <= 0) {
        return;
    }
    const Partition middle = best(loss / (gain + loss));
    if (middle.quality.score(middle.p) > coarse.quality.score(middle.p) + 1000 * score_tolerance) {
        find_between(coarse, middle, most, found);
        found.push_back(middle);
        find_between(middle, fine, most, found);
    }
}

std::vector<Partition> Aggregation::levels(std::size_t most) const {
    const Partition single = best(1);
    const Partition finest = best(0);
    std::vector<Partition> found{single};
    if (finest.ends != single.ends) {
        find_between(single, finest, most, found);
        found.push_back(finest);
    }
    std::erase_if(found, [&](const Partition& level) { return level.ends.size() > most; });
    return found;
}

std::size_t Aggregation::suggest(const std::vector<Partition>& levels) const {
    // Schwarz's criterion, with the loss as the residual. A phase has two parameters: its end and its level.
    constexpr std::size_t most_at_a_glance = 40;
    const auto slices = static_cast<double>(slices_);
    const auto cost = [&](const Partition& level) {
        return level.ends.size() > most_at_a_glance ? HUGE_VAL
                                                    : slices * std::log(level.quality.loss + negligible_loss_) +
                                                          2 * static_cast<double>(level.ends.size()) * std::log(slices);
    };
    const auto cheaper = [&](const Partition& a, const Partition& b) { return cost(a) < cost(b); };
    const auto cheapest = std::min_element(levels.begin(), levels.end(), cheaper);
    // The few slices across a border are unlike both sides, but are no phases to a reader.
    const std::size_t blur = std::max<std::size_t>(slices_ / 50, 1);
    const auto has_every_border = [&](const Partition& level) {
        return std::all_of(cheapest->ends.begin(), cheapest->ends.end(), [&](std::size_t end) {
            const std::size_t nearest =
                *std::lower_bound(level.ends.begin(), level.ends.end(), end - std::min(end, blur));
            return end == slices_ || (nearest <= end + blur && nearest != slices_);
        });
    };
    return static_cast<std::size_t>(std::find_if(levels.begin(), cheapest, has_every_border) - levels.begin());
}

} // namespace froom::analysis::phases
