#pragma once

#include "pipeline/commands/account.hpp"
#include "pipeline/placement/destinations.hpp"

namespace froom::pipeline {

/// Throws UsageError for a job whose steps or outputs cannot be right.
void check_outputs(const Job& job);

/// Collective: applies each output's own steps, and writes it to its place in `destinations`.
std::vector<OutputAccount> write_outputs(Session& session, const Job& job, Trace trace,
                                         const Destinations& destinations, operators::SideFiles& side_files);

} // namespace froom::pipeline
