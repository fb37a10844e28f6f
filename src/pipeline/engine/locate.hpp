#pragma once

#include "froom/job.hpp"
#include "pipeline/engine/session.hpp"

namespace froom::pipeline {

/// One archive or log that a job's inputs stand for.
struct Located {
    /// Of the anchor, for an archive.
    std::string path;
    std::string label;
    bool is_archive = false;
    /// Its position in `Job::inputs`.
    std::size_t entry = 0;
    /// What opening it costs, in bytes.
    std::uint64_t weight = 0;
    Nanoseconds written = 0;
    FROOM_FIELDS(path, label, is_archive, entry, weight, written)
};

inline constexpr std::size_t max_inputs = 1'000'000;

/// Collective: the inputs of a job, with unique labels. Only the root looks at the file system. With `job.salvage`,
/// a run that has left no anchor is noted and left out.
std::vector<Located> locate_inputs(Session& session, const Job& job);

} // namespace froom::pipeline
