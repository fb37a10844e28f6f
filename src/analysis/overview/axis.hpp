#pragma once

#include "model/time.hpp"

namespace froom::analysis::overview {

/// A point on the page's time axis. The axis is 2^40 long whatever the trace, so that columns are found by a shift,
/// and the times of 16 million locations add up in 64 bits.
using Position = std::uint64_t;
inline constexpr unsigned position_bits = 40;
inline constexpr Position axis_end = Position{1} << position_bits;

/// The axis cut into 2^`bits` equal columns.
struct Columns {
    unsigned bits = 0;

    [[nodiscard]] constexpr std::size_t count() const { return std::size_t{1} << bits; }
    [[nodiscard]] constexpr Position width() const { return axis_end >> bits; }
    [[nodiscard]] constexpr Position start(std::size_t column) const { return column * width(); }
    /// The end of the axis lies in column `count()`.
    [[nodiscard]] constexpr std::size_t of(Position position) const { return position >> (position_bits - bits); }
};

class Axis {
public:
    Axis(const Span& span, std::uint64_t rate)
        : first_(span.empty() ? 0 : span.first), length_(std::max<Ticks>(span.length(), 1)),
          rate_(static_cast<double>(rate)), whole_(axis_end / length_),
          fraction_(static_cast<std::uint64_t>(((UnsignedWide{axis_end % length_} << 64U) + length_ - 1) / length_)) {}

    /// The fraction is rounded up, so that the last event lies on the end of the axis and not just before it.
    Position operator()(Ticks time) const {
        const Ticks distance = std::min(time - std::min(time, first_), length_);
        return distance * whole_ + static_cast<Position>((UnsignedWide{distance} * fraction_) >> 64U);
    }

    [[nodiscard]] double seconds(UnsignedWide duration) const { return static_cast<double>(duration) / rate_; }
    [[nodiscard]] double seconds_at(Ticks time) const { return seconds(time - first_); }
    [[nodiscard]] double length_in_seconds() const { return seconds(length_); }

private:
    Ticks first_;
    Ticks length_;
    double rate_;
    std::uint64_t whole_; // positions for each tick, in fixed point
    std::uint64_t fraction_;
};

} // namespace froom::analysis::overview
