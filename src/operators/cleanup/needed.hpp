#pragma once

#include "operators/cleanup/cleanup.hpp"

namespace froom::operators {

/// The definitions that stay in a sweep, if the events use `usage`. The definitions are not changed.
analysis::Usage needed(Definitions& definitions, analysis::Usage usage, Sweep sweep);

/// Removes all other definitions, also from the groups that list them, and returns the new ids.
Renumbering keep_only(Definitions& definitions, const analysis::Usage& kept);

} // namespace froom::operators
