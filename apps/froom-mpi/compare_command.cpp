#include "command.hpp"
#include "froom/compare.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <optional>

namespace froom::app {
namespace {

/// Without its sign, 0.05 might mean 5% as well.
double parse_slowdown(const std::string& text) {
    double percent = 0;
    const char* end = text.data() + text.size();
    const auto [rest, error] = std::from_chars(text.data(), end, percent);
    const std::string_view unit(rest, end);
    if (error != std::errc() || !std::isfinite(percent) || percent < 0 ||
        (unit != "%" && unit != " %" && !(unit.empty() && percent == 0))) {
        options::refuse_value("fail-if-slower", "a percentage, such as 5%", text);
    }
    return percent;
}

} // namespace

Result compare_command(const Invocation& invocation) {
    bool json = false;
    std::optional<double> allowed;
    const Syntax syntax{
        "Usage: froom-mpi compare [LABEL=]OLD [LABEL=]NEW [options]\n\n"
        "Says how much faster NEW is than OLD, and which regions, waits and efficiency factors explain\n"
        "that. Each is an archive, a log or a folder of them. The options apply to both.\n",
        {{"json", &json, "", "print all figures as JSON"},
         {"fail-if-slower", options::Parsed{[&](const std::string& text) { allowed = parse_slowdown(text); }},
          "PERCENT", "exit with 4 if NEW takes longer than OLD by more than this: 5%"}},
        {"match", "reader", "align", "timezone", Group::operators, Group::sources, Group::conduct}};
    Job old_job;
    const std::vector<std::string> inputs = invocation.parse(old_job, syntax);
    if (inputs.size() != 2) {
        throw UsageError(fmt::format("compare takes two inputs, OLD and NEW, not {}; see --help.", inputs.size()));
    }
    Job new_job = old_job;
    old_job.inputs = {parse_input(inputs[0])};
    new_job.inputs = {parse_input(inputs[1])};
    const Compared compared = compare(invocation.ranks, old_job, new_job, json);
    constexpr double rounding = 1e-10;
    if (const double slowdown = 100 * (1 / compared.speedup - 1); allowed && slowdown > *allowed + rounding) {
        throw TooSlow{compared.result.text,
                      fmt::format("{} takes {:.2f}% longer, and only {}% are allowed.", inputs[1], slowdown, *allowed)};
    }
    return compared.result;
}

} // namespace froom::app
