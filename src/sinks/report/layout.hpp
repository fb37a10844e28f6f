#pragma once

// Where each input and location goes on the page. It is settled from the definitions, before any event is read.

#include "model/trace.hpp"
#include "sinks/report/axis.hpp"

namespace froom::sinks::report {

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
    /// `undefined32` for no row.
    std::vector<std::uint32_t> of_location;
    FROOM_FIELDS(rows, of_location)
};

/// On the root: what users call locations and rows.
class Names {
public:
    explicit Names(const Trace& trace);

    /// "Rank 3", or "Rank 3 / Worker" if the process has other locations with calls.
    [[nodiscard]] std::string location(Ref<Location> location) const;
    [[nodiscard]] std::string row(const Row& row) const;
    /// "location 17 on n01", "64 locations in 8 processes"
    [[nodiscard]] std::string row_details(const Row& row) const;
    [[nodiscard]] Ref<SystemTreeNode> host_of(Ref<Location> location) const { return hosts_[location.id]; }

private:
    [[nodiscard]] std::string_view process(Ref<Location> location) const;
    [[nodiscard]] std::string_view host(Ref<Location> location) const;
    [[nodiscard]] std::string unit(Unit unit, Ref<Location> member) const;
    [[nodiscard]] std::uint64_t id(Ref<Location> location) const;

    const Trace& trace_;
    std::vector<Ref<SystemTreeNode>> hosts_;
    std::vector<std::uint64_t> process_sizes_;
};

} // namespace froom::sinks::report
