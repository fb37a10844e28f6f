#pragma once

#include "analysis/comparison/comparison.hpp"

namespace froom::analysis::overview {

/// Compares the first run with the second, if the job has just two with calls, and they seem to be of one code: they
/// share most names of regions, and most of each one's work. A job has one critical path, so no change is told of it.
/// The regions begin with the largest change on the busiest thread.
std::optional<Comparison> compare_with_rerun(const Diagnosis& job);

} // namespace froom::analysis::overview
