#pragma once

// The FROOM:: properties, which say for each location of a merge where it came from.

#include "analysis/context.hpp"

namespace froom::pipeline {

/// Turns those of an earlier merge into origins: the inputs that the locations first came with.
void forget_provenance(Definitions& definitions);

/// Numbers the origins and runs of unified inputs through, since each input has counted its own from 0.
void number_origins(Definitions& definitions, const std::vector<std::string>& labels);

/// Adds them, from `Location::input` and `input_location`.
void record_provenance(Definitions& definitions, const std::vector<std::string>& labels);

/// Collective: the origins, or else the inputs that every location names, become the trace's labels and its locations'
/// and streams' inputs.
void adopt_provenance(parallel::World& world, Trace& trace);

} // namespace froom::pipeline
