#pragma once

#include "analysis/replay/script.hpp"

namespace froom::analysis::replay {

struct Rehearsed {
    /// The positions of the outermost loops in which a message, a request or a collective reaches beyond its iteration.
    /// Any iterations of the others can be left out, and the rest still pairs up as it did.
    std::set<std::size_t> entangled;
    /// For a collective, `LoggedCall::sent` has become its count, and `received` the place here of its list of counts:
    /// their number, and then they.
    io::ScratchArray<std::uint64_t> counts;
};

/// Plays the script through without MPI, which shows that it ends, and refuses it otherwise. A receive without a sender
/// gets the one whose message is waiting once no rank can go on.
Rehearsed rehearse(parallel::World& world, Script& script);

} // namespace froom::analysis::replay
