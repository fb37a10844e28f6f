#pragma once

#include "pipeline/commands/account.hpp"
#include "pipeline/placement/destinations.hpp"

namespace froom::pipeline {

/// Collective: refuses a job whose data or reports cannot be written in the format that their names ask for.
void check_outputs(parallel::World& world, const Job& job);

/// Collective: applies each output's own steps, and writes it to its place in `destinations`.
std::vector<OutputAccount> write_outputs(Session& session, const Job& job, Trace trace,
                                         const Destinations& destinations, operators::AnonymizeState& anonymizing);

/// Collective: applies each output's own steps, and counts what would be written.
Preview preview_outputs(Session& session, const Job& job, const Trace& trace, operators::AnonymizeState& anonymizing);

} // namespace froom::pipeline
