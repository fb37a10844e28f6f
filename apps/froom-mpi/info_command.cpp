#include "command.hpp"

namespace froom::app {

Result info_command(const Invocation& invocation) {
    Job job;
    bool json = false;
    const Syntax syntax{
        "Usage: froom-mpi info INPUT... [options]\n\n"
        "Shows each input's producer, clock, hosts, locations, true event count, size and definitions.\n",
        {{"json", &json, "", "print JSON"}},
        {"timezone", Group::sources, "strict", "quiet"}};
    for (const std::string& argument : invocation.parse(job, syntax)) {
        job.inputs.push_back(parse_input(argument));
    }
    return describe(invocation.ranks, job, json);
}

} // namespace froom::app
