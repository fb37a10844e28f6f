#pragma once

#include "model/definitions.hpp"
#include "model/stream.hpp"

#include <otf2/OTF2_Events.h>

namespace froom::analysis {

/// An event of an operation, with the call around it.
struct End {
    EventPlace place;
    Ticks time = 0;
    /// When the call around it began.
    Ticks entered = 0;
    /// For whoever adds the event.
    std::uint64_t mark = 0;
};

enum class Role : std::uint8_t {
    send,
    receive,
    probe, ///< one that leaves the message where it is
    collective,
    rma_collective,
    team,
    thread_barrier, ///< this and `finalize` have no records, and are added by those who know the regions
    finalize,
    unknown, ///< a cancellation without its request
};

/// One location's part in a message, a collective operation or a thread team.
struct Operation {
    /// The event that starts it and the one that completes it. They are one for MpiSend and MpiRecv, and where the
    /// first is missing. `done` has no place if the operation never completes.
    End post;
    End done;
    /// The length of a message, or what a member of a collective sends.
    std::uint64_t bytes = 0;
    std::uint64_t received = 0;
    /// Of a team, the position of the fork that made it, or `undefined64`.
    std::uint64_t request = 0;

    Ref<Comm> comm;
    /// Of an RMA collective, the window.
    std::uint32_t tag = 0;
    /// Locations: the member of the communicator for which the thread acts, and its peer or the root. That is
    /// `undefined32` if it is nobody, as for MPI_PROC_NULL, or unknown, as for a receive that never completes.
    std::uint32_t member = undefined32;
    std::uint32_t peer = undefined32;
    /// The member's rank in its group, and how many members the communicator has in all; 0 if that is unknown.
    std::uint32_t rank = undefined32;
    std::uint32_t size = 0;
    /// The location of an MpiImrecvRequest between its ends.
    std::uint32_t relay = undefined32;

    Role role = Role::unknown;
    OTF2_CollectiveOp op = OTF2_COLLECTIVE_OP_BARRIER;
    /// 1 or 2 on an inter-communicator, and else 0.
    std::uint8_t side = 0;
    bool has_request : 1 = false;
    bool cancelled : 1 = false;
    /// The event that starts it is missing.
    bool unposted : 1 = false;

    [[nodiscard]] bool completes() const { return done.place.defined(); }
    /// The event that names the communicator and the peer: a send's first, and the last of any other.
    [[nodiscard]] const End& named() const { return role == Role::send || !completes() ? post : done; }
};

/// What is told of the operations. Each is told once, on any rank. No member may call a collective.
class SyncListener : public Interface {
public:
    /// Says whether its partners are wanted. Those of a cancelled operation, of a request that never completes and
    /// names none, and of a completion that names none, are never sought.
    virtual bool operation(const Operation& /*operation*/) { return true; }
    /// An event of a request between its post and its completion: a test or, if `is_vital`, an MpiImrecvRequest.
    virtual void follower(const End& /*post*/, const End& /*follower*/, bool /*is_vital*/) {}
    /// Either side is null if the other has no partner. `probe` is the first that saw the message, or null. All
    /// messages of a sender come to one rank, by sender, receiver, communicator and tag.
    virtual void message(const Operation* /*send*/, const Operation* /*receive*/, const Operation* /*probe*/) {}
    /// The parts of one collective operation or team, by side and rank. Some may be missing.
    virtual void instance(std::span<const Operation> /*parts*/) {}
};

} // namespace froom::analysis
