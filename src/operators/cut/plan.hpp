#pragma once

#include "analysis/survey.hpp"
#include "operators/cleanup/cleanup.hpp"
#include "operators/cut/windows.hpp"
#include "operators/edits/inserting.hpp"
#include "operators/edits/marks.hpp"
#include "operators/edits/record_kinds.hpp"

#include <set>

namespace froom::operators::cutting {

/// What is open on one location at the edges of the window.
struct Edges {
    /// The positions of the calls and links that move forward to the first edge unless they are marked, ascending.
    std::vector<std::uint64_t> carried;
    /// Of the events before this position, only those that move forward need be read again.
    std::uint64_t passable = undefined64;
    StrictMetrics first_metrics;
    StrictMetrics last_metrics;
};

/// An event for the last edge. Its place is that of its opener, with which it goes, and the latest opener comes first.
struct Closer : Insertion {
    friend bool operator<(const Closer& a, const Closer& b) {
        return std::tie(a.place.location, b.place.position, a.order) <
               std::tie(b.place.location, a.place.position, b.order);
    }
};

/// A communicator or a window.
using Lifetime = std::pair<Kind, std::uint64_t>;

/// Whose creation or destruction the event is, if it is one.
std::optional<Lifetime> lifetime_of(const Event& event);

/// Whether the event leads up to a receive. Before the window, a mark on such an event moves it to the first edge.
constexpr bool prepares_receive(EventType type) {
    return type == EventType::MpiIrecvRequest || type == EventType::MpiProbe || type == EventType::MpiImrecvRequest;
}

/// What a cut does to the streams of this rank.
struct Plan {
    Plan(parallel::World& world, Windows kept) : windows(std::move(kept)), marks(world), closers(world) {}

    Windows windows;
    Marks marks;
    std::map<Ref<Location>, Edges> edges;
    analysis::Notes<Closer> closers;
    /// Whether a lifetime is whole. One that loses a creation or a destruction loses all. The same on every rank.
    std::map<Lifetime, bool> lifetimes;
    /// Whether some location was not read to its end, so that `lifetimes` may lack those outside the window.
    bool stopped_early = false;
    EventTypes lost;
    UsageBounds usage;
};

/// Collective: reads the streams until all that was open in the window is settled.
std::unique_ptr<Plan> plan_cut(analysis::Survey& survey, const Windows& windows);

} // namespace froom::operators::cutting
