#pragma once

#include "operators/operators.hpp"

namespace froom::operators {

/// Collective: `apply_step` where a later step repairs the clocks, so that a receive may seem to precede its send.
void connect_before_repair(const Connect& step, Chain& chain);

} // namespace froom::operators
