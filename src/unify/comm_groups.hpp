#pragma once

#include "model/definitions.hpp"
#include "model/findings.hpp"

namespace froom::unify {

/// A communicator or window whose events count ranks in the COMM_LOCATIONS group of a paradigm.
struct GlobalRanks {
    Kind kind{};
    std::uint32_t position = 0;
    OTF2_Paradigm paradigm{};
    /// How far these ranks have moved within their input.
    std::uint32_t shift = 0;
    /// The positions of the locations whose ranks do not move; see RankShifts.
    std::vector<std::uint64_t> exempt;
};

/// Brings the groups of one input into the form in which inputs can be joined: all locations of a paradigm are in its
/// first COMM_LOCATIONS group, and every communicator names a COMM_GROUP or COMM_SELF.
std::vector<GlobalRanks> normalise_comm_groups(Definitions& definitions, const std::string& label, Findings& findings);

} // namespace froom::unify
