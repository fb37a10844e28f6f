#pragma once

// The FROOM:: properties, which say for each location of a merge where it came from.

#include "analysis/context.hpp"

namespace froom::pipeline {

/// Removes those of an earlier merge.
void forget_provenance(Definitions& definitions);

/// Adds them, from `Location::input` and `input_location`.
void record_provenance(Definitions& definitions, const std::vector<std::string>& labels);

/// Collective: if every location has them, they become the trace's labels and its locations' and streams' inputs.
void adopt_provenance(parallel::World& world, Trace& trace);

} // namespace froom::pipeline
