#include "command.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace froom::app {
namespace {

enum ExitStatus { done = 0, failed = 1, wrong_usage = 2, incomplete = 3, too_slow = 4 };

struct Command {
    std::string_view name;
    std::string_view purpose;
    Result (*run)(const Invocation&);
};

constexpr std::array commands{
    Command{"merge", "merge archives and other logs into one OTF2 archive", merge_command},
    Command{"run", "run a pipeline file", run_command},
    Command{"info", "describe inputs", info_command},
    Command{"verify", "check that an archive is sound", verify_command},
    Command{"analyze", "say why a job is slow", analyze_command},
    Command{"compare", "say how much faster one run is than another, and why", compare_command},
    Command{"export", "write the inputs' data as HDF5, CSV or Chrome JSON", export_command},
    Command{"report", "draw the inputs on one HTML page", report_command},
    Command{"loops", "print the nested loops behind a run's calls", loops_command},
};

std::string overview() {
    std::ostringstream text;
    text << "Usage: froom-mpi COMMAND [ARGUMENT...]\n\n"
            "Merges OTF2 archives and other performance logs into one archive. Every command runs by\n"
            "itself, under mpirun and under srun:\n\n"
            "  mpirun -n 4 froom-mpi merge run1 run2 run3 -o merged\n\nCommands:\n";
    for (const Command& command : commands) {
        text << "  " << std::left << std::setw(7) << command.name << "  " << command.purpose << '\n';
    }
    text << "\nOptions:\n  -h, --help  show this; after a command, show its options\n  --version   show the version\n\n"
            "Exit status: 0 done, 1 failed, 2 wrong usage, 3 written, but --salvage left something out,\n"
            "4 slower than --fail-if-slower allows.\n";
    return text.str();
}

Result dispatch(Ranks& ranks, const std::vector<std::string>& arguments) {
    if (arguments.empty()) {
        throw UsageError("no command is given; 'froom-mpi --help' lists them.");
    }
    const std::string& word = arguments.front();
    if (word == "--help" || word == "-h" || word == "help") {
        return word == "help" && arguments.size() > 1 ? dispatch(ranks, {arguments[1], "--help"}) : Result{overview()};
    }
    if (word == "--version") {
        return {"froom-mpi " + version() + "\n"};
    }
    const auto* const command =
        std::find_if(commands.begin(), commands.end(), [&](const Command& one) { return one.name == word; });
    if (command == commands.end()) {
        throw UsageError("'" + word + "' is no command; 'froom-mpi --help' lists them.");
    }
    try {
        return command->run({ranks, {arguments.begin() + 1, arguments.end()}});
    } catch (const HelpWanted& help) {
        return {help.text};
    }
}

int report(const std::exception& error, bool speaks, int exit_code = failed) {
    if (speaks && *error.what() != '\0') {
        std::cerr << "froom-mpi: error: " + std::string(error.what()) + '\n';
    }
    return exit_code;
}

int run_on(Ranks& ranks, const std::vector<std::string>& arguments) {
    try {
        const Result result = dispatch(ranks, arguments);
        if (ranks.is_root() && !result.text.empty() && !(std::cout << result.text << std::flush)) {
            throw Error("cannot write to standard output.");
        }
        return result.incomplete ? incomplete : done;
    } catch (const TooSlow& slow) {
        std::cout << slow.text << std::flush;
        return report(Error(slow.complaint), ranks.is_root(), too_slow);
    } catch (const UsageError& error) {
        return report(error, ranks.is_root(), wrong_usage);
    } catch (const std::exception& error) {
        return report(error, ranks.is_root());
    }
}

void handle_signals() {
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        // Under nohup, a hang-up is meant to be ignored.
        if (std::signal(signal, [](int) { request_stop(); }) == SIG_IGN && signal == SIGHUP) {
            std::signal(signal, SIG_IGN);
        }
    }
    // These then show as a failed write, after which we clean up.
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
}

} // namespace
} // namespace froom::app

int main(int argc, char** argv) {
    try {
        auto ranks = froom::Ranks::launched();
        froom::app::handle_signals();
        return froom::app::run_on(ranks, {argv + 1, argv + argc});
    } catch (const froom::UsageError& error) {
        return froom::app::report(error, true, froom::app::wrong_usage);
    } catch (const std::exception& error) {
        return froom::app::report(error, true);
    }
}
