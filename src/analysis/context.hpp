#pragma once

#include "model/trace.hpp"
#include "parallel/world.hpp"

namespace froom {

/// What a collective step works with: the ranks, and this rank's findings, which the engine shows once.
struct Context {
    parallel::World& world;
    Findings& findings;
};

} // namespace froom
