#include "command.hpp"

namespace froom::app {

Result verify_command(const Invocation& invocation) {
    Job job;
    const auto arguments =
        invocation.parse(job, {.usage = "Usage: froom-mpi verify ARCHIVE [options]\n\n"
                                        "Reads all of an OTF2 archive, and checks its files, references, times,\n"
                                        "counts, regions and messages. Damage is an error; oddities are warnings.\n",
                               .shared = {"strict", "quiet"}});
    return verify(invocation.ranks, only_argument(arguments, "archive"), job.strict, job.quiet);
}

} // namespace froom::app
