#pragma once

// Where each run and location goes on the page. It is settled before any event is read.

#include "analysis/overview/axis.hpp"
#include "model/job_layout.hpp"

namespace froom::analysis::overview {

inline constexpr std::size_t most_rows = 1024;

/// A section of the page is a run or, where there are more runs than rows, several in a row.
class Sections {
public:
    explicit Sections(std::size_t runs = 1)
        : runs_(std::max<std::size_t>(runs, 1)), size_((runs_ + most_rows - 1) / most_rows) {}

    [[nodiscard]] std::size_t count() const { return (runs_ + size_ - 1) / size_; }
    [[nodiscard]] std::uint32_t of(const Standing& standing) const {
        return static_cast<std::uint32_t>(standing.run / size_);
    }
    [[nodiscard]] std::size_t first_run(std::size_t section) const { return std::min(section * size_, runs_); }
    [[nodiscard]] std::size_t runs_in(std::size_t section) const { return first_run(section + 1) - first_run(section); }

    /// A few sections each have their own panel of activities and of a metric. More share one.
    [[nodiscard]] std::size_t panels() const { return count() <= 6 ? count() : 1; }
    [[nodiscard]] std::uint32_t panel_of(std::uint32_t section) const { return panels() == 1 ? 0 : section; }

private:
    std::size_t runs_;
    std::size_t size_;
};

enum class Unit : std::uint8_t { location, process, host };

/// A row of the timeline: one unit, or several in a row, of one section.
struct Row {
    std::uint32_t section = 0;
    Unit unit = Unit::location;
    /// It only labels time, and nothing is summed from it.
    bool is_annotation = false;
    std::uint64_t units = 0;
    std::uint64_t locations = 0;
    Ref<Location> first;
    Ref<Location> last;
};

/// The columns of a section's rows. They cover only its own time, so that a short run is as detailed as a long one.
struct Grid {
    Columns columns;
    std::size_t first = 0;
    std::size_t count = 0;

    /// At most two more than `most` has on the whole axis, and none wider than those.
    static Grid covering(Position from, Position to, Columns most);
};

struct Rows {
    Rows() = default;
    /// The sections share `most` rows, which are at least as many as they. One that has more locations than its share
    /// is folded by process, or else by host. Metric locations have no row.
    Rows(const Definitions& definitions, const JobLayout& job, const Sections& sections, std::size_t most = most_rows);

    std::vector<Row> rows;
    /// The fewer the rows, the finer the columns.
    Columns columns;
    /// Only on the root. `undefined32` for no row.
    std::vector<std::uint32_t> of_location;
    FROOM_FIELDS(rows, columns)
};

/// The nodes of the machine graph: hosts or, where they are too many, several in a row.
struct Hosts {
    Hosts() = default;
    explicit Hosts(const Definitions& definitions);

    /// The steps of time in the graph.
    [[nodiscard]] Columns slices() const { return {nodes.size() <= 32 ? 8U : 6U}; }

    /// The first and the last host of each. Empty if there are fewer than two or none has a name, which make no graph.
    std::vector<std::pair<Ref<SystemTreeNode>, Ref<SystemTreeNode>>> nodes;
    /// Only on the root: positions in `nodes`, or `undefined32`.
    std::vector<std::uint32_t> of_location;
    std::vector<std::uint32_t> of_system_node;
    FROOM_FIELDS(nodes)
};

/// What the rank that reads a location knows of it.
struct Spot {
    std::uint32_t section = 0;
    std::uint32_t row = undefined32;
    std::uint32_t host = undefined32;
    LocationRole role = LocationRole::thread;
    bool on_device = false;
    /// Empty unless the input states it.
    Span lifetime;
};

} // namespace froom::analysis::overview
