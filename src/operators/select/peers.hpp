#pragma once

#include "operators/cleanup/cleanup.hpp"
#include "operators/edits/marks.hpp"
#include "operators/select/roster.hpp"

namespace froom::operators::selecting {

/// On the root: for each location, whether its process keeps some of its threads and loses others. Empty if none does.
Choice torn_processes(const Choice& chosen, const Definitions& definitions);

/// Collective: marks the events that make no sense without the dropped locations, and returns their types. The trace
/// still has the dropped threads of torn processes, since these may hold any part of a message or a task.
EventTypes mark_orphans(parallel::World& world, Trace& trace, const Roster& roster, std::span<const std::uint8_t> torn,
                        Marks& marks, UsageBounds& usage);

} // namespace froom::operators::selecting
