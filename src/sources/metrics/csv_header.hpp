#pragma once

#include "sources/metrics/cells.hpp"
#include "sources/metrics/csv_rows.hpp"

namespace froom::sources::metrics {

/// A row that is kept beyond the reading of the next.
struct KeptRow {
    KeptRow(const Cells& row, std::uint64_t at) : cells(row.begin(), row.end()), line(at) {}
    [[nodiscard]] Cells views() const { return {cells.begin(), cells.end()}; }

    std::vector<std::string> cells;
    std::uint64_t line;
};

/// The names of a table's columns, and where its time is.
struct Header {
    std::vector<Heading> columns;
    std::size_t time = 0;
    /// The time of day, where `time` is only the date.
    std::optional<std::size_t> clock;
    /// A column that gives the zone of each row's time.
    std::optional<std::size_t> zone;
    /// The unit of times that are numbers, as for `parse_decimal`, if the header gives it.
    std::optional<int> exponent;
    /// Whether the time column is called so, which makes it certain that the row was a header.
    bool names_time = false;
    /// How many rows of the file it takes.
    std::size_t rows = 0;
    friend bool operator==(const Header&, const Header&) = default;
};

/// The number of cells, without empty ones at the end.
std::size_t width_of(const Cells& row);

/// Whether a row could be part of a header.
bool holds_names(const Cells& row);

/// Whether a cell of the row is a usual name for the time, or is the option `time_column`.
bool names_time(const KeptRow& row, const std::string& time_column);

/// Whether a cell of the row is plainly a wall-clock time.
bool holds_date(const Cells& row);

/// The header of the table that begins with the row `first`, if the rows of names `above` have one. It may have a
/// row of groups over the names, and a row of units under them. `time_column` is the option.
std::optional<Header> find_header(const std::vector<KeptRow>& above, const Cells& first,
                                  const std::string& time_column);

} // namespace froom::sources::metrics
