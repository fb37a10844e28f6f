#pragma once

#include "tables/rows.hpp"

namespace froom::tables {

/// The rows of one location's operations that have begun, and wait for the event that completes them.
template <class Row>
class PendingRows {
public:
    /// A handle or a window, and the matching id.
    using Key = std::pair<std::uint64_t, std::uint64_t>;

    explicit PendingRows(Rows& rows) : rows_(rows) {}

    void begin(Key key, const Row& row) {
        if (open_.size() == most_open) {
            open_.erase(open_.begin());
            ++given_up_;
        }
        open_.emplace(key, std::pair(rows_.add(row.location.id, row), row));
    }

    /// Changes the oldest row that waits under the key, if there is one.
    template <class Change>
    bool complete(Key key, Change change) {
        const auto found = open_.lower_bound(key);
        if (found == open_.end() || found->first != key) {
            return false;
        }
        auto& [handle, row] = found->second;
        change(row);
        rows_.replace(handle, row);
        open_.erase(found);
        return true;
    }

    /// Returns how many were never completed, and makes ready for the next location.
    std::uint64_t end() { return std::exchange(open_, {}).size() + std::exchange(given_up_, 0); }

private:
    /// It matters only if a tracer records no completions.
    static constexpr std::size_t most_open = std::size_t{1} << 17U;

    Rows& rows_;
    std::multimap<Key, std::pair<std::uint64_t, Row>> open_;
    std::uint64_t given_up_ = 0;
};

} // namespace froom::tables
