#pragma once

#include "parallel/world.hpp"

namespace froom::parallel {

class Processes;

/// Collective over `processes`, which is null for this process alone: calls `work` on `threads` threads of each, as
/// the ranks of one World, inside `World::together`. The calling thread is the first of its process. If the system
/// refuses a thread, all processes work with fewer.
void run_on_threads(int threads, const std::function<void(World&)>& work, Processes* processes = nullptr);

} // namespace froom::parallel
