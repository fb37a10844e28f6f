#pragma once

#include "analysis/overview/layout.hpp"
#include "analysis/overview/routines.hpp"
#include "parallel/world.hpp"

namespace froom::analysis::overview {

/// The shares in a cell count in twentieths.
inline constexpr std::uint8_t whole_share = 20;

/// One column of one row.
struct Cell {
    /// The dominant region, or `no_call` if there is none at all.
    Routine routine = no_call;
    std::uint8_t share = 0;
    /// In MPI or idle.
    std::uint8_t waiting = 0;
};

/// The time in each column, for each State.
using Load = std::array<std::vector<std::uint64_t>, state_count>;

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
    /// The steps of the bands and strips, from which phases are made.
    Columns slices;
    /// By row. A row in which nothing ran is missing.
    std::map<std::uint32_t, std::vector<Cell>> cells;
    /// By panel, in the columns of the timeline.
    std::vector<Load> panels;
    /// By band of neighbouring rows, in slices.
    std::vector<Load> bands;
    /// By routine.
    std::vector<Strip> strips;
    FROOM_FIELDS(slices, cells, panels, bands, strips)

    void merge(Picture&& other);
};

/// Sums what one location after another does into the Picture.
///
/// Each location votes, column by column, for its own dominant region with the time spent in it. A folded row shows
/// the winner. So a row holds one count for each column and winner, however many regions and events there are.
class Timeline {
public:
    /// All three must outlive this.
    Timeline(const Rows& rows, const Lanes& lanes, const Routines& routines);

    /// Begins a location, which exists from `birth` to `death`.
    void begin(std::uint32_t row, Position birth, Position death);
    /// The stretches come in order. Between them, the location is in no call.
    void ran(Routine routine, Position from, Position to) {
        if (from != at_ || !has_run_) {
            has_run_ = true;
            spend(no_call, from);
        }
        spend(routine, to);
    }
    /// A location in which nothing ran does not count as idle.
    void end();

    /// Collective, once: the picture, on the root.
    Picture finish(parallel::World& world);

private:
    /// From `column` on, the routine has `change` more votes. Sums wrap around, so a change may be negative.
    struct Vote {
        std::uint32_t column = 0;
        Routine routine = no_call;
        std::uint64_t change = 0;
    };
    /// A row whose locations have not all been seen. Its load holds changes from column to column too.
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
        if (until >= column_end_) {
            cross_columns(routine, until);
        }
        if (until > at_) {
            add_to_tally(routine, until - at_);
            at_ = until;
        }
    }
    /// Whether a routine is new to the column cannot be predicted, so this takes no branch on it.
    void add_to_tally(Routine routine, std::uint64_t amount) {
        const std::uint64_t before = tally_[routine];
        tallied_[tallied_count_] = routine;
        tallied_count_ += before == 0 ? 1 : 0;
        tally_[routine] = before + amount;
    }
    void cross_columns(Routine routine, Position until);
    void close_column();
    void add_load(std::size_t first, std::size_t end, Routine routine, std::uint64_t amount);
    void complete(std::uint32_t row, Draft draft);

    const Rows& rows_;
    const Lanes& lanes_;
    const Routines& routines_;
    Columns columns_;
    Picture picture_;
    std::map<std::uint32_t, Draft> drafts_;

    std::uint32_t row_ = 0;
    Draft* draft_ = nullptr;
    Position at_ = 0;
    Position column_end_ = 0;
    Position death_ = 0;
    bool has_run_ = false;
    std::vector<std::uint64_t> tally_; // the current column's time, by routine
    std::vector<Routine> tallied_;     // has room for all routines and one more
    std::size_t tallied_count_ = 0;
};

} // namespace froom::analysis::overview
