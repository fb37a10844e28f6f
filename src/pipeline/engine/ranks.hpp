#pragma once

#include "froom/ranks.hpp"
#include "parallel/world.hpp"

namespace froom {

/// One rank for each process, whatever the threads.
parallel::World& world_of(const Ranks& ranks);

/// Collective: calls `work` on every thread of every process, inside `World::together`.
void on_every_rank(const Ranks& ranks, const std::function<void(parallel::World&)>& work);

} // namespace froom
