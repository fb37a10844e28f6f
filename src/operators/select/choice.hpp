#pragma once

#include "froom/steps.hpp"
#include "model/trace.hpp"

namespace froom::operators::selecting {

/// For each location, whether it stays.
using Choice = std::vector<std::uint8_t>;

/// On the root.
Choice choose_locations(const Select& step, const Trace& trace, Findings& findings);
/// On the root. Throws Error if nothing would stay.
void require_any(const Choice& chosen, const Trace& trace);

} // namespace froom::operators::selecting
