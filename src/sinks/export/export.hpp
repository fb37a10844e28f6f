#pragma once

#include "analysis/context.hpp"
#include "froom/job.hpp"

namespace froom::sinks {

/// Throws UsageError for an unknown format or table, before any work is done.
void check_export(const Output& output);

/// Collective: writes the trace as `output` asks. The root creates `path`, which the engine then moves to
/// `output.path`. Returns, on the root, a few words on what was written.
std::string write_export(Context context, const Trace& trace, const Output& output, const std::string& path);

} // namespace froom::sinks
