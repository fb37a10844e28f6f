#pragma once

#include "operators/common/record_kinds.hpp"
#include "operators/common/tidy.hpp"
#include "operators/common/verdicts.hpp"

#include <set>

namespace froom::operators::cutting {

/// What is open on one location at the edges of the window. Each goes if the event that opened it is condemned.
struct Edges {
    /// The positions of the events that move forward to the first edge, ascending.
    std::vector<std::uint64_t> carried;
    /// The events for the last edge, each with the position of its opener, descending.
    std::vector<std::pair<std::uint64_t, Event>> closers;
    /// The latest values of the metrics that every Enter and Leave must have.
    std::vector<Event> first_metrics;
    std::vector<Event> last_metrics;
};

/// A communicator or a window.
using Lifetime = std::pair<Kind, std::uint64_t>;

/// Whose creation or destruction the event is, if it is one.
std::optional<Lifetime> lifetime_of(const Event& event);

/// What a cut does to the streams of this rank.
struct Plan {
    Span window;
    Verdicts verdicts;
    std::map<Ref<Location>, Edges> edges;
    /// Those that lose a creation or a destruction, and so lose all. The same on every rank.
    std::set<Lifetime> broken_lifetimes;
    EventTypes lost;
    Sightings sightings;
};

/// Collective: reads the streams once, and fills in a plan that has its window.
void survey(parallel::World& world, const Trace& trace, Plan& plan);

} // namespace froom::operators::cutting
