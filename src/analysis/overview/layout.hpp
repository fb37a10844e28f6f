#pragma once

// Where each input and location goes on the page. It is settled from the definitions, before any event is read.

#include "analysis/overview/axis.hpp"
#include "model/trace.hpp"

namespace froom::analysis::overview {

inline constexpr std::size_t most_rows = 1024;

/// A lane is an input or, where there are more inputs than rows, a run of inputs.
class Lanes {
public:
    explicit Lanes(std::size_t inputs)
        : inputs_(std::max<std::size_t>(inputs, 1)), run_((inputs_ + most_rows - 1) / most_rows) {}

    [[nodiscard]] std::size_t count() const { return (inputs_ + run_ - 1) / run_; }
    [[nodiscard]] std::uint32_t of(InputIndex input) const {
        return static_cast<std::uint32_t>(index_of(input) / run_);
    }
    [[nodiscard]] std::size_t first_input(std::size_t lane) const { return std::min(lane * run_, inputs_); }
    [[nodiscard]] std::size_t inputs_in(std::size_t lane) const { return first_input(lane + 1) - first_input(lane); }

    /// A few lanes each have their own panel of waiting time and of a metric. More share one.
    [[nodiscard]] std::size_t panels() const { return count() <= 6 ? count() : 1; }
    [[nodiscard]] std::uint32_t panel_of(std::uint32_t lane) const { return panels() == 1 ? 0 : lane; }

private:
    std::size_t inputs_;
    std::size_t run_;
};

inline bool has_row(const Location& location) {
    return location.type != OTF2_LOCATION_TYPE_METRIC;
}

enum class Unit : std::uint8_t { location, process, host };

/// A row of the timeline: one unit, or a run of units, of one lane.
struct Row {
    std::uint32_t lane = 0;
    Unit unit = Unit::location;
    std::uint64_t units = 0;
    std::uint64_t locations = 0;
    Ref<Location> first;
    Ref<Location> last;
};

struct Rows {
    Rows() = default;
    /// The lanes share `most` rows, which are at least as many as they. One that has more locations than its share is
    /// folded by process, or else by host. Metric locations have no row.
    Rows(const Definitions& definitions, const Lanes& lanes, std::size_t most = most_rows);

    /// The fewer the rows, the finer the columns.
    [[nodiscard]] Columns columns() const;

    std::vector<Row> rows;
    /// On the root. `undefined32` for no row.
    std::vector<std::uint32_t> of_location;
    FROOM_FIELDS(rows)
};

} // namespace froom::analysis::overview
