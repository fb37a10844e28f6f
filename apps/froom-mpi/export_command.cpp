#include "command.hpp"

#include <sstream>

namespace froom::app {

Result export_command(const Invocation& invocation) {
    Job job;
    Output output{.kind = Output::Kind::data};
    std::vector<std::string> table_lists;
    auto options = option_group("Output");
    options.add_options()("output,o", po::value(&output.path)->value_name("FILE"),
                          "the file to write; its name gives the format");
    options.add_options()("tables", po::value(&table_lists)->value_name("NAME,..."),
                          "the tables to write: locations, regions, communicators, metrics, calls, messages, samples, "
                          "profile, matrix");
    const auto arguments = invocation.parse("froom-mpi export ARCHIVE -o FILE [options]\n\n"
                                            "Writes a trace's data for other tools.\n"
                                            "  FILE.h5         all tables, as HDF5\n"
                                            "  FILE.csv        one table; by default, the profile\n"
                                            "  FILE.json[.gz]  calls, messages and samples, for Perfetto",
                                            {options, conduct_options(job, true)});
    job.inputs.push_back(parse_input(only_argument(arguments, "ARCHIVE")));
    if (output.path.empty()) {
        throw UsageError("name the file to write with -o FILE.h5, FILE.csv, FILE.json or FILE.json.gz.");
    }
    for (const std::string& list : table_lists) {
        std::istringstream names(list + ",");
        for (std::string name; std::getline(names, name, ',');) {
            output.tables.push_back(name);
        }
    }
    job.outputs.push_back(output);
    return extract(invocation.ranks, job);
}

} // namespace froom::app
