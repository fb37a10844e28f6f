#include "analysis/overview/timeline.hpp"

#include "analysis/overview/meet.hpp"

#include <numeric>

namespace froom::analysis::overview {
namespace {

constexpr std::size_t most_bands = 32;

using ByActivity = std::array<std::uint64_t, activity_count>;

std::uint8_t twentieths(std::uint64_t part, std::uint64_t whole) {
    return whole == 0 ? 0 : static_cast<std::uint8_t>((part * whole_share + whole / 2) / whole);
}

/// Among the candidates of the activity with the most time, the one with the highest `time_of`.
template <class TimeOf>
Routine dominant(std::span<const Routine> candidates, const ByActivity& times, const Routines& routines,
                 TimeOf time_of) {
    Routine winner = absent;
    std::pair<std::uint64_t, std::uint64_t> best;
    for (const Routine routine : candidates) {
        const std::pair score(times[place_of(routines.activities[routine])], std::uint64_t{time_of(routine)});
        if (routine != absent && (score > best || (score == best && routine < winner))) {
            winner = routine;
            best = score;
        }
    }
    return winner;
}

Picture::Activities activities_in(Columns columns) {
    Picture::Activities activities;
    activities.fill(Coverage(columns));
    return activities;
}

void add_activities(std::vector<Picture::Activities>& into, const std::vector<Picture::Activities>& others) {
    for (std::size_t at = 0; at < others.size(); ++at) {
        for (std::size_t activity = 0; activity < counted_activities; ++activity) {
            into[at].at(activity).merge(others[at].at(activity));
        }
    }
}

} // namespace

Cell joined(std::span<const Cell> cells, const Routines& routines) {
    if (cells.size() == 1) {
        return cells[0];
    }
    std::map<Routine, std::uint64_t> shares;
    std::vector<Routine> candidates;
    ByActivity times{};
    std::uint64_t waiting = 0;
    for (const Cell& cell : cells) {
        if (cell.routine != absent) {
            const Activity activity = routines.activities[cell.routine];
            times[place_of(Activity::work)] += activity == Activity::annotation ? 0U : whole_share - cell.waiting + 0U;
            times[place_of(activity)] += activity == Activity::work ? 0U : cell.waiting + 1U;
            shares[cell.routine] += cell.share;
            waiting += cell.waiting;
            candidates.push_back(cell.routine);
        }
    }
    const Routine winner = dominant(candidates, times, routines, [&](Routine routine) { return shares[routine] + 1; });
    const std::uint64_t whole = candidates.size() * whole_share;
    return {winner, twentieths(shares[winner], whole), twentieths(waiting, whole)};
}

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
    rows.merge(other.rows);
    add_activities(panels, other.panels);
    add_activities(hosts, other.hosts);
    for (std::size_t band = 0; band < bands.size(); ++band) {
        for (std::size_t activity = 0; activity < activity_count; ++activity) {
            add_each(bands[band].at(activity), other.bands[band].at(activity));
        }
    }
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
    for (std::size_t activity = 0; activity < activity_count; ++activity) {
        add_each(load.at(activity), other.load.at(activity));
    }
}

Timeline::Timeline(const Frame& frame)
    : frame_(frame), tally_(frame.routines.activities.size()), standing_votes_(frame.routines.activities.size()) {
    // A strip may cover all slices, so many routines get fewer.
    picture_.slices = {standing_votes_.size() <= 4096 ? 10U : 8U};
    const Columns columns{std::min(frame.rows.columns.bits, frame.sections.panels() == 1 ? 13U : 11U)};
    picture_.panels.assign(frame.sections.panels(), activities_in(columns));
    picture_.hosts.assign(frame.hosts.nodes.size(), activities_in(frame.hosts.slices()));
    picture_.bands.resize(std::min(frame.rows.rows.size(), most_bands));
    picture_.strips.resize(standing_votes_.size());
}

void Timeline::begin(const Spot& spot) {
    spot_ = spot;
    grid_ = frame_.grids[spot.section];
    draft_ = &drafts_[spot.row];
    for (auto& changes : draft_->load) {
        changes.resize(grid_.count + 2);
    }
    sums_.clear();
    if (!spot.on_device && spot.role != LocationRole::annotation) {
        sums_.push_back(&picture_.panels[frame_.sections.panel_of(spot.section)]);
        if (spot.host != undefined32) {
            sums_.push_back(&picture_.hosts[spot.host]);
        }
    }
    at_ = grid_.columns.start(grid_.first);
    grid_end_ = grid_.columns.start(grid_.first + grid_.count);
    column_end_ = at_ + grid_.columns.width();
}

bool Timeline::has_strip(Routine routine) const {
    const Activity activity = frame_.routines.activities[routine];
    return activity != Activity::annotation && (activity != Activity::idle || !spot_.on_device);
}

void Timeline::close_column() {
    const Position start = column_end_ - grid_.columns.width();
    const std::size_t column = grid_.columns.of(start) - grid_.first;
    const std::size_t slice = picture_.slices.of(start);
    const std::span activities = frame_.routines.activities;
    ByActivity times{};
    // For each activity, its routine with the most time.
    std::array<Routine, activity_count> leaders{};
    ByActivity leads{};
    tally_.drain([&](Tally::Entry entry) {
        const auto routine = static_cast<Routine>(entry.slot);
        if (routine == absent) {
            return;
        }
        const std::size_t activity = place_of(activities[routine]);
        times[activity] += entry.time;
        if (entry.time >= leads[activity] && (entry.time > leads[activity] || routine < leaders[activity])) {
            leads[activity] = entry.time;
            leaders[activity] = routine;
        }
        if (has_strip(routine)) {
            picture_.strips[routine].add(slice, entry.time);
        }
    });
    const auto lead_of = [&](Routine routine) { return leads[place_of(activities[routine])]; };
    if (const Routine winner = dominant(leaders, times, frame_.routines, lead_of); winner != absent) {
        draft_->vote(column, column + 1, winner, lead_of(winner));
    }
    for (std::size_t activity = 0; activity < activity_count; ++activity) {
        if (times[activity] != 0) {
            draft_->load[activity][column] += times[activity];
            draft_->load[activity][column + 1] -= times[activity];
            for (Picture::Activities* sum : sums_) {
                sum->at(activity).add_at(start, times[activity]);
            }
        }
    }
}

void Timeline::fill_columns(Routine routine, Position from, Position to) {
    const std::size_t first = grid_.columns.of(from) - grid_.first;
    const std::size_t end = grid_.columns.of(to) - grid_.first;
    const std::size_t activity = place_of(frame_.routines.activities[routine]);
    draft_->vote(first, end, routine, grid_.columns.width());
    draft_->load[activity][first] += grid_.columns.width();
    draft_->load[activity][end] -= grid_.columns.width();
    for (Picture::Activities* sum : sums_) {
        sum->at(activity).add(from, to);
    }
    while (from < to && has_strip(routine)) {
        const Position until = std::min(to, picture_.slices.start(picture_.slices.of(from) + 1));
        picture_.strips[routine].add(picture_.slices.of(from), until - from);
        from = until;
    }
}

/// Goes to the start of the column in which `until` lies. The whole columns on the way cost as much as one.
void Timeline::cross_columns(Routine routine, Position until) {
    tally_.add(routine, column_end_ - at_);
    close_column();
    at_ = grid_.columns.start(grid_.columns.of(until));
    if (column_end_ != at_ && routine != absent) {
        fill_columns(routine, column_end_, at_);
    }
    column_end_ = at_ + grid_.columns.width();
}

void Timeline::end() {
    close_column();
    if (++draft_->locations == frame_.rows.rows[spot_.row].locations) {
        complete(spot_.row, std::move(drafts_.extract(spot_.row).mapped()));
    } else if (draft_->votes.size() > 2 * draft_->votes_when_compacted + 2 * grid_.count) {
        draft_->compact();
    }
}

void Timeline::add_to_slices(std::uint32_t row, const Load& load) {
    const Grid& grid = frame_.grids[frame_.rows.rows[row].section];
    Load& band = picture_.bands[row * picture_.bands.size() / frame_.rows.rows.size()];
    Load& own = picture_.rows[row];
    for (std::size_t activity = 0; activity < counted_activities; ++activity) {
        band.at(activity).resize(picture_.slices.count());
        own.at(activity).resize(Picture::row_slices.count());
        for (std::size_t column = 0; column < grid.count; ++column) {
            const Position start = grid.columns.start(grid.first + column);
            band[activity][picture_.slices.of(start)] += load[activity][column];
            own[activity][Picture::row_slices.of(start)] += load[activity][column];
        }
    }
}

void Timeline::complete(std::uint32_t row, Draft draft) {
    if (draft.votes.empty()) {
        return;
    }
    for (auto& amounts : draft.load) {
        std::partial_sum(amounts.begin(), amounts.end(), amounts.begin());
    }
    if (!frame_.rows.rows[row].is_annotation) {
        add_to_slices(row, draft.load);
    }
    if (!std::is_sorted(draft.votes.begin(), draft.votes.end(),
                        [](const Vote& a, const Vote& b) { return a.column < b.column; })) {
        draft.compact();
    }
    const std::size_t count = frame_.grids[frame_.rows.rows[row].section].count;
    std::vector<Cell>& cells = picture_.cells[row];
    cells.reserve(count + 1);
    std::vector<Routine> standing;
    auto vote = draft.votes.begin();
    // The column after the last takes back all votes.
    for (std::size_t column = 0; column <= count; ++column) {
        for (; vote != draft.votes.end() && vote->column == column; ++vote) {
            if (standing_votes_[vote->routine] == 0) {
                standing.push_back(vote->routine);
            }
            standing_votes_[vote->routine] += vote->change;
        }
        std::erase_if(standing, [&](Routine routine) { return standing_votes_[routine] == 0; });
        ByActivity times{};
        std::uint64_t all = 0;
        for (std::size_t activity = 0; activity < activity_count; ++activity) {
            all += times[activity] = draft.load[activity][column];
        }
        const Routine winner =
            dominant(standing, times, frame_.routines, [&](Routine one) { return standing_votes_[one]; });
        const std::uint64_t waiting = all - times[place_of(Activity::work)] - times[place_of(Activity::annotation)];
        cells.push_back({winner, twentieths(standing_votes_[winner], all), twentieths(waiting, all)});
    }
    cells.pop_back();
}

Picture Timeline::finish(parallel::World& world) {
    for (auto& [row, draft] : meet(world, std::move(drafts_), std::identity())) {
        complete(row, std::move(draft));
    }
    return world.reduce(std::move(picture_), [](Picture& into, Picture&& next) { into.merge(std::move(next)); });
}

} // namespace froom::analysis::overview
