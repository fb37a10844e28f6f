#pragma once

#include "analysis/diagnosis/diagnosis.hpp"

namespace froom::sinks {

/// The one to three sentences that matter most.
std::string verdict_of(const analysis::Diagnosis& diagnosis);
/// One screen, the most important thing first.
std::string diagnosis_text(const analysis::Diagnosis& diagnosis);
std::string diagnosis_json(const analysis::Diagnosis& diagnosis);

} // namespace froom::sinks
