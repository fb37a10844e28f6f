#pragma once

#include "analysis/diagnosis/diagnosis.hpp"

namespace froom::sinks {

/// One screen, the most important thing first.
std::string diagnosis_text(const analysis::Diagnosis& diagnosis);
std::string diagnosis_json(const analysis::Diagnosis& diagnosis);

} // namespace froom::sinks
