#include "command.hpp"

#include "froom/pipeline_file.hpp"

#include <map>

namespace froom::app {
namespace {

constexpr const char* merge_usage =
    "Usage: froom-mpi merge [LABEL=]INPUT... -o DIR [options]\n\n"
    "Merges the inputs into DIR/traces.otf2. An input is an OTF2 anchor, a folder with one or with\n"
    "archives beneath it, a Chrome trace, a Spark event log, a Paje trace or a file of metrics.\n\n"
    "  mpirun -n 4 froom-mpi merge run1 run2 run3 -o merged\n"
    "  froom-mpi merge old=scorep-a new=scorep-b --align region:MPI_Init --dry-run\n";

/// An option whose value is one of two words.
template <class Enum>
po::typed_value<std::string>* either(Enum& target, const std::string& option, const std::array<std::string, 2>& words) {
    return po::value<std::string>()
        ->value_name(words[0] + '|' + words[1])
        ->notifier([&target, option, words](const std::string& word) {
            if (word != words[0] && word != words[1]) {
                throw UsageError(option + " takes " + words[0] + " or " + words[1] + ", not '" + word + "'.");
            }
            target = static_cast<Enum>(word == words[0] ? 0 : 1);
        });
}

/// A repeatable LABEL=VALUE. Labels may hold `=`, and these values cannot.
po::typed_value<std::vector<std::string>>* by_label(std::map<std::string, std::string>& target,
                                                    const std::string& option, const std::string& form) {
    return po::value<std::vector<std::string>>()->value_name(form)->notifier(
        [&target, option, form](const std::vector<std::string>& list) {
            for (const std::string& text : list) {
                const std::size_t sign = text.rfind('=');
                if (sign == std::string::npos || sign == 0 || sign + 1 == text.size()) {
                    throw UsageError(
                        std::string(option).append(" takes ").append(form).append(", not '").append(text).append("'."));
                }
                if (!target.emplace(text.substr(0, sign), text.substr(sign + 1)).second) {
                    throw UsageError(
                        std::string(option).append(" is given twice for '").append(text, 0, sign).append("'."));
                }
            }
        });
}

po::options_description merging_options(Job& job) {
    po::options_description options = option_group("Merging");
    auto add = options.add_options();
    add("match", either(job.match, "--match", {"stable", "exact"}),
        "stable (default) also joins the same code from different builds; exact joins only equal definitions");
    add("world", either(job.world, "--world", {"apart", "joined"}),
        "joined puts all point-to-point messages on one communicator, for simple viewers");
    add("link-events", po::bool_switch(&job.link_events), "link the event files in place of rewriting them");
    add("reader", either(job.reader, "--reader", {"own", "libotf2"}),
        "read events with our own reader (default) or libotf2's");
    return options;
}

po::options_description time_options(Job& job) {
    po::options_description options = option_group("Time");
    auto add = options.add_options();
    add("align", po::value(&job.align)->value_name("MODE"),
        "where each input starts: auto (default), wall, raw, start, mtime, region:NAME or messages");
    add("origin", by_label(job.origins, "--origin", "LABEL=DATE"),
        "the wall-clock time at which an input begins, in ISO 8601 or Unix seconds");
    add("shift", by_label(job.shifts, "--shift", "LABEL=DURATION"), "move an input afterwards, as in run2=-1.5ms");
    add("timezone", po::value(&job.timezone)->value_name("ZONE"), "the zone of times that name none (default: local)");
    return options;
}

} // namespace

Result merge_command(const Invocation& invocation) {
    Job job;
    std::string output;
    std::string report;
    std::vector<std::string> lists;
    bool print_pipeline = false;
    po::options_description files = option_group("Inputs and outputs");
    auto add = files.add_options();
    add("output,o", po::value(&output)->value_name("DIR"), "the folder to write; it must be absent or empty");
    add("inputs-from", po::value(&lists)->value_name("FILE"),
        "take further inputs from a file, one a line; - is stdin");
    add("force", po::bool_switch(&job.force), "replace an archive in DIR that froom-mpi wrote");
    add("report", po::value(&report)->value_name("FILE.html"), "also draw the result on one page");
    add("summary", po::value(&job.summary)->value_name("FILE.json"), "write what was done, for scripts");
    add("dry-run,n", po::bool_switch(&job.dry_run), "show what would happen, and write nothing");
    add("print-pipeline", po::bool_switch(&print_pipeline), "print this job as a pipeline file, and stop");
    const OperatorOptions operators = operator_options();

    for (const std::string& argument :
         invocation.parse(merge_usage, {files, merging_options(job), time_options(job), operators.options,
                                        source_options(job, true), conduct_options(job, true)})) {
        job.inputs.push_back(parse_input(argument));
    }
    for (const std::string& list : lists) {
        const std::vector<Input> listed = read_input_list(invocation.ranks, list);
        job.inputs.insert(job.inputs.end(), listed.begin(), listed.end());
    }
    operators.finish(job);
    if (!output.empty()) {
        job.outputs.push_back({.path = output});
    }
    if (!report.empty()) {
        job.outputs.push_back({.path = report, .kind = Output::Kind::report});
    }
    return print_pipeline ? Result{froom::pipeline_text(job)} : run(invocation.ranks, job);
}

} // namespace froom::app
