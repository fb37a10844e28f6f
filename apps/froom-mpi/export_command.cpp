#include "command.hpp"

#include <sstream>

namespace froom::app {

Result export_command(const Invocation& invocation) {
    Output output{.kind = Output::Kind::data};
    const auto add_tables = [&](const std::string& list) {
        std::istringstream names(list + ",");
        for (std::string name; std::getline(names, name, ',');) {
            output.tables.push_back(name);
        }
    };
    const Syntax syntax{"Usage: froom-mpi export [LABEL=]INPUT... -o FILE [options]\n\n"
                        "Writes a trace's data for other tools.\n"
                        "  FILE.h5            tables, as HDF5\n"
                        "  FILE.csv           one table; by default, the profile\n"
                        "  FILE.pftrace[.gz]  calls, messages and samples, for Perfetto\n"
                        "  FILE.json[.gz]     the same in Chrome's trace format, which is larger\n"
                        "  FILE.folded        the time in each call path, for flame graphs and speedscope\n",
                        {{"output,o", &output.path, "FILE", "the file to write; its name gives the format"},
                         {"tables", options::Parsed{add_tables}, "NAME,...",
                          "the tables to write: locations, regions, communicators, metrics, calls, messages, samples, "
                          "profile, matrix, devices; and only if named: attributes, collectives, io, transfers, "
                          "callpaths, callpath_profile"}},
                        {"force", "dry-run", "summary"}};
    Job job = invocation.parse_job(syntax);
    if (output.path.empty()) {
        throw UsageError("name the file to write with -o FILE.h5, FILE.csv, FILE.pftrace, FILE.json or FILE.folded.");
    }
    job.outputs.push_back(output);
    return invocation.announce(job, export_job(invocation.ranks, job));
}

} // namespace froom::app
