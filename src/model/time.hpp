#pragma once

#include "model/ref.hpp"
#include "model/serial.hpp"

#include <algorithm>
#include <optional>

namespace froom {

/// A point on a timer, or a distance between two.
using Ticks = std::uint64_t;
/// A signed duration, or a wall-clock time counted from 1970.
using Nanoseconds = std::int64_t;
/// Holds any product of ticks and a timer rate.
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

inline constexpr std::uint64_t nanoseconds_per_second = 1'000'000'000;

/// `amount * to / from`, rounded down.
constexpr Wide rescale(Wide amount, std::uint64_t from, std::uint64_t to) {
    const Wide product = amount * to;
    return product / from - (product % from < 0 ? 1 : 0);
}

/// From the first to the last of some times. It starts empty.
struct Span {
    Ticks first = undefined64;
    Ticks last = 0;

    [[nodiscard]] constexpr bool empty() const { return first > last; }
    [[nodiscard]] constexpr Ticks length() const { return empty() ? 0 : last - first; }
    constexpr void include(Ticks time) { include({time, time}); }
    constexpr void include(const Span& other) {
        first = std::min(first, other.first);
        last = std::max(last, other.last);
    }
};

/// OTF2's ClockProperties.
struct Clock {
    std::uint64_t rate = nanoseconds_per_second;
    Ticks offset = 0;
    Ticks length = 0;
    /// The wall-clock time of `offset`.
    std::optional<Nanoseconds> realtime;
    FROOM_FIELDS(rate, offset, length, realtime)

    /// `realtime`, or else what the ticks say if they plainly count from 1970.
    [[nodiscard]] std::optional<Nanoseconds> wall_clock() const;
    /// The same clock, with its offset and length set to `span`.
    [[nodiscard]] Clock covering(const Span& span) const;
};

/// Moves ticks to another timer: `origin` becomes `target`, and distances are scaled exactly, rounding down.
class TimeMap {
public:
    TimeMap() = default;
    TimeMap(Ticks origin, Ticks target, std::uint64_t from_rate, std::uint64_t to_rate);

    /// Times that would leave the range of a timestamp stop at its ends.
    Ticks operator()(Ticks time) const { return in_reach(time) ? within_reach(time) : clamped(time); }
    Span operator()(const Span& span) const {
        return span.empty() ? span : Span{(*this)(span.first), (*this)(span.last)};
    }

    /// Whether `within_reach` may be used, as it may for all times from the origin until the timer overflows.
    [[nodiscard]] bool in_reach(Ticks time) const { return time - origin_ <= reach_; }
    [[nodiscard]] Ticks within_reach(Ticks time) const {
        return target_ + (scales() ? scale(time - origin_) : time - origin_);
    }
    /// How far a time that is in reach may grow, and stay so.
    [[nodiscard]] Ticks room_after(Ticks time) const { return reach_ - (time - origin_); }

    /// Of `time + fraction`.
    [[nodiscard]] Wide unclamped(Ticks time, double fraction = 0) const;
    [[nodiscard]] bool scales() const { return from_ != to_; }

private:
    /// The fixed-point product is at most one too small, and the remainder shows when it is.
    [[nodiscard]] Ticks scale(Ticks distance) const {
        const Ticks estimate = distance * whole_ + static_cast<Ticks>((UnsignedWide{distance} * fraction_) >> 64U);
        return estimate + (distance * to_ - estimate * from_ >= from_ ? 1 : 0);
    }
    [[nodiscard]] Ticks clamped(Ticks time) const;

    Ticks origin_ = 0;
    Ticks target_ = 0;
    Ticks reach_ = undefined64;
    std::uint64_t from_ = 1;
    std::uint64_t to_ = 1;
    std::uint64_t whole_ = 1;
    std::uint64_t fraction_ = 0;
};

} // namespace froom
