#pragma once

// The library's entry points. All are collective: every rank passes the same arguments, and either all return or all
// throw the same Error. The root prints progress, notices and warnings to stderr.

#include "froom/error.hpp"
#include "froom/job.hpp"
#include "froom/ranks.hpp"

#include <string>
#include <vector>

namespace froom {

struct Result {
    /// On the root, what the command prints on stdout. It is meant for people, and its wording may change.
    std::string text;
    /// Whether Job::salvage left something out.
    bool incomplete = false;
};

/// Merges the inputs, applies the steps and writes the outputs.
FROOM_API Result run(const Ranks& ranks, const Job& job);

/// Like `run`, for a job that writes only data and reports. A single input that the job does not change keeps its own
/// location ids and labels.
FROOM_API Result export_job(const Ranks& ranks, const Job& job);

/// Like `export_job`, but uses only `inputs`, `outputs`, `timezone`, `sources`, `salvage`, `strict`, `force`, `sync`,
/// `quiet` and `read_from`.
FROOM_API Result extract(const Ranks& ranks, const Job& job);

/// Describes each input of the job, as text or as JSON.
FROOM_API Result describe(const Ranks& ranks, const Job& job, bool json);

/// Says why the job is slow, as text or as JSON. The job needs no output.
FROOM_API Result analyze(const Ranks& ranks, const Job& job, bool json);

struct LoopQuery {
    /// Globs of further regions whose calls the loops are to hold.
    std::vector<std::string> regions;
    /// A sequence of calls to search for, and by how many an occurrence may differ from it.
    std::string find;
    unsigned differences = 0;
    bool json = false;
};

/// Describes the calls of each run of the job's trace as nested loops.
FROOM_API Result find_loops(const Ranks& ranks, const Job& job, const LoopQuery& query = {});

/// Checks that an archive is sound. Throws if it is damaged, and with `strict` also if it is odd.
FROOM_API Result verify(const Ranks& ranks, const std::string& archive, bool strict, bool quiet);

/// Reads "[LABEL=]PATH". An argument that exists as a path is a path.
FROOM_API Input parse_input(const std::string& argument);

/// Reads a file that lists inputs, one a line. Only the root reads it.
FROOM_API std::vector<Input> read_input_list(const Ranks& ranks, const std::string& path);

/// Makes the running job remove its unfinished output and throw. Not collective, and safe in a signal handler.
FROOM_API void request_stop() noexcept;

/// "1.2.3"
FROOM_API std::string version();

} // namespace froom
