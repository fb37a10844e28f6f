#include "command.hpp"

#include "froom/pipeline_file.hpp"

namespace froom::app {

Result merge_command(const Invocation& invocation) {
    Output archive;
    Output report{.kind = Output::Kind::report};
    bool print_pipeline = false;
    Job job = invocation.parse_job(
        {"Usage: froom-mpi merge [LABEL=]INPUT... -o DIR [options]\n\n"
         "Merges the inputs into DIR/traces.otf2. An input is an OTF2 anchor, a trace of Chrome, TAU,\n"
         "Paraver or Paje, a log of Spark or Flink, a file of metrics, or a folder with any of these.\n\n"
         "  mpirun -n 4 froom-mpi merge run1 run2 run3 -o merged\n"
         "  froom-mpi merge old=scorep-a new=scorep-b --align region:MPI_Init --dry-run\n",
         {{"output,o", &archive.path, "DIR", "the folder to write; it must be absent or empty"},
          {"report", &report.path, "FILE.html", "also draw the result on one page"},
          {"print-pipeline", &print_pipeline, "", "print this job as a pipeline file, and stop"}},
         {Group::files}});
    for (const Output& output : {archive, report}) {
        if (!output.path.empty()) {
            job.outputs.push_back(output);
        }
    }
    return print_pipeline ? Result{pipeline_text(job)} : invocation.announce(job, run(invocation.ranks, job));
}

} // namespace froom::app
