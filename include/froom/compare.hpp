#pragma once

#include "froom/froom.hpp"

namespace froom {

struct Compared {
    Result result;
    /// On every rank: the length of the old job over that of the new one.
    double speedup = 1;
};

/// Collective: says why one job is faster than another, as text or as JSON. It does not write their outputs.
FROOM_API Compared compare(const Ranks& ranks, const Job& old_job, const Job& new_job, bool json);

} // namespace froom
