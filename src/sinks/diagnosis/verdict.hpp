#pragma once

#include "analysis/diagnosis/diagnosis.hpp"

namespace froom::sinks {

/// The one to three sentences that matter most.
std::string verdict_of(const analysis::Diagnosis& diagnosis);

} // namespace froom::sinks
