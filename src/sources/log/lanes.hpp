#pragma once

#include "model/definition_records.hpp"
#include "sources/log/item.hpp"
#include "sources/log/spool.hpp"

#include <limits>
#include <set>
#include <unordered_map>

namespace froom::sources::logs {

/// How far the times of a log's slices may be off through rounding, as told by their digits.
class Rounding {
public:
    void add(Nanoseconds start, Nanoseconds end) {
        while (grain_ > finest && (start % grain_ != 0 || end % grain_ != 0)) {
            grain_ /= 10;
        }
        has_all_digits_ = has_all_digits_ || start % finest != 0;
    }
    /// Microseconds since 1970 that were held in a double are good to a quarter at best.
    [[nodiscard]] Nanoseconds near(Nanoseconds time) const {
        return std::max(grain_, has_all_digits_ ? 0 : time >> (std::numeric_limits<double>::digits - 1));
    }

private:
    static constexpr Nanoseconds finest = 10;

    Nanoseconds grain_ = 1000;
    bool has_all_digits_ = false;
};

/// Turns the sorted items of one track into well nested streams. A slice goes into the open slice that encloses it most
/// tightly, and onto a free lane if there is none. Messages stay on the first lane. No time is changed, except to trim
/// an overlap that is as small as rounding.
///
/// Where times are equal, the order of the file decides what lies inside what.
class Lanes {
public:
    /// `origin` is the time that becomes tick 0. Overlaps up to `rounding` are trimmed.
    Lanes(Notes& notes, Nanoseconds origin, Nanoseconds rounding, Ref<Comm> flows);

    void add(const Item& item);
    std::vector<std::shared_ptr<Spool>> finish();

    /// How many slices without a family are not on the first lane.
    [[nodiscard]] std::uint64_t moved() const { return moved_; }
    [[nodiscard]] std::uint64_t trimmed() const { return trimmed_; }

private:
    static constexpr Nanoseconds never = std::numeric_limits<Nanoseconds>::max();

    struct Lane {
        std::shared_ptr<Spool> spool = std::make_shared<Spool>();
        std::vector<Item> open;
        std::size_t open_kernels = 0;
        [[nodiscard]] Nanoseconds next_end() const { return open.empty() ? never : open.back().end; }
    };

    void hold(const Item& item);
    void take(Item item);
    void trim_overlap(Item& slice);
    void end_moment();
    void leave_before(Nanoseconds time);
    void leave_ending_now(bool slice_begins);
    template <class Wanted>
    void place_waiting(Wanted wanted);
    void place(const Item& item);

    std::size_t lane_for(const Item& item);
    std::size_t enter(const Item& slice);
    void leave(std::size_t lane);
    void put_other(std::size_t lane, EventType type, Nanoseconds time, Note note);
    void reindex(std::size_t lane, Nanoseconds old_end);
    void put(std::size_t lane, EventType type, Nanoseconds time, std::initializer_list<std::uint64_t> fields,
             Note note);

    Notes& notes_;
    Nanoseconds origin_;
    Nanoseconds rounding_;
    Ref<Comm> flows_;
    std::vector<Lane> lanes_;
    /// Each lane, by its `next_end`.
    std::set<std::pair<Nanoseconds, std::size_t>> by_end_;
    std::unordered_map<Family, std::size_t> lane_of_family_;
    std::uint64_t moved_ = 0;
    std::uint64_t trimmed_ = 0;
    /// The last items, in order: a slice among them may yet turn out to start a little before its caller.
    std::vector<Item> held_;

    Nanoseconds now_ = std::numeric_limits<Nanoseconds>::min();
    /// The items of this moment that do not last, and how many of them are placed.
    std::vector<Item> waiting_;
    std::size_t placed_ = 0;
    /// The lanes of the open slices of no length, innermost last.
    std::vector<std::size_t> fleeting_;
};

} // namespace froom::sources::logs
