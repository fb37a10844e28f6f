#pragma once

#include "model/translation.hpp"
#include "unify/comm_groups.hpp"
#include "unify/near_matches.hpp"
#include "unify/unifier.hpp"

namespace froom::unify {

struct Unified {
    /// On the root.
    Definitions definitions;
    /// On the root.
    std::vector<NearMatch> matches;
    /// For the inputs that this rank added, without their time maps.
    std::map<std::uint32_t, Translation> translations;
};

/// The collective matching phase.
///
/// Each rank adds a consecutive block of the inputs, and keeps only what is distinct among them. The ranks' sets then
/// meet in a tree, and the final ids flow back down it. Ids follow first appearance, whatever the number of ranks.
class Unification {
public:
    /// With several inputs, the names of processes and communicators get their input's label.
    explicit Unification(bool several_inputs) : several_inputs_(several_inputs) {}

    /// Not collective. In ascending order of inputs.
    void add(InputIndex input, const std::string& label, Definitions definitions, FileIds ids, Findings& findings);

    Unified finish(parallel::World& world, bool stable_matching) &&;

private:
    struct Added {
        std::string label;
        FileIds ids;
        std::vector<GlobalRanks> global_ranks;
    };

    /// Returns the final ids of this rank's set.
    Renumbering reduce(parallel::World& world, Definitions& unified);
    static Translation translation_of(const Added& input, Renumbering ids);

    bool several_inputs_;
    Unifier unifier_;
    std::map<std::uint32_t, Added> added_;
    InputIds ids_;
};

} // namespace froom::unify
