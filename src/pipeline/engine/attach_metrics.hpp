#pragma once

#include "analysis/context.hpp"
#include "froom/job.hpp"

namespace froom::pipeline {

/// The labels of `job.metrics`, which differ from all `others`. Origins and shifts may name them.
std::vector<std::string> metric_labels(const Job& job, const std::vector<std::string>& others);

/// Collective: adds the series of `job.metrics` to the merged and aligned trace, before any step. Each file becomes
/// a further input, with a label of its own. `trace.definitions.clock.realtime` is set if the wall-clock time is known.
void attach_metrics(Context context, const Job& job, Trace& trace);

} // namespace froom::pipeline
