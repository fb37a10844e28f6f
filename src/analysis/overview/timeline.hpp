#pragma once

#include "analysis/overview/coverage.hpp"
#include "analysis/overview/frame.hpp"
#include "analysis/tally.hpp"

namespace froom::analysis::overview {

/// The shares in a cell count in twentieths.
inline constexpr std::uint8_t whole_share = 20;

/// One column of one row.
struct Cell {
    /// The routine with the most time, of the activity with the most time.
    Routine routine = absent;
    std::uint8_t share = 0;
    /// Of all but work.
    std::uint8_t waiting = 0;
};

/// Joins neighbouring cells by the same rule, as far as their own routines tell.
Cell joined(std::span<const Cell> cells, const Routines& routines);

/// The time in each column, for each Activity.
using Load = std::array<std::vector<std::uint64_t>, activity_count>;

/// The time of one routine, in the slices from its first to its last.
struct Strip {
    std::size_t first = 0;
    std::vector<std::uint64_t> amounts;
    FROOM_FIELDS(first, amounts)

    void add(std::size_t slice, std::uint64_t amount) {
        if (slice - first >= amounts.size()) {
            reach(slice);
        }
        amounts[slice - first] += amount;
    }

private:
    void reach(std::size_t slice);
};

/// How the time of all locations was spent. Everything is a sum of integers, so the ranks may add it in any order.
struct Picture {
    static constexpr Columns row_slices{6};
    using Activities = std::array<Coverage, counted_activities>;

    /// The steps of the bands and strips, from which phases are made.
    Columns slices;
    /// By row, in the grid of its section. A row in which nothing ran is missing.
    std::map<std::uint32_t, std::vector<Cell>> cells;
    /// By row, in `row_slices`, without annotations.
    std::map<std::uint32_t, Load> rows;
    /// By panel and by host, without the devices.
    std::vector<Activities> panels;
    std::vector<Activities> hosts;
    /// By band of neighbouring rows, in slices.
    std::vector<Load> bands;
    /// By routine. A device's streams are many and mostly empty, so their idle time is in none.
    std::vector<Strip> strips;
    FROOM_FIELDS(slices, cells, rows, panels, hosts, bands, strips)

    void merge(Picture&& other);
};

/// Sums what one location after another does into the Picture.
///
/// Each location votes, column by column, for its own cell's routine with the time spent in it. A folded row shows
/// the winner. So a row holds one count for each column and winner, however many regions and events there are.
class Timeline {
public:
    /// The frame must outlive this.
    explicit Timeline(const Frame& frame);

    /// Begins a location that has a row.
    void begin(const Spot& spot);
    /// The stretches come in order. Between them, the location is absent.
    void ran(Routine routine, Position from, Position to) {
        if (from != at_) {
            spend(absent, from);
        }
        spend(routine, to);
        limit_ = at_ == to ? std::min(column_end_, grid_end_) : 0;
    }
    /// The same from the end of the last stretch, unless that would end a column.
    bool ran_on(Routine routine, Position to) {
        if (to >= limit_) {
            return false;
        }
        tally_.add(routine, to - at_);
        at_ = to;
        return true;
    }
    void end();

    /// Collective, once: the picture, on the root.
    Picture finish(parallel::World& world);

private:
    /// From `column` on, the routine has `change` more votes. Sums wrap around, so a change may be negative.
    struct Vote {
        std::uint32_t column = 0;
        Routine routine = absent;
        std::uint64_t change = 0;
    };
    /// A row whose locations have not all been seen. Its load holds changes from column to column too. Columns count
    /// from the first of its grid.
    struct Draft {
        std::vector<Vote> votes;
        Load load;
        std::uint64_t locations = 0;
        std::size_t votes_when_compacted = 0;
        FROOM_FIELDS(votes, load)

        void vote(std::size_t first, std::size_t end, Routine routine, std::uint64_t amount);
        void compact();
        void merge(const Draft& other);
    };

    void spend(Routine routine, Position until) {
        until = std::min(until, grid_end_);
        if (until >= column_end_) {
            cross_columns(routine, until);
        }
        if (until > at_) {
            tally_.add(routine, until - at_);
            at_ = until;
        }
    }
    void cross_columns(Routine routine, Position until);
    void fill_columns(Routine routine, Position from, Position to);
    void close_column();
    [[nodiscard]] bool has_strip(Routine routine) const;
    void complete(std::uint32_t row, Draft draft);
    void add_to_slices(std::uint32_t row, const Load& load);

    const Frame& frame_;
    Picture picture_;
    std::map<std::uint32_t, Draft> drafts_;

    Spot spot_;
    Grid grid_;
    Draft* draft_ = nullptr;
    std::vector<Picture::Activities*> sums_; // those that the location counts in
    Position at_ = 0;
    Position column_end_ = 0;
    Position grid_end_ = 0;
    Position limit_ = 0;                        // of `ran_on`
    Tally tally_;                               // the current column's time, by routine
    std::vector<std::uint64_t> standing_votes_; // by routine, while a row is completed
};

} // namespace froom::analysis::overview
