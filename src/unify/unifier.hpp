#pragma once

#include "model/renumbering.hpp"

namespace froom::unify {

/// Builds one set of definitions from several, by the rules in the table of definitions.
///
/// Absorbing only appends, and it is associative: a set that was unified from inputs 3 and 4 is absorbed just as the
/// two would have been. So ids follow first appearance, however the inputs are grouped among ranks.
class Unifier {
public:
    /// Returns the ids that the definitions of `from` have here.
    Renumbering absorb(Definitions from);

    /// After an edit, the set must be absorbed into a new unifier before anything is added to it.
    Definitions& definitions() { return unified_; }
    Definitions take() && { return std::move(unified_); }

private:
    friend class Absorption;

    Definitions unified_;
    std::array<DigestIndex, std::tuple_size_v<decltype(Definitions::tables(std::declval<Definitions&>()))>> known_;
    /// By string, the first region of that name. Only further ones are in `known_`, so most regions are never hashed.
    std::vector<Ref<Region>> first_regions_;
    /// The COMM_LOCATIONS group of each paradigm.
    std::map<OTF2_Paradigm, Ref<Group>> lists_;
};

/// Lets definitions that have become equal be one. Returns the new ids.
Renumbering unify_again(Definitions& definitions);

} // namespace froom::unify
