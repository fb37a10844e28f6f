#include "command.hpp"

namespace froom::app {

Result info_command(const Invocation& invocation) {
    Job job;
    bool json = false;
    po::options_description options = option_group("Options");
    options.add_options()("json", po::bool_switch(&json), "print JSON")(
        "timezone", po::value(&job.timezone)->value_name("ZONE"), "the zone of times that name none (default: local)");
    const auto arguments = invocation.parse(
        "Usage: froom-mpi info INPUT... [options]\n\n"
        "Shows each input's producer, clock, hosts, locations, true event count, size and definitions.\n",
        {options, source_options(job, false), conduct_options(job, false)});
    for (const std::string& argument : arguments) {
        job.inputs.push_back(parse_input(argument));
    }
    return describe(invocation.ranks, job, json);
}

} // namespace froom::app
