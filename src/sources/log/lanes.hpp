#pragma once

#include "sources/log/item.hpp"
#include "sources/log/spool.hpp"

#include <set>
#include <unordered_map>

namespace froom::sources::logs {

/// Turns the sorted items of one track into well nested streams, and changes no time to do so. A slice goes into the
/// open slice that encloses it most tightly, and onto a free lane if there is none. Messages stay on the first lane.
///
/// Where times are equal, the order of the file decides what lies inside what.
class Lanes {
public:
    /// `origin` is the time that becomes tick 0.
    Lanes(const Notes& notes, Nanoseconds origin);

    void add(const Item& item);
    std::vector<std::shared_ptr<Spool>> finish();

    /// How many slices without a family are not on the first lane.
    [[nodiscard]] std::uint64_t moved() const { return moved_; }

private:
    static constexpr Nanoseconds never = std::numeric_limits<Nanoseconds>::max();

    struct Lane {
        std::shared_ptr<Spool> spool = std::make_shared<Spool>();
        std::vector<Item> open;
        [[nodiscard]] Nanoseconds next_end() const { return open.empty() ? never : open.back().end; }
    };

    void end_moment();
    void leave_before(Nanoseconds time);
    void leave_ending_now(bool slice_begins);
    template <class Wanted>
    void place_waiting(Wanted wanted);
    void place(const Item& item);

    std::size_t lane_for(const Item& item);
    std::size_t enter(const Item& slice);
    void leave(std::size_t lane);
    void reindex(std::size_t lane, Nanoseconds old_end);
    void put(std::size_t lane, EventType type, Nanoseconds time, std::initializer_list<std::uint64_t> fields,
             Note note);

    const Notes& notes_;
    Nanoseconds origin_;
    std::vector<Lane> lanes_;
    /// Each lane, by its `next_end`.
    std::set<std::pair<Nanoseconds, std::size_t>> by_end_;
    std::unordered_map<Family, std::size_t> lane_of_family_;
    std::uint64_t moved_ = 0;

    Nanoseconds now_ = std::numeric_limits<Nanoseconds>::min();
    /// The items of this moment that do not last, and how many of them are placed.
    std::vector<Item> waiting_;
    std::size_t placed_ = 0;
    /// The lanes of the open slices of no length, innermost last.
    std::vector<std::size_t> fleeting_;
};

} // namespace froom::sources::logs
