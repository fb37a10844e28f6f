#pragma once

#include "model/renumbering.hpp"

namespace froom::unify {

/// Puts definitions in the order that readers expect, and returns the new ids: one root in the system tree, the MPI
/// master locations and their groups first, and each COMM_LOCATIONS group before its COMM_GROUPs.
Renumbering arrange(Definitions& definitions);

} // namespace froom::unify
