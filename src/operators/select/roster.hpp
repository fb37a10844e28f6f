#pragma once

#include "analysis/communicators.hpp"
#include "operators/edits/record_kinds.hpp"
#include "operators/select/choice.hpp"

namespace froom::operators::selecting {

/// How the ranks in communicators close up when locations are dropped.
class Roster {
public:
    /// Collective, for the root's choice. Also takes the dropped members out of the COMM_GROUPs, and their coordinates
    /// out of the topologies.
    Roster(parallel::World& world, Choice chosen, Trace& trace);

    [[nodiscard]] bool dropped(std::uint64_t location) const {
        return location < chosen_.size() && chosen_[location] == 0;
    }
    /// As they were before.
    [[nodiscard]] const analysis::Communicators& communicators() const { return communicators_; }
    /// Whether the event makes sense without the dropped locations: its peer and its own rank are still there.
    [[nodiscard]] bool keeps(Ref<Location> self, const Event& event) const;
    /// Gives the event's rank its new value, or UNDEFINED. It must have one.
    void shift(Ref<Location> self, Event& event) const;

    /// The kinds of events whose partners may have been on dropped locations.
    [[nodiscard]] const EventTypes& torn() const { return torn_; }

private:
    struct Member {
        std::uint64_t location = 0;
        std::uint32_t new_rank = 0;
    };
    /// A stretch of `members_`.
    struct Numbering {
        std::uint64_t begin = 0;
        std::uint64_t size = 0;
    };
    /// Positions in `numberings_`; `undefined32` where ranks stay as they are.
    struct Sides {
        std::uint32_t own = undefined32;
        std::uint32_t other = undefined32;
        bool is_inter = false;
    };

    std::uint32_t add_numbering(const std::vector<std::uint64_t>& locations);
    /// By old rank. None for `undefined32`.
    [[nodiscard]] std::span<const Member> members_of(std::uint32_t numbering) const;
    /// Returns, for each group, the numbering of its members and the one that its events use.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> close_up(Table<Group>& groups);
    void note_torn(std::span<const Member> members, OTF2_Paradigm paradigm);
    [[nodiscard]] std::uint64_t new_rank(std::uint32_t numbering, std::uint64_t rank) const;

    parallel::SharedArray<std::uint8_t> chosen_;
    analysis::Communicators communicators_;
    parallel::SharedArray<Member> members_;
    parallel::SharedArray<Numbering> numberings_;
    parallel::SharedArray<Sides> comms_;
    EventTypes torn_;
};

} // namespace froom::operators::selecting
