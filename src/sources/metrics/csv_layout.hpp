#pragma once

#include "sources/metrics/csv_header.hpp"
#include "sources/metrics/recording.hpp"

namespace froom::sources::metrics {

/// Tools whose columns mean more than their names say.
enum class Dialect : std::uint8_t { plain, sadf, dstat };

/// What each column of a table is for.
struct TableLayout {
    struct Measured {
        std::size_t column;
        Quantity quantity;
    };
    /// A column that tells devices apart, and what goes before its cells in their names.
    struct Part {
        std::size_t column;
        std::string prefix;
        /// Whether "-" stands for all devices, and not for none.
        bool dash_is_all = false;
    };
    /// In the long form, each row names its metric.
    struct LongForm {
        std::size_t name;
        std::size_t value;
        std::optional<std::size_t> unit;
    };

    std::optional<std::size_t> host;
    std::vector<Part> parts;
    std::vector<Measured> measured;
    std::optional<LongForm> long_form;
};

/// A row of a table, with as many cells as there are columns.
struct TimedRow {
    Ticks time;
    KeptRow row;
};

/// Whether this is a table of `sadf -d`, which begins "hostname;interval;timestamp".
bool is_sadf(const Header& header);

/// Mends the names that do not say what their columns hold.
void correct_sadf_header(Header& header);

/// The table of interrupts has a nameless column for each CPU, and CPUs may come online. True if columns were added.
bool widen_sadf_header(Header& header, std::size_t width);

/// Decides by the names and the first rows. A column such as "cpu" or "gpu" may number devices or hold their load.
TableLayout choose_layout(const Header& header, const std::vector<TimedRow>& sample, Dialect dialect);

} // namespace froom::sources::metrics
