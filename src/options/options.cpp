#include "options/options.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

#include <algorithm>
#include <filesystem>

namespace froom::options {
namespace {

/// Reads "[HOST=]FILE". An argument that exists as a path is a path.
MetricInput parse_metric_input(const std::string& text) {
    std::error_code unknown;
    const std::size_t sign = text.find('=');
    if (sign == std::string::npos || text.find('/') < sign || std::filesystem::exists(text, unknown)) {
        return {text, ""};
    }
    if (sign == 0) {
        refuse_value("metrics", "[HOST=]FILE", text);
    }
    return {text.substr(sign + 1), text.substr(0, sign)};
}

} // namespace

Name::Name(const char* flags) : Name(flags, "") {
    key = flag;
    std::replace(key.begin(), key.end(), '-', '_');
}

Name::Name(const char* flags, const char* own_key)
    : with_letter(flags), flag(with_letter.substr(0, with_letter.find(','))), key(own_key) {}

void refuse_value(std::string_view flag, std::string_view form, std::string_view text) {
    fail<UsageError>("--{} takes {}, not '{}'.", flag, form, text);
}

unsigned parse_count(std::string_view flag, const std::string& text) {
    const auto count = whole_number<unsigned>(text);
    if (!count) {
        refuse_value(flag, "a whole number", text);
    }
    return *count;
}

// clang-format off
Options options_of(Job& job) {
    using enum Group;
    return {
        {"match", Choice(&job.match, {"stable", "exact"}), "stable|exact",
         "stable (default) also joins the same code from different builds; exact joins only equal definitions", merging},
        {"world", Choice(&job.world, {"apart", "joined"}), "apart|joined",
         "joined puts all point-to-point messages on one communicator, for simple viewers", merging},
        {"align", &job.align, "MODE",
         "where each input starts: auto (default), wall, raw, start, mtime, region:GLOB or messages", timing},
        {"timezone", &job.timezone, "ZONE", "the zone of times that name none (default: local)", timing},
        {"reader", Choice(&job.reader, {"own", "libotf2"}), "own|libotf2",
         "read events with our own reader (default) or libotf2's", merging},
        {"link-events", &job.link_events, "", "link the event files in place of rewriting them"},
        {"salvage", &job.salvage, "", "keep what precedes damage in the inputs, and exit with 3", conduct},
        {"strict", &job.strict, "", "make every warning an error", conduct},
        {"force", &job.force, "", "replace an earlier merge, and files that froom-mpi did not write"},
        {{"no-sync", "sync"}, &job.sync, "", "do not wait for stable storage before the output appears", conduct},
        {"dry-run,n", &job.dry_run, "", "show what would happen, and write nothing"},
        {"quiet,q", &job.quiet, "", "show no progress and no notices", conduct},
        {"summary", Path{&job.summary}, "FILE.json", "write what was done, for scripts"},
        {"metrics", Parsed{[&job](const std::string& text) { job.metrics.push_back(parse_metric_input(text)); }},
         "[HOST=]FILE", "add the series of a CSV file, or of Slurm, ClusterCockpit, Prometheus or ADIOS2; repeatable", sources},
        // In a file these are tables, which must follow all plain values.
        {{"origin", "origins"}, &job.origins, "LABEL=DATE",
         "the wall-clock time at which an input begins, in ISO 8601 or Unix seconds", timing},
        {{"shift", "shifts"}, &job.shifts, "LABEL=DURATION", "move an input afterwards, as in run2=-1.5ms", timing},
    };
}

Options options_of(SourceOptions& sources) {
    return {
        {"time-unit", Word{&sources.time_unit, {"ns", "us", "ms", "s"}}, "UNIT",
         "ns, us, ms or s: the unit of times in Paje files, and of plain numbers as CSV times"},
        {"date-order", Word{&sources.date_order, {"dmy", "mdy", "ymd"}}, "ORDER", "dmy, mdy or ymd, for CSV dates"},
        {"year", &sources.year, "YEAR", "of the first row, for CSV dates without one"},
        {"decimal", Word{&sources.decimal, {"point", "comma"}}, "MARK", "point or comma, for CSV numbers such as 1,234"},
        {"encoding", &sources.encoding, "NAME", "of CSV files (default: UTF-8)"},
        {"time-column", &sources.time_column, "NAME", "the CSV column that holds the time"},
        {"columns", &sources.columns, "[LABEL=]A,B,...", "the header of a CSV file, in place of its own; repeatable"},
        {"interleave", &sources.interleave, "[LABEL=]N", "the rows of a CSV file belong to N devices in turn; repeatable"},
        {"filesystem-totals", &sources.filesystem_totals, "", "a Slurm profile's file system columns are running totals, as from 25.11 on"},
    };
}
// clang-format on

} // namespace froom::options
