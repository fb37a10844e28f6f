#include "analysis/phases/space_time.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace froom::analysis::phases {
namespace {

/// The sum of v log(v / the sum of all v).
double negative_entropy(const double* amounts, std::size_t count) {
    double all = 0;
    double sum = 0;
    for (std::size_t at = 0; at < count; ++at) {
        if (amounts[at] > 0) {
            all += amounts[at];
            sum += amounts[at] * std::log2(amounts[at]);
        }
    }
    return all > 0 ? sum - all * std::log2(all) : 0;
}

} // namespace

SpaceTime::SpaceTime(std::vector<std::uint32_t> parents, std::size_t slices, std::size_t states,
                     const std::vector<std::vector<double>>& amounts)
    : parents_(std::move(parents)), children_(parents_.size()), slices_(slices), states_(states),
      sums_(parents_.size(), std::vector<double>((slices + 1) * (states + 1))), losses_(parents_.size()) {
    double total = 0;
    for (const auto& own : amounts) {
        total = std::accumulate(own.begin(), own.end(), total);
    }
    for (auto node = static_cast<std::uint32_t>(parents_.size()); node-- != 0;) {
        std::vector<double>& sums = sums_[node];
        for (std::size_t slice = 0; slice < slices && !amounts[node].empty() && total > 0; ++slice) {
            double* const next = &sums[(slice + 1) * (states + 1)];
            std::transform(&amounts[node][slice * states], amounts[node].data() + (slice + 1) * states, next,
                           [&](double amount) { return amount / total; });
            cells_ += std::accumulate(next, next + states, 0.0) > 0 ? 1U : 0U;
            next[states] = negative_entropy(next, states);
            std::transform(next, next + states + 1, next - (states + 1), next, std::plus());
        }
        find_losses(node);
        if (node != 0) {
            std::vector<double>& above = sums_[parents_[node]];
            std::transform(above.begin(), above.end(), sums.begin(), above.begin(), std::plus());
            children_[parents_[node]].insert(children_[parents_[node]].begin(), node);
        }
    }
}

void SpaceTime::find_losses(std::uint32_t node) {
    losses_[node].resize(slices_ * (slices_ + 1));
    std::vector<double> within(states_ + 1);
    const double* const sums = sums_[node].data();
    double* const difference = within.data();
    for (std::size_t first = 0; first < slices_; ++first) {
        for (std::size_t end = first + 1; end <= slices_; ++end) {
            for (std::size_t state = 0; state <= states_; ++state) {
                difference[state] = sums[end * (states_ + 1) + state] - sums[first * (states_ + 1) + state];
            }
            losses_[node][first * (slices_ + 1) + end] =
                std::max(difference[states_] - negative_entropy(difference, states_), 0.0);
        }
    }
}

std::vector<double> SpaceTime::amounts(const Area& area) const {
    const std::vector<double>& sums = sums_[area.node];
    std::vector<double> found;
    for (std::size_t state = 0; state < states_; ++state) {
        found.push_back(
            std::max(sums[area.end * (states_ + 1) + state] - sums[area.first * (states_ + 1) + state], 0.0));
    }
    return found;
}

void SpaceTime::cut_time(const Table& uncut, std::size_t first, double* least) const {
    const std::size_t slices = slices_;
    std::copy_n(&uncut[first * (slices + 1)], slices + 1, least);
    for (std::size_t cut = first + 1; cut < slices; ++cut) {
        const double before = least[cut];
        const double* const after = &uncut[cut * (slices + 1)];
        for (std::size_t end = cut + 1; end <= slices; ++end) {
            least[end] = before + after[end] < least[end] ? before + after[end] : least[end];
        }
    }
}

void SpaceTime::trace_back(const std::vector<Table>& uncut, double price, const Area& area,
                           std::vector<Area>& found) const {
    if (uncut[area.node].empty()) {
        found.push_back(area);
        return;
    }
    const auto cost = [&](std::size_t first, std::size_t end) { return uncut[area.node][first * (slices_ + 1) + end]; };
    std::vector<double> least(slices_ + 1);
    cut_time(uncut[area.node], area.first, least.data());
    least[area.first] = 0;
    for (std::size_t end = area.end; end != area.first;) {
        std::size_t first = area.first;
        for (std::size_t cut = first + 1; cut < end; ++cut) {
            first = least[cut] + cost(cut, end) < least[first] + cost(first, end) ? cut : first;
        }
        if (cost(first, end) < loss({area.node, first, end}) + price) {
            for (const std::uint32_t child : children_[area.node]) {
                trace_back(uncut, price, {child, first, end}, found);
            }
        } else {
            found.push_back({area.node, first, end});
        }
        end = first;
    }
}

std::vector<SpaceTime::Area> SpaceTime::best(double price) const {
    // A part loses no more than the whole. So a node that loses less than the price is never cut, and needs no table.
    std::vector<Table> uncut(parents_.size());
    std::vector<Table> of_children(parents_.size());
    Table least(slices_ * (slices_ + 1));
    for (auto node = static_cast<std::uint32_t>(parents_.size()); node-- != 0;) {
        if (node != 0 && loss({parents_[node], 0, slices_}) <= price) {
            continue;
        }
        std::transform(losses_[node].begin(), losses_[node].end(), least.begin(),
                       [&](double own) { return own + price; });
        if (loss({node, 0, slices_}) > price) {
            const Table below = std::move(of_children[node]);
            uncut[node] = least;
            std::transform(below.begin(), below.end(), least.begin(), uncut[node].begin(),
                           [](double apart, double whole) { return std::min(apart, whole); });
            for (std::size_t first = 0; first < slices_; ++first) {
                cut_time(uncut[node], first, &least[first * (slices_ + 1)]);
            }
        }
        if (node != 0) {
            Table& sum = of_children[parents_[node]];
            sum.resize(least.size());
            std::transform(sum.begin(), sum.end(), least.begin(), sum.begin(), std::plus());
        }
    }
    std::vector<Area> found;
    trace_back(uncut, price, {0, 0, slices_}, found);
    return found;
}

std::vector<SpaceTime::Level> SpaceTime::levels(std::size_t most) const {
    // A rectangle must explain this many bits of one cell's time. Anything less is rounding.
    constexpr double least_bits = 1e-3;
    const double whole = loss({0, 0, slices_});
    std::vector<Level> found{{{{0, 0, slices_}}, 1}};
    double price = whole;
    while ((price /= 2) * static_cast<double>(cells_) > least_bits) {
        Level level{best(price), 0};
        if (level.areas.size() > most) {
            break;
        }
        for (const Area& area : level.areas) {
            level.loss += loss(area) / whole;
        }
        if (level.areas.size() > found.back().areas.size()) {
            found.push_back(std::move(level));
        }
    }
    return found;
}

std::size_t SpaceTime::suggest(const std::vector<Level>& levels) const {
    // Schwarz's criterion, with the loss as the residual. A rectangle has two parameters: its end and its level.
    constexpr std::size_t most_at_a_glance = 150;
    constexpr double negligible_bits = 1e-4;
    const auto cells = static_cast<double>(cells_);
    const auto cost = [&](const Level& level) {
        const double residual = (level.loss + 0.01) * loss({0, 0, slices_}) + negligible_bits;
        return level.areas.size() > most_at_a_glance
                   ? HUGE_VAL
                   : cells * std::log(residual) + 2 * static_cast<double>(level.areas.size()) * std::log(cells);
    };
    const auto cheaper = [&](const Level& a, const Level& b) { return cost(a) < cost(b); };
    return static_cast<std::size_t>(std::min_element(levels.begin(), levels.end(), cheaper) - levels.begin());
}

} // namespace froom::analysis::phases
