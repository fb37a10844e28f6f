#include "command.hpp"

namespace froom::app {

Result loops_command(const Invocation& invocation) {
    LoopQuery query;
    const auto set_find = [&](const std::string& text) {
        if (text.empty()) {
            throw UsageError("--find has an empty value.");
        }
        query.find = text;
    };
    const auto set_differences = [&](const std::string& text) {
        query.differences = options::parse_count("differences", text);
    };
    const Job job = invocation.parse_job(
        {"Usage: froom-mpi loops [LABEL=]INPUT... [options]\n\n"
         "Prints each run's communication as nested loops, once for all ranks.\n",
         {{"json", &query.json, "", "print JSON"},
          {"regions", &query.regions, "GLOB", "take the calls of these regions into the loops too"},
          {"find", options::Parsed{set_find}, "PATTERN", "list where a sequence of calls occurs: 'Irecv Isend Wait*'"},
          {"differences", options::Parsed{set_differences}, "N",
           "also find it with up to N calls added, missing or replaced"}}});
    return find_loops(invocation.ranks, job, query);
}

} // namespace froom::app
