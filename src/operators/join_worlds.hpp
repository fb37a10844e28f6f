#pragma once

#include "analysis/context.hpp"

namespace froom::operators {

/// Collective: moves all point-to-point events to one added communicator of all MPI ranks.
void join_worlds(Context context, Trace& trace);

} // namespace froom::operators
