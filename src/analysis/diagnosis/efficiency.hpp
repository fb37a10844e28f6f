#pragma once

#include "analysis/diagnosis/replay.hpp"
#include "analysis/diagnosis/second_reading.hpp"

namespace froom::analysis::diagnosing {

/// Collective: gives each of the root's runs its threads, efficiency and load by region. `own` are this rank's
/// locations, and the other lists the root's, by location.
void rate_runs(const Setting& setting, SecondReading& reading, const std::vector<LocationFacts>& own,
               const std::vector<LocationFacts>& all, const std::vector<Replay::Ideal>& ideal, Diagnosis& diagnosis);

} // namespace froom::analysis::diagnosing
