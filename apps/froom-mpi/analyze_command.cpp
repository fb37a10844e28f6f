#include "command.hpp"

namespace froom::app {

Result analyze_command(const Invocation& invocation) {
    bool json = false;
    const Job job = invocation.parse_job(
        {"Usage: froom-mpi analyze [LABEL=]INPUT... [options]\n\n"
         "Says why a job is slow: how much time is spent waiting, which regions and ranks cause that,\n"
         "what lies on the critical path, and how efficient each run is.\n",
         {{"json", &json, "", "print JSON, with all regions and locations"}}});
    return analyze(invocation.ranks, job, json);
}

} // namespace froom::app
