#include "analysis/overview/timeline.hpp"

#include "analysis/overview/meet.hpp"

#include <numeric>

namespace froom::analysis::overview {
namespace {

constexpr std::size_t most_bands = 32;

void add_loads(std::vector<Load>& into, const std::vector<Load>& loads) {
    for (std::size_t at = 0; at < loads.size(); ++at) {
        for (std::size_t state = 0; state < state_count; ++state) {
            add_each(into[at].at(state), loads[at].at(state));
        }
    }
}

std::uint8_t twentieths(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<std::uint8_t>((part * whole_share + whole / 2) / whole);
}

} // namespace

void Strip::reach(std::size_t slice) {
    first = amounts.empty() ? slice : first;
    if (slice < first) {
        amounts.insert(amounts.begin(), first - slice, 0);
        first = slice;
    } else {
        amounts.resize(slice - first + 1);
    }
}

void Picture::merge(Picture&& other) {
    cells.merge(other.cells);
    add_loads(panels, other.panels);
    add_loads(bands, other.bands);
    for (std::size_t routine = 0; routine < strips.size(); ++routine) {
        const Strip& strip = other.strips[routine];
        for (std::size_t at = 0; at < strip.amounts.size(); ++at) {
            strips[routine].add(strip.first + at, strip.amounts[at]);
        }
    }
}

void Timeline::Draft::vote(std::size_t first, std::size_t end, Routine routine, std::uint64_t amount) {
    if (!votes.empty() && votes.back().column == first && votes.back().routine == routine) {
        votes.back().change += amount;
    } else {
        votes.push_back({static_cast<std::uint32_t>(first), routine, amount});
    }
    votes.push_back({static_cast<std::uint32_t>(end), routine, 0 - amount});
}

void Timeline::Draft::compact() {
    const auto key = [](const Vote& vote) { return std::uint64_t{vote.column} << 32U | vote.routine; };
    // The votes are a few sorted runs, on which a merge sort is quick.
    std::stable_sort(votes.begin(), votes.end(), [&](const Vote& a, const Vote& b) { return key(a) < key(b); });
    std::size_t kept = 0;
    for (const Vote& vote : votes) {
        if (kept != 0 && key(votes[kept - 1]) == key(vote)) {
            votes[kept - 1].change += vote.change;
        } else {
            votes[kept++] = vote;
        }
    }
    votes.resize(kept);
    votes_when_compacted = kept;
}

void Timeline::Draft::merge(const Draft& other) {
    votes.insert(votes.end(), other.votes.begin(), other.votes.end());
    for (std::size_t state = 0; state < state_count; ++state) {
        add_each(load.at(state), other.load.at(state));
    }
}

Timeline::Timeline(const Rows& rows, const Lanes& lanes, const Routines& routines)
    : rows_(rows), lanes_(lanes), routines_(routines), columns_(rows.columns()), tally_(routines.states.size()),
      tallied_(tally_.size() + 1) {
    // A strip may cover all slices, so many routines get fewer.
    picture_.slices = {routines.states.size() <= 4096 ? 10U : 8U};
    picture_.panels.resize(lanes.panels());
    picture_.bands.resize(std::min(rows.rows.size(), most_bands));
    picture_.strips.resize(routines.states.size());
}

void Timeline::begin(std::uint32_t row, Position birth, Position death) {
    row_ = row;
    draft_ = &drafts_[row];
    for (auto& changes : draft_->load) {
        changes.resize(columns_.count() + 1);
    }
    at_ = birth;
    column_end_ = columns_.start(columns_.of(birth) + 1);
    death_ = death;
    has_run_ = false;
}

void Timeline::add_load(std::size_t first, std::size_t end, Routine routine, std::uint64_t amount) {
    auto& changes = draft_->load[static_cast<std::size_t>(routines_.states[routine])];
    changes[first] += amount;
    changes[end] -= amount;
}

void Timeline::close_column() {
    const std::size_t column = columns_.of(column_end_) - 1;
    const std::size_t slice = picture_.slices.of(column_end_ - 1);
    Routine winner = no_call;
    std::uint64_t most = 0;
    for (const Routine routine : std::span(tallied_).first(std::exchange(tallied_count_, 0))) {
        const std::uint64_t amount = std::exchange(tally_[routine], 0);
        add_load(column, column + 1, routine, amount);
        picture_.strips[routine].add(slice, amount);
        if (routine != no_call && amount > most) {
            winner = routine;
            most = amount;
        }
    }
    if (winner != no_call) {
        draft_->vote(column, column + 1, winner, most);
    }
}

/// Goes to the start of the column in which `until` lies. The whole columns on the way cost as much as one.
void Timeline::cross_columns(Routine routine, Position until) {
    add_to_tally(routine, column_end_ - at_);
    close_column();

    const std::size_t first = columns_.of(column_end_);
    const std::size_t end = columns_.of(until);
    at_ = columns_.start(end);
    if (first != end) {
        add_load(first, end, routine, columns_.width());
        if (routine != no_call) {
            draft_->vote(first, end, routine, columns_.width());
        }
        for (Position from = column_end_; from < at_;) {
            const Position to = std::min(at_, picture_.slices.start(picture_.slices.of(from) + 1));
            picture_.strips[routine].add(picture_.slices.of(from), to - from);
            from = to;
        }
    }
    column_end_ = at_ + columns_.width();
}

void Timeline::end() {
    if (has_run_) {
        spend(no_call, death_);
        close_column();
    }
    if (++draft_->locations == rows_.rows[row_].locations) {
        complete(row_, std::move(drafts_.extract(row_).mapped()));
    } else if (draft_->votes.size() > 2 * draft_->votes_when_compacted + 2 * columns_.count()) {
        draft_->compact();
    }
}

void Timeline::complete(std::uint32_t row, Draft draft) {
    if (draft.votes.empty()) {
        return;
    }
    Load& band = picture_.bands[row * picture_.bands.size() / rows_.rows.size()];
    for (std::size_t state = 0; state < state_count; ++state) {
        auto& amounts = draft.load.at(state);
        amounts.pop_back();
        std::partial_sum(amounts.begin(), amounts.end(), amounts.begin());
        add_each(picture_.panels[lanes_.panel_of(rows_.rows[row].lane)].at(state), amounts);
        band.at(state).resize(picture_.slices.count());
        for (std::size_t column = 0; column < amounts.size(); ++column) {
            band.at(state)[picture_.slices.of(columns_.start(column))] += amounts[column];
        }
    }

    if (!std::is_sorted(draft.votes.begin(), draft.votes.end(),
                        [](const Vote& a, const Vote& b) { return a.column < b.column; })) {
        draft.compact();
    }
    std::vector<Cell>& cells = picture_.cells[row];
    cells.reserve(columns_.count());
    std::vector<Routine> standing;
    const auto& [working, in_mpi, idle] = draft.load;
    auto vote = draft.votes.begin();
    for (std::size_t column = 0; column <= columns_.count(); ++column) {
        for (; vote != draft.votes.end() && vote->column == column; ++vote) {
            if (tally_[vote->routine] == 0) {
                standing.push_back(vote->routine);
            }
            tally_[vote->routine] += vote->change;
        }
        std::erase_if(standing, [&](Routine routine) { return tally_[routine] == 0; });
        Routine winner = no_call;
        for (const Routine routine : standing) {
            winner = std::pair(tally_[routine], winner) > std::pair(tally_[winner], routine) ? routine : winner;
        }
        if (column < columns_.count()) {
            const std::uint64_t waiting = in_mpi[column] + idle[column];
            const std::uint64_t all = waiting + working[column];
            cells.push_back({winner, twentieths(tally_[winner], all), twentieths(waiting, all)});
        }
    }
}

Picture Timeline::finish(parallel::World& world) {
    for (auto& [row, draft] : meet(world, std::move(drafts_), std::identity())) {
        complete(row, std::move(draft));
    }
    return world.reduce(std::move(picture_), [](Picture& into, Picture&& next) { into.merge(std::move(next)); });
}

} // namespace froom::analysis::overview
