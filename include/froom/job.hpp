#pragma once

// The description of a job. The command line, a pipeline file and a C++ caller all build this. Durations, dates and
// patterns are text, as on the command line. Later releases add members, so name the ones that you set.

#include "froom/source_options.hpp"
#include "froom/steps.hpp"

#include <map>
#include <string>
#include <vector>

namespace froom {

struct Input {
    /// An anchor file, a folder, or a file of another format.
    std::string path;
    /// By default, the folder's name or the file's stem.
    std::string label;
    /// The wall-clock time of the input's global offset.
    std::string origin;
    /// Moves the input after alignment.
    std::string shift;
    /// Applied to this input alone, before the merge.
    std::vector<Step> steps;
};

struct Output {
    enum class Kind {
        archive, ///< a folder with traces.otf2
        data,    ///< .h5, .csv, .json or .json.gz, by the name
        report,  ///< an HTML page, or a picture if the name ends in .svg
    };

    std::string path;
    Kind kind = Kind::archive;
    /// Applied for this output alone, after the job's steps.
    std::vector<Step> steps;
    /// For data: the tables to write. Empty for the default.
    std::vector<std::string> tables;
    /// For a skeleton: the number by which the counts of its main loops are divided.
    unsigned shorten = 1;
    /// For a report: its heading. By default, the names of the runs.
    std::string title;
};

enum class Matching { stable, exact };
enum class Worlds { apart, joined };
enum class Reader { own, libotf2 };

struct Job {
    std::vector<Input> inputs;
    std::vector<MetricInput> metrics;
    std::vector<Step> steps;
    std::vector<Output> outputs;

    Matching match = Matching::stable;
    Worlds world = Worlds::apart;
    /// "auto", "wall", "raw", "start", "mtime", "messages" or "region:GLOB".
    std::string align = "auto";
    /// Origins and shifts by label. They also reach the archives found beneath a folder.
    std::map<std::string, std::string> origins;
    std::map<std::string, std::string> shifts;
    /// For times written without a zone. By default, this machine's.
    std::string timezone;
    SourceOptions sources;

    Reader reader = Reader::own;
    bool link_events = false;
    bool salvage = false;
    bool strict = false;
    bool force = false;
    bool sync = true;
    bool dry_run = false;
    /// No progress and no notices. Warnings are still shown.
    bool quiet = false;
    /// If set, a JSON summary is written there.
    std::string summary;
    /// The pipeline file and the lists that the job was read from. Like inputs, they are never overwritten.
    std::vector<std::string> read_from;
};

} // namespace froom
