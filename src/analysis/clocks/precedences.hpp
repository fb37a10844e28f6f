#pragma once

#include "analysis/clocks/correction.hpp"
#include "analysis/survey.hpp"

namespace froom::analysis::clocks {

/// An event of a message or of a collective.
struct Endpoint {
    Ticks time = 0;
    std::uint64_t position = 0;
    std::uint32_t location = 0;
    ClockIndex clock = 0;
    /// It cannot happen before any of the endpoints that precede it in its list and do not wait.
    bool waits = false;
    /// Set throughout a list in which all wait for all. Its first half are their begins, and its second their ends.
    bool is_mutual = false;
    bool ends_list = false;
};

/// What must happen before what, with one list of endpoints for each message and collective. A list begins with a cause
/// and ends with a waiter. Each is on one rank, in scratch space.
class Precedences {
public:
    /// Collective: reads the events. `clock_of` has this rank's locations.
    Precedences(Survey& survey, const std::map<Ref<Location>, ClockIndex>& clock_of);

    /// Not collective.
    void for_each(const std::function<void(std::span<const Endpoint>)>& visit) const;

    parallel::World& world;
    /// On this rank, the messages that run backwards on a single clock. They are in no list.
    std::uint64_t reversed_within_clocks = 0;
    /// The earliest time of each clock on this rank.
    std::map<ClockIndex, Ticks> first_times;

private:
    class Collector;
    io::ScratchArray<Endpoint> endpoints_;
};

/// The lists that corrected clocks leave violated.
struct Violations {
    struct OfClock {
        /// The lists in which it is the first to be early.
        std::uint64_t lists = 0;
        /// By how much it is early at most.
        Ticks worst = 0;
    };
    std::map<ClockIndex, OfClock> by_clock;
    FROOM_FIELDS(by_clock)

    [[nodiscard]] std::uint64_t total() const;
};

/// Collective; the same on every rank. Without lines, the clocks are taken as they are.
Violations find_violations(const Precedences& precedences, const std::vector<Line>& lines);

} // namespace froom::analysis::clocks
