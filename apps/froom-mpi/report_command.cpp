#include "command.hpp"

namespace froom::app {

Result report_command(const Invocation& invocation) {
    Output output{.kind = Output::Kind::report};
    const Syntax syntax{"Usage: froom-mpi report [LABEL=]INPUT... -o FILE.html [options]\n\n"
                        "Shows a trace on one page of less than 5 MB that needs no network: its inputs, timeline,\n"
                        "waiting time, metrics, phases, communication and top regions.\n",
                        {{"output,o", &output.path, "FILE.html", "the page to write"}},
                        {"force", "dry-run", "summary"}};
    Job job = invocation.parse_job(syntax);
    if (output.path.empty()) {
        throw UsageError("name the page to write with -o FILE.html.");
    }
    job.outputs.push_back(output);
    return invocation.announce(job, export_job(invocation.ranks, job));
}

} // namespace froom::app
