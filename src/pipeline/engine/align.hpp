#pragma once

#include "clock/alignment.hpp"
#include "pipeline/engine/open.hpp"

namespace froom::pipeline {

/// Throws UsageError for a zone, origin or shift that cannot be read, or whose label no input has.
void check_times(const Job& job, const std::vector<Located>& inputs, bool some_left_out);

struct Aligned {
    /// The mode that was used.
    clock::Alignment alignment;
    clock::TimeAxis axis;
};

/// Collective: the place of each input on one time axis.
Aligned align_inputs(Context context, const Job& job, const Opened& opened);

/// A trace that has just been opened, with its streams and markers moved to the axis.
Trace on_axis(Trace trace, const clock::TimeAxis& axis);

} // namespace froom::pipeline
