#pragma once

// What each rank does at each place of a skeleton, as tapes.

#include "analysis/replay/rehearsal.hpp"
#include "sinks/skeleton/tapes.hpp"

namespace froom::sinks::skeleton {

using analysis::loops::Node;

/// A node of the model, as a place in the program.
struct Site {
    std::size_t number = 0;
    /// The statements that its calls need.
    std::vector<std::string> forms;
    /// For a loop that is shortened: its position among those, and the iterations that it keeps, from 0.
    std::optional<std::size_t> shortened;
    std::vector<std::uint64_t> kept;
    /// For a loop that all ranks which come to it repeat equally often: how often. It then has no tape.
    std::optional<std::uint64_t> count;
};

struct Recording {
    std::map<const Node*, Site> sites;
    /// The site for the computing after the last call.
    std::size_t last_site = 0;
    /// For each communicator of the script, its number in the program: 0 for the world, and 1 for MPI_COMM_SELF.
    std::vector<std::size_t> comms;

    Tape tapes;
    /// By player and site, the starts of its two tapes.
    std::vector<std::size_t> starts;
    std::size_t depth = 1;
    std::size_t slots = 1;
    std::uint64_t most_sent = 0;
    std::uint64_t buffered = 0;
    /// For each shortened loop: the time of all its iterations, and of those that it keeps.
    std::vector<std::pair<Ticks, Ticks>> loop_times;
    /// From the end of MPI_Init to the start of MPI_Finalize, on the rank that takes longest.
    Ticks length = 0;
};

/// Adds the tapes of all players. The sites and communicators must be set.
void record_players(parallel::World& world, const analysis::replay::Script& script,
                    const analysis::replay::Rehearsed& rehearsed, std::uint64_t ticks_per_second, Recording& recording);

} // namespace froom::sinks::skeleton
