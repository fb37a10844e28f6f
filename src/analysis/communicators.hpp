#pragma once

#include "analysis/context.hpp"

namespace froom::analysis {

/// Turns the ranks in events into locations. It handles GLOBAL_MEMBERS, COMM_SELF and both sides of an InterComm.
class Communicators {
public:
    Communicators() = default;
    explicit Communicators(const Definitions& definitions);
    /// Collective: the root's communicators, on every rank.
    static Communicators share(parallel::World& world, const Trace& trace);

    /// Whom `self` means by `rank` in an event on `comm`; UNDEFINED if nobody.
    [[nodiscard]] Ref<Location> peer(Ref<Comm> comm, Ref<Location> self, std::uint64_t rank) const;
    /// The member of `comm` for which `self` acts: itself, or else a member in its location group.
    [[nodiscard]] Ref<Location> member_for(Ref<Comm> comm, Ref<Location> self) const;
    /// The communicator of an event, directly or through its window; UNDEFINED if it has none.
    [[nodiscard]] Ref<Comm> comm_of(const Event& event) const;
};

} // namespace froom::analysis
