#pragma once

#include "analysis/survey.hpp"
#include "model/region_set.hpp"
#include "operators/cleanup/cleanup.hpp"
#include "operators/edits/marks.hpp"
#include "operators/edits/record_kinds.hpp"

namespace froom::operators::filtering {

/// What goes.
struct Criteria {
    RegionSet regions;
    EventTypes types;
    /// Calls that are shorter, from their Enter to their Leave.
    Ticks least = 0;
};

struct Judged {
    UsageBounds usage;
    EventTypes lost;
};

/// Collective: marks the events that go, each Enter, Leave and sample with its synchronous metrics.
Judged judge(analysis::Survey& survey, const Criteria& criteria, Marks& marks);

} // namespace froom::operators::filtering
