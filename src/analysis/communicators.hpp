#pragma once

#include "analysis/context.hpp"
#include "parallel/shared_array.hpp"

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
    /// The member of `comm` for which `self` acts: itself, or else a member in its location group, or in the group
    /// that created it. UNDEFINED if there is none.
    [[nodiscard]] Ref<Location> member_for(Ref<Comm> comm, Ref<Location> self) const;
    struct Membership {
        /// As `member_for` gives it.
        Ref<Location> member;
        /// Within its group.
        std::uint32_t rank = undefined32;
        /// How many members the communicator has in all.
        std::uint32_t size = 0;
        /// 1 or 2 on an inter-communicator, and else 0.
        std::uint8_t side = 0;
    };
    [[nodiscard]] Membership membership(Ref<Comm> comm, Ref<Location> self) const;
    /// The communicator of an event, directly or through its window; UNDEFINED if it has none.
    [[nodiscard]] Ref<Comm> comm_of(const Event& event) const;

private:
    /// The members of a group, as a stretch of `by_rank_` and `by_process_`. Communicators share it.
    struct Roster {
        std::uint64_t begin = 0;
        std::uint64_t size = 0;
    };
    /// One group of a communicator, as positions in `rosters_`, where the first is empty.
    struct Side {
        std::uint32_t members = 0;
        std::uint32_t ranks = 0; ///< what the ranks in events count
        bool is_self = false;
    };
    struct Sides {
        Side own;
        Side other;
        bool is_inter = false;
    };
    class Builder;

    [[nodiscard]] Ref<LocationGroup> process_of(Ref<Location> location) const;
    /// The rank of the member for which `self` acts, or `undefined32`.
    [[nodiscard]] std::uint32_t rank_in(const Side& side, Ref<Location> self) const;
    [[nodiscard]] Ref<Location> member_in(const Side& side, Ref<Location> self) const;
    /// The member for which `self` acts, and the side that its ranks refer to.
    [[nodiscard]] std::pair<Ref<Location>, Side> standpoint(Ref<Comm> comm, Ref<Location> self) const;

    parallel::SharedArray<Sides> comms_;
    parallel::SharedArray<Roster> rosters_;
    parallel::SharedArray<Ref<Location>> by_rank_;
    parallel::SharedArray<std::uint32_t> by_process_;     // ranks
    parallel::SharedArray<Ref<LocationGroup>> processes_; // by location
    parallel::SharedArray<Ref<LocationGroup>> creators_;  // by location group
    parallel::SharedArray<Ref<Comm>> windows_;
};

} // namespace froom::analysis
