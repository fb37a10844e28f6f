#pragma once

// The GPUs, steps and energy of a diagnosis.

#include "analysis/diagnosis/diagnosis.hpp"
#include "model/json.hpp"

namespace froom::sinks {

/// For the verdict: a sentence after a blank, if the GPUs lose much of their time. Otherwise empty.
std::string gpu_sentence(const analysis::Diagnosis& diagnosis);
/// Sections of the screen, each after an empty line.
std::string resources_text(const analysis::Diagnosis& diagnosis);

Json gpus_json(const analysis::Diagnosis& diagnosis);
Json steps_json(const analysis::Diagnosis& diagnosis);
Json energy_json(const analysis::Diagnosis& diagnosis);

} // namespace froom::sinks
