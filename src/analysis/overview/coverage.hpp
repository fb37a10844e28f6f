#pragma once

#include "analysis/overview/axis.hpp"
#include "analysis/overview/meet.hpp"

#include <numeric>

namespace froom::analysis::overview {

/// Sums stretches of the axis by column. A stretch costs the same however many columns it covers.
class Coverage {
public:
    Coverage() = default;
    explicit Coverage(Columns columns) : columns_(columns) {}

    /// An amount of time in the column of `position`.
    void add_at(Position position, std::uint64_t amount) {
        changes_.resize(columns_.count() + 2);
        changes_[columns_.of(position)] += amount;
        changes_[columns_.of(position) + 1] -= amount;
    }
    void add(Position from, Position to) {
        changes_.resize(columns_.count() + 2);
        step(from, 1);
        step(to, 0 - std::uint64_t{1});
    }
    void merge(const Coverage& other) { add_each(changes_, other.changes_); }

    [[nodiscard]] std::vector<std::uint64_t> amounts() const {
        std::vector<std::uint64_t> found = changes_;
        found.resize(columns_.count());
        std::partial_sum(found.begin(), found.end(), found.begin());
        return found;
    }

    FROOM_FIELDS(columns_, changes_)

private:
    /// Sums wrap around, so `sign` may stand for -1.
    void step(Position position, std::uint64_t sign) {
        const std::size_t column = columns_.of(position);
        const Position before = position - columns_.start(column);
        changes_[column] += sign * (columns_.width() - before);
        changes_[column + 1] += sign * before;
    }

    Columns columns_;
    std::vector<std::uint64_t> changes_; // from each column to the next
};

} // namespace froom::analysis::overview
