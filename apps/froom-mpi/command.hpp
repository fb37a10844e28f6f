#pragma once

#include "froom/froom.hpp"
#include "options/options.hpp"

#include <string>
#include <vector>

namespace froom::app {

using options::Group;

/// What a command takes.
struct Syntax {
    std::string usage;
    /// The flags of this command alone.
    options::Options own;
    /// Which of the job's options it takes: single flags, and whole groups.
    std::vector<std::variant<std::string_view, Group>> shared;
};

/// One run of a command: its arguments, and the ranks that all parse them alike.
struct Invocation {
    /// Stores the options that are given, and returns the other arguments. Every command takes --threads.
    /// Throws UsageError, or HelpWanted.
    std::vector<std::string> parse(Job& job, const Syntax& syntax) const;
    /// For a command that works on a merged trace. Beyond `syntax`, it takes inputs and all that says how they are
    /// read, merged, aligned and changed.
    [[nodiscard]] Job parse_job(Syntax syntax) const;
    /// Prints the lines that close a job, and returns the result without them. Once the outputs are in place, a
    /// failure to say so is only a warning.
    [[nodiscard]] Result announce(const Job& job, Result result) const;

    Ranks& ranks;
    std::vector<std::string> arguments;
};

struct HelpWanted {
    std::string text;
};

/// Thrown in place of a result whose text is to be printed all the same.
struct TooSlow {
    std::string text;
    std::string complaint;
};

/// The one argument that a command takes. Throws UsageError, which calls it `what`.
std::string only_argument(const std::vector<std::string>& arguments, const std::string& what);

// The caller prints the result's text, and turns errors into exit codes.
Result merge_command(const Invocation& invocation);
Result run_command(const Invocation& invocation);
Result info_command(const Invocation& invocation);
Result verify_command(const Invocation& invocation);
Result analyze_command(const Invocation& invocation);
Result compare_command(const Invocation& invocation);
Result export_command(const Invocation& invocation);
Result report_command(const Invocation& invocation);
Result loops_command(const Invocation& invocation);

} // namespace froom::app
