#pragma once

#include "analysis/usage.hpp"
#include "model/renumbering.hpp"

namespace froom::operators {

/// Which definitions go if nothing uses them. Each includes those before it.
enum class Sweep : std::uint8_t {
    nothing,
    strings,
    most,      ///< all but the locations and their places, the topologies and each run's MPI_COMM_WORLD
    and_places ///< location groups and system tree nodes too
};

/// What the events on this rank refer to, as far as an operator's survey can tell before its marks are final.
struct UsageBounds {
    analysis::Usage sure;
    analysis::Usage doubtful;
};

/// The work that operators leave for `clean_up`, so that several in a row share it.
struct Cleanup {
    bool edited = false;
    Sweep sweep = Sweep::nothing;
    /// Of the events as they now are. Without it, `clean_up` has to read them.
    std::optional<UsageBounds> usage;
    /// The strings that definitions have given up for others.
    analysis::Usage old_names;

    void widen(Sweep wanted) {
        edited = true;
        sweep = std::max(sweep, wanted);
    }
    void events_changed(Sweep wanted, std::optional<UsageBounds> seen) {
        widen(wanted);
        usage = std::move(seen);
    }
};

/// Collective: removes unused definitions, unifies equal ones, and arranges the rest.
void clean_up(parallel::World& world, Trace& trace, Cleanup cleanup);

/// Collective: gives events and streams the ids that the root passes. A stream whose location has none is dropped,
/// and so is an attribute whose value has none. If the root knows what the events use, and that keeps its ids,
/// they are left alone.
void renumber_streams(parallel::World& world, Trace& trace, Renumbering renumbering,
                      const std::optional<analysis::Usage>& used);

} // namespace froom::operators
