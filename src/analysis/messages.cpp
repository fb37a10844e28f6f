#include "analysis/messages.hpp"

#include "parallel/shuffle.hpp"

#include <unordered_map>

namespace froom::analysis {
namespace pairing {

/// A send or a receive, on its way to the rank that pairs it.
struct ChannelEnd {
    Ref<Location> sender;
    Ref<Location> receiver;
    Ref<Comm> comm;
    std::uint32_t tag = 0;
    /// When and where it was posted, which decides its turn.
    Ticks posted = 0;
    std::uint64_t posted_at = 0;
    MessageEnd end;

    [[nodiscard]] auto channel() const { return std::tuple(sender.id, receiver.id, comm.id, tag); }
    friend bool operator<(const ChannelEnd& a, const ChannelEnd& b) {
        if (a.sender != b.sender || a.receiver != b.receiver || a.comm != b.comm || a.tag != b.tag) {
            return a.channel() < b.channel();
        }
        if (a.posted != b.posted) {
            return a.posted < b.posted;
        }
        return std::tie(a.end.location.id, a.posted_at) < std::tie(b.end.location.id, b.posted_at);
    }
};

/// A request of the current stream that has not completed.
struct OpenRequest {
    ChannelEnd end;
    bool is_send = false;
};

/// Some tracers never record that a request completes. Beyond this many, the older half is taken as complete.
constexpr std::size_t most_open_requests = std::size_t{1} << 17U;

} // namespace pairing

using pairing::ChannelEnd;

struct MessagePairing::State {
    State(parallel::World& all, const Communicators& known)
        : world(all), communicators(known), sends(all), receives(all) {}

    ChannelEnd end_of(std::uint64_t position, const Event& event, bool is_send) {
        const Ref<Comm> comm = event.ref<Comm>();
        if (comm != latest_comm || !latest_member.defined()) {
            const Ref<Location> member = communicators.member_for(comm, location);
            latest_comm = comm;
            latest_member = member.defined() ? member : location;
        }
        const Ref<Location> peer = communicators.peer(comm, location, event[is_send ? Field::receiver : Field::sender]);
        return {is_send ? latest_member : peer,
                is_send ? peer : latest_member,
                comm,
                static_cast<std::uint32_t>(event[Field::msg_tag]),
                event.time,
                position,
                {location, position, event.time, event[Field::msg_length]}};
    }

    void post(parallel::Shuffle<ChannelEnd>& ends, const ChannelEnd& end) const {
        ends.add(world.owner_of(end.sender.id), end);
    }

    void open(std::uint64_t id, const pairing::OpenRequest& request) {
        complete(id);
        if (requests.size() == pairing::most_open_requests) {
            std::vector<std::uint64_t> positions;
            positions.reserve(requests.size());
            for (const auto& entry : requests) {
                positions.push_back(entry.second.end.posted_at);
            }
            const auto middle = positions.begin() + pairing::most_open_requests / 2;
            std::nth_element(positions.begin(), middle, positions.end());
            complete_before(*middle);
        }
        requests.emplace(id, request);
    }

    void complete(std::uint64_t id) {
        if (const auto request = requests.extract(id); request && request.mapped().is_send) {
            post(sends, request.mapped().end);
        }
    }

    void complete_before(std::uint64_t position) {
        for (auto entry = requests.begin(); entry != requests.end();) {
            const auto current = entry++;
            if (current->second.end.posted_at < position) {
                complete(current->first);
            }
        }
    }

    void receive(std::uint64_t id, ChannelEnd end) {
        if (const auto found = requests.find(id); found != requests.end() && !found->second.is_send) {
            end.posted = found->second.end.posted;
            end.posted_at = found->second.end.posted_at;
            requests.erase(found);
        }
        post(receives, end);
    }

    void turn_to(Ref<Location> next) {
        complete_before(undefined64);
        location = next;
        latest_member = {};
    }

    parallel::World& world;
    const Communicators& communicators;
    parallel::Shuffle<ChannelEnd> sends;
    parallel::Shuffle<ChannelEnd> receives;
    Ref<Location> location;
    Ref<Comm> latest_comm;
    Ref<Location> latest_member;
    std::unordered_map<std::uint64_t, pairing::OpenRequest> requests;
};

MessagePairing::MessagePairing(parallel::World& world, const Communicators& communicators)
    : state_(std::make_unique<State>(world, communicators)) {}

MessagePairing::~MessagePairing() = default;

void MessagePairing::add(Ref<Location> location, std::uint64_t position, const Event& event) {
    State& state = *state_;
    if (location != state.location) {
        state.turn_to(location);
    }
    switch (event.type) {
    case EventType::MpiSend:
        return state.post(state.sends, state.end_of(position, event, true));
    case EventType::MpiIsend:
        return state.open(event[Field::request_id], {state.end_of(position, event, true), true});
    case EventType::MpiIsendComplete:
        return state.complete(event[Field::request_id]);
    case EventType::MpiRecv:
        return state.post(state.receives, state.end_of(position, event, false));
    case EventType::MpiIrecvRequest:
        return state.open(event[Field::request_id], {{{}, {}, {}, 0, event.time, position, {}}, false});
    case EventType::MpiIrecv:
        return state.receive(event[Field::request_id], state.end_of(position, event, false));
    case EventType::MpiRequestCancelled:
        state.requests.erase(event[Field::request_id]);
        return;
    default:
        return;
    }
}

void MessagePairing::pair(const std::function<void(const Message&)>& visit) {
    constexpr std::uint64_t poll_interval = 1U << 16U;
    State& state = *state_;
    state.turn_to({});
    state.sends.deliver();
    state.receives.deliver();
    std::optional<ChannelEnd> send = state.sends.next();
    std::optional<ChannelEnd> receive = state.receives.next();
    for (std::uint64_t done = 1; send || receive; ++done) {
        const bool has_send = send && (!receive || send->channel() <= receive->channel());
        const bool has_receive = receive && (!send || receive->channel() <= send->channel());
        const ChannelEnd& any = has_send ? *send : *receive;
        Message message{any.comm, any.tag, any.sender, any.receiver, {}, {}};
        if (has_send) {
            message.send = std::exchange(send, state.sends.next())->end;
        }
        if (has_receive) {
            message.receive = std::exchange(receive, state.receives.next())->end;
        }
        visit(message);
        if (done % poll_interval == 0) {
            state.world.poll();
        }
    }
}

} // namespace froom::analysis
