#pragma once

#include "analysis/context.hpp"
#include "froom/job.hpp"

namespace froom::sinks {

/// Whether an output is one, by its name. Throws UsageError if it has options of another format, or if another has its.
bool is_skeleton(const Output& output);

/// Collective: the root writes to `path` a C program that replays the trace's run, with the counts of its main loops
/// divided by `shorten`. Returns, on the root, a few words on what was written.
std::string write_skeleton(Context context, const Trace& trace, std::uint64_t shorten, const std::string& path);

} // namespace froom::sinks
