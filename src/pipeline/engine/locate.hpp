#pragma once

#include "froom/job.hpp"
#include "pipeline/engine/session.hpp"

namespace froom::pipeline {

/// One archive or log that a job's inputs stand for.
struct Located {
    /// Of the anchor, for an archive.
    std::string path;
    std::string label;
    /// Where the label was taken from the path since the name repeats: the name with its number, which means it too.
    std::string numbered_label;
    bool is_archive = false;
    /// Its position in `Job::inputs`.
    std::size_t entry = 0;
    /// What opening it costs, in bytes.
    std::uint64_t weight = 0;
    Nanoseconds written = 0;
    /// The path without links. An anchor may still be one itself.
    std::string resolved;
    /// Where those of an archive's files and folders lead that are links; a log's other files.
    std::vector<std::string> linked;
    /// Those of `companion_names` that lie beside the anchor, if its folder was listed.
    std::optional<std::vector<std::string>> companions;
    /// For a log, the files of its other threads.
    std::vector<std::string> more_files;
    FROOM_FIELDS(path, label, numbered_label, is_archive, entry, weight, written, resolved, linked, companions,
                 more_files)
};

inline constexpr std::size_t max_inputs = 1'000'000;

/// Collective: the inputs of a job, with unique labels. Says what it takes from a folder of logs, and what it passes
/// over. With `job.salvage`, a run that has left no anchor is noted and left out.
std::vector<Located> locate_inputs(Session& session, const Job& job);

/// Throws if there are too many.
void check_input_count(std::size_t inputs);

} // namespace froom::pipeline
