#pragma once

#include "analysis/communicators.hpp"

namespace froom::analysis {

/// The event that sends a message (MpiSend, MpiIsend) or completes its receipt (MpiRecv, MpiIrecv).
struct MessageEnd {
    Ref<Location> location;
    /// The event's position in its stream, from 0.
    std::uint64_t position = 0;
    Ticks time = 0;
    std::uint64_t bytes = 0;
};

/// A send and its receive. One of the two is missing if the other found no partner.
struct Message {
    Ref<Comm> comm;
    std::uint32_t tag = 0;
    /// The members of the communicator, for which other threads of their processes may have acted. The peer of
    /// a lone end is UNDEFINED if its rank means nobody, as MPI_PROC_NULL does.
    Ref<Location> sender;
    Ref<Location> receiver;
    std::optional<MessageEnd> send;
    std::optional<MessageEnd> receive;
};

/// Pairs sends with receives as MPI does: in order for each communicator, sender, receiver and tag, with receives in
/// the order of their posting, and without cancelled requests. The work is divided among the ranks and spills to
/// scratch files, so memory does not grow with the events.
///
/// It is fed from the caller's own reading of the streams, so that one pass serves several analyses.
class MessagePairing {
public:
    /// `communicators` must outlive this.
    MessagePairing(parallel::World& world, const Communicators& communicators);
    MessagePairing(const MessagePairing&) = delete;
    MessagePairing& operator=(const MessagePairing&) = delete;
    ~MessagePairing();

    /// Whether `add` has any use for events of this type.
    static constexpr bool wants(EventType type) {
        return type >= EventType::MpiSend && type <= EventType::MpiRequestCancelled;
    }
    /// Takes the wanted events of one stream after another, each stream in order.
    void add(Ref<Location> location, std::uint64_t position, const Event& event);

    /// Collective, once: each message goes to `visit` on exactly one rank. `visit` must not call a collective.
    /// All messages of a sender go to the same rank, where they come by sender, receiver, communicator and tag.
    void pair(const std::function<void(const Message&)>& visit);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace froom::analysis
