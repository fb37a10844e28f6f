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
    const auto shorten = [&](const std::string& text) { output.shorten = options::parse_count("shorten", text); };
    const Syntax syntax{"Usage: froom-mpi export [LABEL=]INPUT... -o FILE [options]\n\n"
                        "Writes a trace's data for other tools.\n"
                        "  FILE.h5            tables, as HDF5\n"
                        "  FILE.csv           one table; by default, the profile\n"
                        "  FILE.pftrace[.gz]  calls, messages and samples, for Perfetto\n"
                        "  FILE.json[.gz]     the same in Chrome's trace format, which is larger\n"
                        "  FILE.folded        the time in each call path, for flame graphs and speedscope\n"
                        "  FILE.c             a program that replays the run's MPI calls\n",
                        {{"output,o", &output.path, "FILE", "the file to write; its name gives the format"},
                         {"shorten", options::Parsed{shorten}, "K", "for FILE.c: run one in K iterations"},
                         {"tables", options::Parsed{add_tables}, "NAME,...",
                          "the tables to write: locations, regions, communicators, metrics, calls, messages, samples, "
                          "profile, matrix, devices; and only if named: attributes, collectives, io, transfers, "
                          "anomalies, callpaths, callpath_profile, iterations, waits, blame, critical_path, "
                          "efficiency"}},
                        {"force", "dry-run", "summary"}};
    Job job = invocation.parse_job(syntax);
    if (output.path.empty()) {
        throw UsageError("name the file to write with -o FILE.h5, FILE.csv, FILE.pftrace, FILE.json or FILE.folded.");
    }
    job.outputs.push_back(output);
    return invocation.announce(job, export_job(invocation.ranks, job));
}

} // namespace froom::app
