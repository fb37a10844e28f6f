#include "analysis/clocks/pair_fit.hpp"

#include <cmath>
#include <limits>

namespace froom::analysis::clocks {
namespace {

constexpr std::size_t most_points = 1024;
/// Twenty times what a poor quartz does. Bounds that ask for more stem from something else than drift.
constexpr double largest_drift = 2e-3;
/// Ranks with one clock leave a collective up to this many seconds apart.
constexpr double usual_stagger = 10e-6;
/// Most clocks agree, so a fit that says so is believed before one that is only somewhat more exact.
constexpr double credit_for_agreeing = 8;
constexpr int search_steps = 100;

template <class T>
void keep_every_other(std::vector<T>& items) {
    for (std::size_t at = 0; 2 * at < items.size(); ++at) {
        items[at] = items[2 * at];
    }
    items.resize((items.size() + 1) / 2);
}

} // namespace

void PairFitter::add(const Reading& reading) {
    const Point point{static_cast<double>(reading.time - earliest_.time),
                      static_cast<double>(Wide{reading.difference} - earliest_.difference)};
    length_ = point.x;
    if (reading.kind != Reading::Kind::about) {
        const bool is_floor = reading.kind == Reading::Kind::at_least;
        return extend_hull(is_floor ? floor_ : ceiling_, point, is_floor ? 1 : -1);
    }
    shortest_stay_ = std::min(shortest_stay_, reading.stay);
    if (leaves_seen_++ % stride_ == 0) {
        leaves_.push_back(point);
    }
    if (leaves_.size() > most_points) {
        keep_every_other(leaves_);
        stride_ *= 2;
    }
}

void PairFitter::extend_hull(std::vector<Point>& hull, Point point, double side) {
    for (; hull.size() >= 2; hull.pop_back()) {
        const Point a = hull[hull.size() - 2];
        const Point b = hull.back();
        if (side * ((b.y - a.y) * (point.x - a.x) - (point.y - a.y) * (b.x - a.x)) > 0) {
            break;
        }
    }
    hull.push_back(point);
    if (hull.size() > most_points) {
        keep_every_other(hull);
    }
}

PairFitter::Spread PairFitter::spread_of(std::span<const Point> points, double drift) {
    std::vector<double> offsets;
    offsets.reserve(points.size());
    for (const Point& point : points) {
        offsets.push_back(point.y - drift * point.x);
    }
    std::sort(offsets.begin(), offsets.end());
    const std::size_t last = offsets.size() - 1;
    return {(offsets[last / 2] + offsets[last - last / 2]) / 2, offsets[last - last / 4] - offsets[last / 4]};
}

double PairFitter::lowest(double drift) const {
    double offset = -std::numeric_limits<double>::infinity();
    for (const Point& point : floor_) {
        offset = std::max(offset, point.y - drift * point.x);
    }
    return offset;
}

double PairFitter::highest(double drift) const {
    double offset = std::numeric_limits<double>::infinity();
    for (const Point& point : ceiling_) {
        offset = std::min(offset, point.y - drift * point.x);
    }
    return offset;
}

/// Tukey's resistant line, if its slope stands out from the scatter and fits the bounds; else 0.
double PairFitter::drift_by_leaves() const {
    const std::size_t third = leaves_.size() / 3;
    if (third < 3) {
        return 0;
    }
    const auto early = std::span(leaves_).first(third);
    const auto late = std::span(leaves_).last(third);
    const double distance = late[third / 2].x - early[third / 2].x;
    double drift = 0;
    for (int step = 0; step < 4 && distance > 0; ++step) {
        drift += (spread_of(late, drift).median - spread_of(early, drift).median) / distance;
    }
    const bool stands_out = std::abs(drift) * distance > 2 * spread_of(leaves_, drift).interquartile + 1 &&
                            std::abs(drift) * distance > usual_stagger * static_cast<double>(rate_);
    return stands_out && std::abs(drift) <= largest_drift && room(drift) >= 0 ? drift : 0;
}

/// For bounds that no offset satisfies: the drift that leaves most room, if it explains most of that; else 0.
double PairFitter::drift_by_bounds() const {
    double low = -largest_drift;
    double high = largest_drift;
    for (int step = 0; step < search_steps; ++step) { // the room is concave
        const double third = (high - low) / 3;
        room(low + third) < room(high - third) ? low += third : high -= third;
    }
    if (std::abs(low) < 0.999 * largest_drift) {
        return room(low) >= room(0) / 4 ? low : 0;
    }
    // The bounds of one side all precede the other's, and more drift always gives more room: take the least that does.
    double too_little = 0;
    for (int step = 0; step < search_steps; ++step) {
        const double middle = (too_little + low) / 2;
        (room(middle) >= 2 ? low : too_little) = middle;
    }
    return room(low) >= 0 ? low : 0;
}

PairFit PairFitter::result(PairFit::Basis basis, double doubt, double offset, double drift) const {
    const double middle = std::floor(length_ / 2);
    const Wide ticks = Wide{earliest_.difference} + static_cast<Wide>(std::round(offset + drift * middle));
    return {basis,
            doubt,
            earliest_.first,
            earliest_.second,
            {earliest_.time + static_cast<Ticks>(middle), static_cast<std::int64_t>(ticks), drift}};
}

PairFit PairFitter::fit() const {
    using Basis = PairFit::Basis;
    const double none = -static_cast<double>(earliest_.difference);
    const auto unmoved = [&](Basis basis, double doubt) {
        PairFit fit = result(basis, doubt, 0, 0);
        fit.line.offset = 0;
        return fit;
    };
    const bool is_causal = lowest(0) <= none && none <= highest(0);
    if (floor_.empty() || ceiling_.empty()) {
        const auto latency = static_cast<double>(least_latency(rate_));
        const double offset = floor_.empty() ? highest(0) - latency : lowest(0) + latency;
        return is_causal ? unmoved(Basis::satisfied_side, 0)
                         : result(Basis::violated_side, -std::abs(offset - none), offset, 0);
    }
    double drift = drift_by_leaves();
    drift = drift == 0 && room(0) < 0 ? drift_by_bounds() : drift;
    double offset = (lowest(drift) + highest(drift)) / 2;
    double doubt = std::abs(room(drift)) / 2;
    bool agrees = drift == 0 && is_causal;
    if (!leaves_.empty()) {
        const auto [median, interquartile] = spread_of(leaves_, drift);
        const double noise = 2 * interquartile / std::sqrt(static_cast<double>(leaves_.size()));
        const auto stay = static_cast<double>(shortest_stay_);
        if (std::max(noise, stay) <= doubt) {
            doubt = std::max(noise, stay);
            offset = room(drift) >= 0 ? std::clamp(median, lowest(drift), highest(drift)) : median;
            const double stagger = std::min(stay, usual_stagger * static_cast<double>(rate_));
            agrees = agrees && std::abs(median - none) <= std::max(noise, stagger);
        }
    }
    return agrees ? unmoved(Basis::both_sides, doubt / credit_for_agreeing)
                  : result(Basis::both_sides, doubt, offset, drift);
}

} // namespace froom::analysis::clocks
