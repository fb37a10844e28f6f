#include "command.hpp"

namespace froom::app {

Result report_command(const Invocation& invocation) {
    Output output{.kind = Output::Kind::report};
    const Syntax syntax{"Usage: froom-mpi report [LABEL=]INPUT... -o FILE.html [options]\n\n"
                        "Shows a job on one page of less than 5 MB that needs no network: why it is slow, its\n"
                        "timeline, phases, metrics, machine, communication and top regions.\n\n"
                        "  froom-mpi report merged -o report.html\n"
                        "  froom-mpi report run1 run2 -o overview.svg --title 'Before and after'\n",
                        {{"output,o", &output.path, "FILE.html", "the page to write, or FILE.svg for a slide"},
                         {"title", &output.title, "TEXT", "the heading, in place of the runs' names"}},
                        {"force", "dry-run", "summary"}};
    Job job = invocation.parse_job(syntax);
    if (output.path.empty()) {
        throw UsageError("name the page to write with -o FILE.html.");
    }
    job.outputs.push_back(output);
    return invocation.announce(job, export_job(invocation.ranks, job));
}

} // namespace froom::app
