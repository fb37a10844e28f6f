#include "command.hpp"

#include <filesystem>

namespace froom::app {
namespace {

/// Reads "[HOST=]FILE". An argument that exists as a path is a path.
MetricInput parse_metric_input(const std::string& argument) {
    std::error_code unknown;
    const std::size_t mark = argument.find('=');
    if (mark == std::string::npos || argument.find('/') < mark || std::filesystem::exists(argument, unknown)) {
        return {argument, ""};
    }
    const auto [host, path] = split_assignment(argument, "--metrics", "[HOST=]FILE");
    return {path, host};
}

} // namespace

po::options_description source_options(Job& job, bool with_metrics) {
    SourceOptions& sources = job.sources;
    po::options_description options = option_group("Metrics and other formats");
    auto add = options.add_options();
    if (with_metrics) {
        const auto store = [&job](const std::vector<std::string>& arguments) {
            for (const std::string& argument : arguments) {
                job.metrics.push_back(parse_metric_input(argument));
            }
        };
        add("metrics", po::value<std::vector<std::string>>()->value_name("[HOST=]FILE")->notifier(store),
            "add the series of a Slurm profile, a CSV file or ADIOS2's profiling.json; repeatable");
    }
    add("time-unit", po::value(&sources.time_unit)->value_name("UNIT"),
        "ns, us, ms or s: the unit of times in Paje files, and of plain numbers as CSV times");
    add("time-column", po::value(&sources.time_column)->value_name("NAME"), "the CSV column that holds the time");
    add("date-order", po::value(&sources.date_order)->value_name("ORDER"), "dmy, mdy or ymd, for CSV dates");
    add("year", po::value(&sources.year)->value_name("YEAR"), "of the first row, for CSV dates without one");
    add("decimal", po::value(&sources.decimal)->value_name("MARK"), "point or comma, for CSV numbers such as 1,234");
    add("encoding", po::value(&sources.encoding)->value_name("NAME"), "of CSV files (default: UTF-8)");
    add("columns", po::value(&sources.columns)->value_name("[LABEL=]A,B,..."),
        "the header of a CSV file that has none; repeatable");
    add("interleave", po::value(&sources.interleave)->value_name("[LABEL=]N"),
        "the rows of a CSV file belong to N devices in turn; repeatable");
    return options;
}

} // namespace froom::app
