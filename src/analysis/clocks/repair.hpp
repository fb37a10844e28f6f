#pragma once

#include "analysis/context.hpp"

namespace froom::analysis {

/// A process or a device whose times were all moved.
struct MovedClock {
    /// "rank 2", "GPU 0 of rank 2", and with " in RUN" where there are several runs.
    std::string name;
    /// The first that it times.
    Ref<Location> location;
    /// The seconds that were added in the middle of its exchanges with others.
    double offset = 0;
    /// The seconds that were added for each second.
    double drift = 0;
    FROOM_FIELDS(name, location, offset, drift)
};

struct ClockRepair {
    /// The messages and collectives that ended before they began, and how many of them still do.
    std::uint64_t violations = 0;
    std::uint64_t remaining = 0;
    /// The farthest first.
    std::vector<MovedClock> moved;
    /// The receipts that the logical clock had to delay after that, and the longest delay in seconds.
    std::uint64_t delayed = 0;
    double longest_delay = 0;
    /// The seconds by which all times rose together, so that none falls below tick 0.
    double lift = 0;
    FROOM_FIELDS(violations, remaining, moved, delayed, longest_delay, lift)

    [[nodiscard]] bool changed() const { return !moved.empty() || delayed != 0; }
    /// What was moved, as a sentence without its full stop. Empty if nothing was.
    [[nodiscard]] std::string describe() const;
};

/// Collective: puts a stage on the streams, and moves the markers, so that no message arrives before it leaves and no
/// rank leaves a collective before those enter for whom it waits. It reads the events once, and leaves a causal trace
/// as it is. Events keep their positions. The result is the same on every rank.
ClockRepair repair_clocks(parallel::World& world, Trace& trace);

} // namespace froom::analysis
