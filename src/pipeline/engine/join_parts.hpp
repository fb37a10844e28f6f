#pragma once

#include "model/translation.hpp"
#include "parallel/world.hpp"
#include "sources/run_part.hpp"

namespace froom::pipeline {

/// An input that holds some ranks of a run, on the rank that has read it.
struct PartInput {
    std::uint32_t input = 0;
    std::string path;
    sources::RunPart part;
};

/// Collective: makes runs of the parts, defines their communicators in the unified `definitions`, and pairs their
/// calls. `translations` learn the ids of those communicators.
void join_parts(parallel::World& world, std::vector<PartInput>& parts, const std::vector<std::string>& labels,
                Definitions& definitions, std::map<std::uint32_t, Translation>& translations, Findings& findings);

} // namespace froom::pipeline
