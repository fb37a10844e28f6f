#pragma once

#include "analysis/diagnosis/diagnosis.hpp"

namespace froom::analysis {

/// The rank that holds up the steps of a run.
struct Straggler {
    std::uint32_t rank = 0;
    /// Its part of the run's blame, from 0 to 1.
    double share = 0;
    /// Where it has the most blame beyond the mean of the other ranks.
    Ref<Region> region;
};

/// Nothing unless one rank causes clearly more waiting than all others, and enough to matter.
std::optional<Straggler> straggler_of(const Diagnosis& diagnosis, std::uint32_t run);

} // namespace froom::analysis
