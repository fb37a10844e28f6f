#include "command.hpp"

#include "froom/pipeline_file.hpp"

namespace froom::app {

Result run_command(const Invocation& invocation) {
    Job flags;
    po::options_description output = option_group("Output");
    auto add = output.add_options();
    add("force", po::bool_switch(&flags.force), "replace outputs that froom-mpi wrote");
    add("dry-run,n", po::bool_switch(&flags.dry_run), "show what would happen, and write nothing");
    add("summary", po::value(&flags.summary)->value_name("FILE.json"), "write a summary of the run");
    const auto arguments = invocation.parse("Usage: froom-mpi run PIPELINE.toml [options]\n\n"
                                            "Runs the job that a pipeline file describes. Options add to the file.\n"
                                            "`froom-mpi merge ... --print-pipeline` prints such a file.\n",
                                            {output, conduct_options(flags, true)});

    Job job = read_pipeline(invocation.ranks, only_argument(arguments, "pipeline file"));
    for (bool Job::*member : {&Job::force, &Job::dry_run, &Job::salvage, &Job::strict, &Job::quiet}) {
        job.*member = job.*member || flags.*member;
    }
    job.sync = job.sync && flags.sync;
    if (!flags.summary.empty()) {
        job.summary = flags.summary;
    }
    return run(invocation.ranks, job);
}

} // namespace froom::app
