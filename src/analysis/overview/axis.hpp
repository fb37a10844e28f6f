#pragma once

#include "model/time.hpp"

#include <vector>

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
    /// The same with the end of the axis in the last column.
    [[nodiscard]] constexpr std::size_t within(Position position) const { return std::min(of(position), count() - 1); }
};

/// Maps time to positions, evenly within each of its pieces. Long gaps between runs are folded, and the stretches
/// between the folds are widened if they would be too narrow to see.
class Axis {
public:
    struct Piece {
        Ticks first = 0;
        Ticks length = 1;
        Position start = 0;
        Position width = axis_end;
        bool is_fold = false;
        std::uint64_t whole = 0; // positions for each tick, in fixed point
        std::uint64_t fraction = 0;

        [[nodiscard]] bool holds(Ticks time) const { return time - first <= length; }
        /// Of a time that it holds.
        [[nodiscard]] Position at(Ticks time) const {
            const Ticks distance = time - first;
            return start + distance * whole + static_cast<Position>((UnsignedWide{distance} * fraction) >> 64U);
        }
    };

    /// `runs` lie within `span`, in any order.
    Axis(const Span& span, std::vector<Span> runs, std::uint64_t rate);

    /// Times beyond the axis lie on its ends.
    Position operator()(Ticks time) const;
    /// The same, and quicker if the time is in the piece `near`, which becomes the time's.
    Position operator()(Ticks time, Piece& near) const {
        if (near.holds(time)) [[likely]] {
            return near.at(time);
        }
        near = piece_at(time);
        return (*this)(time);
    }

    [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
    [[nodiscard]] double seconds(UnsignedWide duration) const { return static_cast<double>(duration) / rate_; }
    /// Counted from the first event.
    [[nodiscard]] double seconds_at(Ticks time) const { return seconds(time - std::min(time, pieces_.front().first)); }
    /// From 0 to 1.
    [[nodiscard]] double share_at(Ticks time) const { return static_cast<double>((*this)(time)) / axis_end; }

private:
    [[nodiscard]] const Piece& piece_at(Ticks time) const;

    std::vector<Piece> pieces_;
    double rate_;
};

} // namespace froom::analysis::overview
