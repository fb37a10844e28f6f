#pragma once

#include "analysis/context.hpp"

namespace froom::analysis {

/// Collective: the events and the span of each input, on every rank. An OTF2 stream with no stage is only peeked at.
/// `pass` comes from `world.pass()`.
std::vector<Extent> extents_by_input(parallel::World& world, const Trace& trace, Pass& pass);

/// Collective: from the trace's first event to its last, on every rank.
Span span_of(parallel::World& world, const Trace& trace);

/// Collective: the time of each input's first event, on every rank. It is cheaper than the extents.
std::vector<std::optional<Ticks>> starts_by_input(parallel::World& world, const Trace& trace);

/// Collective: whether each input has any event, on every rank. It is cheaper still.
std::vector<std::uint8_t> has_events_by_input(parallel::World& world, const Trace& trace);

/// Collective: when each input first leaves a region whose name matches the glob, on every rank.
std::vector<std::optional<Ticks>> first_leaves_by_input(parallel::World& world, const Trace& trace,
                                                        const std::string& glob);

} // namespace froom::analysis
