#include "command.hpp"

#include "froom/pipeline_file.hpp"

namespace froom::app {

Result run_command(const Invocation& invocation) {
    const Syntax syntax{.usage = "Usage: froom-mpi run PIPELINE.toml [options]\n\n"
                                 "Runs the job that a pipeline file describes. Options add to the file.\n"
                                 "`froom-mpi merge ... --print-pipeline` prints such a file.\n",
                        .shared = {"force", "dry-run", "summary", Group::conduct}};
    Job job;
    job = read_pipeline(invocation.ranks, only_argument(invocation.parse(job, syntax), "pipeline file"));
    invocation.parse(job, syntax);
    return invocation.announce(job, run(invocation.ranks, job));
}

} // namespace froom::app
