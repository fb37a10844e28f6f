#pragma once

#include "froom/froom.hpp"

#include <boost/program_options/options_description.hpp>
#include <boost/program_options/value_semantic.hpp>

#include <functional>
#include <string>
#include <vector>

namespace froom::app {

namespace po = boost::program_options;

/// One run of a command: its arguments, and the ranks that all parse them alike.
class Invocation {
public:
    Invocation(const Ranks& all, std::vector<std::string> arguments) : ranks(all), arguments_(std::move(arguments)) {}

    /// Stores the options and returns the other arguments. Adds --help, which shows `usage` and the options, and
    /// ends the command. Throws UsageError.
    std::vector<std::string> parse(const std::string& usage, const std::vector<po::options_description>& groups) const;

    const Ranks& ranks;

private:
    std::vector<std::string> arguments_;
};

/// Thrown by `parse` for --help.
struct HelpWanted {
    std::string text;
};

/// An empty group of options, as wide as all others.
po::options_description option_group(const std::string& title);

/// --strict, --quiet and, for commands that write, --salvage and --no-sync.
po::options_description conduct_options(Job& job, bool writes);

/// The one argument that a command takes. Throws UsageError, which calls it `what`.
std::string only_argument(const std::vector<std::string>& arguments, const std::string& what);

/// Splits "KEY=VALUE" at its first `=`. Throws UsageError, which shows `option` and `form`.
std::pair<std::string, std::string> split_assignment(const std::string& text, const std::string& option,
                                                     const std::string& form);

// The caller prints the result's text, and turns errors into exit codes.
Result merge_command(const Invocation& invocation);
Result run_command(const Invocation& invocation);
Result info_command(const Invocation& invocation);
Result verify_command(const Invocation& invocation);
Result export_command(const Invocation& invocation);
Result report_command(const Invocation& invocation);

/// The flags of the operators. `finish` adds their steps to the job, once the options are stored.
struct OperatorOptions {
    po::options_description options;
    std::function<void(Job&)> finish;
};
OperatorOptions operator_options();

/// The flags that settle how other formats are read and, `with_metrics`, --metrics.
po::options_description source_options(Job& job, bool with_metrics);

} // namespace froom::app
