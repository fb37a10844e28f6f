#pragma once

// A job as a TOML file. docs/pipeline.md describes the format.

#include "froom/job.hpp"
#include "froom/ranks.hpp"

#include <string>

namespace froom {

/// Collective; only the root reads the file. A mistake in it throws UsageError, which names the line.
FROOM_API Job read_pipeline(const Ranks& ranks, const std::string& path);

/// The file for a job, with absolute paths, so that it may be saved anywhere. Not collective. Throws UsageError for
/// what a file cannot hold: a Transform, or text that is not UTF-8.
FROOM_API std::string pipeline_text(const Job& job);

} // namespace froom
