#pragma once

// How one clock stands to another.

#include "analysis/clocks/correction.hpp"

namespace froom::analysis::clocks {

/// What two events tell of the ticks that must be added to the second clock, to get the first.
struct Reading {
    enum class Kind : std::uint8_t { at_least, at_most, about };

    ClockIndex first = 0;
    ClockIndex second = 0;
    /// On the second clock.
    Ticks time = 0;
    std::int64_t difference = 0;
    /// For `about`, where two ranks leave a collective: the shorter of their stays in it.
    Ticks stay = 0;
    Kind kind = Kind::about;
    friend auto operator<=>(const Reading&, const Reading&) = default;
};

struct PairFit {
    enum class Basis : std::uint8_t { both_sides, violated_side, satisfied_side };

    /// With `doubt`, it sorts the most trustworthy fit first.
    Basis basis = Basis::both_sides;
    double doubt = 0;
    ClockIndex first = 0;
    ClockIndex second = 0;
    /// Takes the second clock to the first.
    Line line;

    friend bool operator<(const PairFit& a, const PairFit& b) {
        return std::tie(a.basis, a.doubt, a.first, a.second) < std::tie(b.basis, b.doubt, b.first, b.second);
    }
};

/// The least time that a repaired message takes: a nanosecond, so that no viewer can put its ends in the wrong order.
inline Ticks least_latency(std::uint64_t rate) {
    return (rate - 1) / nanoseconds_per_second + 1;
}

/// Takes the simplest line that the readings of one pair allow: none, an offset, or an offset and a drift. It lies in
/// the middle of the bounds or, where these are wide, makes the two leave their collectives together.
class PairFitter {
public:
    /// `rate` is the timer's.
    PairFitter(const Reading& earliest, std::uint64_t rate) : earliest_(earliest), rate_(rate) {}

    /// In order, beginning with the earliest. Memory is bounded.
    void add(const Reading& reading);
    [[nodiscard]] PairFit fit() const;

private:
    /// A time and a difference, both from those of the earliest reading.
    struct Point {
        double x;
        double y;
    };
    struct Spread {
        double median;
        double interquartile;
    };

    static void extend_hull(std::vector<Point>& hull, Point point, double side);
    static Spread spread_of(std::span<const Point> points, double drift);
    /// The least and the greatest offset that go with a drift.
    [[nodiscard]] double lowest(double drift) const;
    [[nodiscard]] double highest(double drift) const;
    [[nodiscard]] double room(double drift) const { return highest(drift) - lowest(drift); }
    [[nodiscard]] double drift_by_leaves() const;
    [[nodiscard]] double drift_by_bounds() const;
    [[nodiscard]] PairFit result(PairFit::Basis basis, double doubt, double offset, double drift) const;

    Reading earliest_;
    std::uint64_t rate_;
    double length_ = 0;
    /// The convex hulls of the bounds, which are all that a line can touch.
    std::vector<Point> floor_;
    std::vector<Point> ceiling_;
    /// One of every `stride_`.
    std::vector<Point> leaves_;
    std::uint64_t stride_ = 1;
    std::uint64_t leaves_seen_ = 0;
    Ticks shortest_stay_ = undefined64;
};

} // namespace froom::analysis::clocks
