#pragma once

#include "clock/alignment.hpp"
#include "pipeline/engine/open.hpp"

namespace froom::pipeline {

/// Throws UsageError for an alignment, zone, origin or shift that cannot be read, or whose label no input has.
void check_times(const Job& job, const std::vector<Located>& inputs, bool some_left_out);

/// Collective: puts the inputs' streams and markers on one time axis. Returns the mode that was used.
clock::Alignment align_inputs(Session& session, const Job& job, Opened& opened);

} // namespace froom::pipeline
