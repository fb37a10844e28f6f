#pragma once

#include "pipeline/engine/join_parts.hpp"

namespace froom::pipeline {

/// What all ranks know of the runs that were made of parts.
struct JointRuns {
    struct Communicator {
        /// UNDEFINED if nothing on it can be paired.
        Ref<Comm> id;
        /// The ascending numbers of its members.
        std::vector<std::uint32_t> ranks;
        bool is_guess = false;
        FROOM_FIELDS(id, ranks, is_guess)
    };
    struct Input {
        /// Of its processes.
        std::vector<std::uint32_t> ranks;
        /// Where its shared communicators are in `comms`.
        std::vector<std::uint32_t> comms;
        FROOM_FIELDS(ranks, comms)
    };

    std::vector<Communicator> comms;
    std::map<std::uint32_t, Input> inputs;
    FROOM_FIELDS(comms, inputs)
};

/// Collective: finds `Partners::is_paired` for each part.
///
/// Readers of OTF2 take the n-th call of each member for one operation, but the profiles of ranks begin and end at
/// different points. So the calls of a step count if all members make the same. Of the others, those count that all
/// members are in at one moment.
void pair_calls(parallel::World& world, const JointRuns& joint, std::vector<PartInput>& parts);

} // namespace froom::pipeline
