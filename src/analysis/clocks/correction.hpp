#pragma once

// What is added to the times of a clock: a straight line, and on top of it the delays of the logical clock.

#include "analysis/notes.hpp"

#include <cmath>

namespace froom::analysis::clocks {

/// All that reads one timer: the threads of a process, or the streams of a device. Since they move together, their
/// teams, locks and tasks keep their order.
using ClockIndex = std::uint32_t;

struct Line {
    Ticks origin = 0;
    std::int64_t offset = 0;
    double drift = 0;

    /// It never falls as `time` rises.
    [[nodiscard]] Wide operator()(Ticks time) const {
        const auto since = static_cast<double>(static_cast<std::int64_t>(time - origin));
        return Wide{time} + offset + static_cast<std::int64_t>(std::floor(drift * since + 0.5));
    }
    [[nodiscard]] bool moves() const { return offset != 0 || drift != 0; }
};

inline Ticks as_timestamp(Wide time) {
    return static_cast<Ticks>(std::clamp<Wide>(time, 0, undefined64 - 1));
}

/// An event, in the order of its clock.
struct Moment {
    Ticks time = 0;
    std::uint32_t location = 0;
    std::uint64_t position = 0;
    friend auto operator<=>(const Moment&, const Moment&) = default;
};

/// A delay that has been `delay` at `since`. Later events follow at 0.99999 of their distance, until it is used up.
/// Counting on a fixed grid gives the same in one step as in many.
inline Ticks faded(Ticks delay, Ticks since, Ticks now) {
    constexpr Ticks period = 100'000;
    return delay - std::min(delay, now / period - since / period);
}

/// From an event on, a clock is delayed by more than before.
struct Rise {
    /// The location is the clock's index, and the position the number of the rise.
    EventPlace place;
    Moment at;
    Ticks delay = 0;
    /// By how much the delay rises, and over how many ticks before the event.
    Ticks height = 0;
    Ticks ramp = 0;

    friend bool operator<(const Rise& a, const Rise& b) { return a.place < b.place; }
};

/// Follows the rises of one clock.
class Delays {
public:
    explicit Delays(const Notes<Rise>::Cursor& rises) : rises_(rises) {}

    /// The delayed time. Moments must not fall.
    Ticks operator()(const Moment& moment) {
        while (!rises_.empty() && rises_.peek().at <= moment) {
            latest_ = rises_.take();
        }
        Wide time = Wide{moment.time} + faded(latest_.delay, latest_.at.time, moment.time);
        if (const Rise& next = rises_.peek(); !rises_.empty() && next.at.time - moment.time < next.ramp) {
            time +=
                static_cast<Ticks>(UnsignedWide{next.height} * (next.ramp - (next.at.time - moment.time)) / next.ramp);
        }
        return as_timestamp(time);
    }

private:
    Notes<Rise>::Cursor rises_;
    Rise latest_;
};

} // namespace froom::analysis::clocks
