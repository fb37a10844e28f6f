#include "command.hpp"

namespace froom::app {

Result report_command(const Invocation& invocation) {
    Job job;
    Output output{.kind = Output::Kind::report};
    auto options = option_group("Output");
    options.add_options()("output,o", po::value(&output.path)->value_name("FILE.html"), "the page to write");
    const auto arguments =
        invocation.parse("froom-mpi report ARCHIVE -o FILE.html [options]\n\n"
                         "Shows a trace on one page of less than 5 MB that needs no network: its inputs, timeline,\n"
                         "waiting time, metrics, phases, communication and top regions.",
                         {options, conduct_options(job, true)});
    job.inputs.push_back(parse_input(only_argument(arguments, "ARCHIVE")));
    if (output.path.empty()) {
        throw UsageError("name the page to write with -o FILE.html.");
    }
    job.outputs.push_back(output);
    return extract(invocation.ranks, job);
}

} // namespace froom::app
