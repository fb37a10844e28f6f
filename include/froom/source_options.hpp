#pragma once

#include <string>
#include <vector>

namespace froom {

/// What settles the reading of inputs that are not OTF2. An empty member leaves it to the file. docs/inputs.md and
/// docs/metrics.md describe each.
struct SourceOptions {
    /// The unit of the times in a Pajé file, and of times that are plain numbers in CSV: "ns", "us", "ms" or "s".
    std::string time_unit;
    /// The order within CSV dates that do not begin with a four-digit year: "dmy", "mdy" or "ymd".
    std::string date_order;
    /// The year of the first row, for CSV dates that have none.
    std::string year;
    /// The decimal mark of CSV numbers: "point" or "comma".
    std::string decimal;
    /// The encoding of CSV files, by a name that iconv knows. By default, UTF-8.
    std::string encoding;
    /// The name of the CSV column that holds the time.
    std::string time_column;
    /// "[LABEL=]NAME,NAME,...": the header of CSV files that have none. With a label, it replaces the file's own.
    std::vector<std::string> columns;
    /// "[LABEL=]N": the rows of a CSV file belong to N devices in turn.
    std::vector<std::string> interleave;
    /// The file system columns of Slurm profiles are running totals, as from Slurm 25.11 on.
    bool filesystem_totals = false;
};

/// A file of metric series that are added to the trace.
struct MetricInput {
    std::string path;
    /// The host of series that name none.
    std::string host;
};

} // namespace froom
