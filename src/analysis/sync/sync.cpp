#include "analysis/sync/sync.hpp"

#include "analysis/sync/requests.hpp"

namespace froom::analysis {
namespace synchronising {

/// Sender, receiver, communicator and tag.
std::pair<std::uint64_t, std::uint64_t> channel_of(const Operation& end) {
    const bool sends = end.role == Role::send;
    return {std::uint64_t{sends ? end.member : end.peer} << 32U | (sends ? end.peer : end.member),
            std::uint64_t{end.comm.id} << 32U | end.tag};
}

struct ByChannel {
    static std::uint64_t bucket(const Operation& end) { return channel_of(end).first; }
    bool operator()(const Operation& a, const Operation& b) const {
        const auto first = channel_of(a);
        const auto second = channel_of(b);
        return first != second ? first < second
                               : std::tie(a.post.time, a.post.place) < std::tie(b.post.time, b.post.place);
    }
};

/// All members go through the operations of a series in one order.
auto series_of(const Operation& part) {
    return std::tuple(part.role, part.comm.id, part.tag);
}

struct ByMember {
    bool operator()(const Operation& a, const Operation& b) const {
        return std::tuple(series_of(a), a.member, a.post.time, a.post.place) <
               std::tuple(series_of(b), b.member, b.post.time, b.post.place);
    }
};

struct NumberedPart {
    std::uint64_t number = 0;
    Operation part;

    [[nodiscard]] std::uint64_t bucket() const {
        constexpr std::uint64_t most = (1U << 30U) - 1;
        const std::uint64_t comm = std::min<std::uint64_t>(part.comm.id, most);
        return static_cast<std::uint64_t>(part.role) << 60U | comm << 30U |
               (comm == most || part.tag != 0 ? most : std::min(number, most));
    }
    [[nodiscard]] auto instance() const { return std::pair(series_of(part), number); }
    friend bool operator<(const NumberedPart& a, const NumberedPart& b) {
        const auto key = [](const NumberedPart& one) {
            const Operation& of = one.part;
            return std::tie(of.role, of.comm.id, of.tag, one.number, of.side, of.rank, of.member);
        };
        return key(a) < key(b);
    }
};

} // namespace synchronising

class Sync::State {
public:
    State(const Survey& survey, const Communicators& communicators, SyncListener& listener)
        : survey_(survey), world_(survey.world), communicators_(communicators), listener_(listener),
          requests_(world_, listener, [this](const Operation& operation) { resolved(operation); }), sends_(world_),
          receives_(world_), parts_(world_) {}

    void begin(Ref<Location> location) {
        location_ = location;
        memberships_.fill({});
        requests_.begin(location, survey_.process_of(location));
    }

    void add(const Event& event, const End& end) {
        using enum EventType;
        using Verb = Requests::Verb;
        switch (event.type) {
        case MpiSend:
            return resolved(named(Role::send, event, end));
        case MpiRecv:
            return resolved(named(Role::receive, event, end));
        case MpiIsend:
            return requests_.add(Verb::posts, named(Role::send, event, end));
        case MpiIsendComplete:
            return requests_.add(Verb::completes, nameless(Role::send, event, end));
        case MpiIrecvRequest:
            return requests_.add(Verb::posts, nameless(Role::receive, event, end));
        case MpiIrecv:
            return requests_.add(Verb::completes_and_names, named(Role::receive, event, end));
        case MpiRequestTest:
            return requests_.add(Verb::tests, nameless(Role::unknown, event, end));
        case MpiRequestCancelled:
            return requests_.add(Verb::completes, nameless(Role::unknown, event, end));
        case NonBlockingCollectiveRequest:
            return requests_.add(Verb::posts, nameless(Role::collective, event, end));
        case NonBlockingCollectiveComplete:
            return requests_.add(Verb::completes_and_names, named(Role::collective, event, end));
        case MpiProbe:
            return event[Field::message_id] == undefined64
                       ? resolved(named(Role::probe, event, end))
                       : requests_.add_for_message(Verb::posts, event[Field::message_id],
                                                   named(Role::receive, event, end));
        case MpiMrecv:
        case MpiImrecvRequest:
            return requests_.add_for_message(event.type == MpiMrecv ? Verb::completes : Verb::relays,
                                             event[Field::message_id], nameless(Role::receive, event, end));
        case MpiImrecv:
            return requests_.add(Verb::completes, nameless(Role::receive, event, end));
        default:
            return add_bracket(event, end);
        }
    }

    void add_thread_barrier(const End& enter, const End& leave) {
        if (!teams_.empty()) {
            Operation barrier = teams_.back();
            barrier.role = Role::thread_barrier;
            barrier.post = enter;
            barrier.done = leave;
            resolved(barrier);
        }
    }

    void end() {
        requests_.end();
        abandon(collective_);
        abandon(rma_collective_);
        for (; !teams_.empty(); teams_.pop_back()) {
            resolved(teams_.back());
        }
        forks_.clear();
    }

    void resolved(const Operation& operation) {
        if (!listener_.operation(operation) || operation.cancelled || operation.member == undefined32) {
            return;
        }
        if (operation.role == Role::send) {
            sends_.add(world_.owner_of(operation.member), operation);
        } else if (operation.role == Role::receive || operation.role == Role::probe) {
            receives_.add(world_.owner_of(operation.peer), operation);
        } else if (operation.size == 1) { // every process has its own COMM_SELF under one id
            listener_.instance({&operation, 1});
        } else {
            parts_.add(world_.owner_of(operation.member), operation);
        }
    }

    void finish() {
        requests_.finish();
        pair_messages();
        gather_instances();
    }

private:
    static Operation nameless(Role role, const Event& event, const End& end) {
        Operation operation{end, end};
        operation.role = role;
        operation.cancelled = event.type == EventType::MpiRequestCancelled;
        operation.has_request = event.has(Field::request_id);
        operation.request = operation.has_request ? event[Field::request_id] : 0;
        operation.bytes = event.has(Field::msg_length) ? event[Field::msg_length] : 0;
        return operation;
    }

    Operation named(Role role, const Event& event, const End& end) {
        Operation operation = nameless(role, event, end);
        operation.comm = communicators_.comm_of(event);
        auto& [known, membership] = memberships_[operation.comm.id % memberships_.size()];
        if (known != operation.comm || !known.defined()) {
            known = operation.comm;
            membership = communicators_.membership(known, location_);
        }
        const bool is_member = membership.member.defined() && role != Role::team;
        operation.member = static_cast<std::uint32_t>((is_member ? membership.member : location_).id);
        operation.rank = membership.rank;
        operation.size = operation.comm.defined() ? membership.size : 1;
        operation.side = membership.side;
        if (const std::uint8_t slot = event.spec().rank_slot; slot != EventSpec::absent) {
            const bool is_own_root = event.has(Field::root) && event.fields[slot] == OTF2_COLLECTIVE_ROOT_SELF;
            const Ref<Location> peer = communicators_.peer(operation.comm, location_, event.fields[slot]);
            operation.peer = is_own_root ? operation.member : static_cast<std::uint32_t>(peer.id);
        }
        if (event.has(Field::collective_op)) {
            const bool is_rma = role == Role::rma_collective;
            operation.op = static_cast<OTF2_CollectiveOp>(event[Field::collective_op]);
            operation.bytes = event[is_rma ? Field::bytes_sent : Field::size_sent];
            operation.received = event[is_rma ? Field::bytes_received : Field::size_received];
            operation.tag = is_rma ? event.ref<RmaWin>().id : 0;
        } else if (event.has(Field::msg_tag)) {
            operation.tag = static_cast<std::uint32_t>(event[Field::msg_tag]);
        }
        return operation;
    }

    /// For what begins and ends on one location.
    void add_bracket(const Event& event, const End& end) {
        using enum EventType;
        const bool is_rma = event.type == RmaCollectiveBegin || event.type == RmaCollectiveEnd;
        const Role role = is_rma ? Role::rma_collective : Role::collective;
        std::optional<Operation>& begun = is_rma ? rma_collective_ : collective_;
        if (event.type == MpiCollectiveBegin || event.type == RmaCollectiveBegin) {
            abandon(begun);
            begun = nameless(role, event, end);
        } else if (event.type == MpiCollectiveEnd || event.type == RmaCollectiveEnd) {
            Operation whole = named(role, event, end);
            whole.unposted = !begun;
            whole.post = begun ? begun->post : end;
            begun.reset();
            resolved(whole);
        } else if (event.type == ThreadFork || event.type == OmpFork) {
            forks_.push_back(end.place.position);
        } else if (event.type == ThreadTeamBegin) {
            Operation& team = teams_.emplace_back(named(Role::team, event, end));
            team.done = {};
            team.request = forks_.empty() ? undefined64 : std::exchange(forks_.back(), undefined64);
        } else if (event.type == ThreadTeamEnd && !teams_.empty()) {
            teams_.back().done = end;
            resolved(teams_.back());
            teams_.pop_back();
        } else if ((event.type == ThreadJoin || event.type == OmpJoin) && !forks_.empty()) {
            forks_.pop_back();
        }
    }

    void abandon(std::optional<Operation>& begun) {
        if (begun) {
            begun->done = {};
            resolved(*begun);
            begun.reset();
        }
    }

    void pair_messages() {
        using synchronising::channel_of;
        sends_.deliver();
        receives_.deliver();
        std::optional<Operation> send = sends_.next();
        std::optional<Operation> receive = receives_.next();
        std::optional<Operation> probe;
        while (send || receive) {
            if (receive && receive->role == Role::probe) {
                probe = probe && channel_of(*probe) == channel_of(*receive) ? probe : receive;
                receive = receives_.next();
                continue;
            }
            const bool has_send = send && (!receive || channel_of(*send) <= channel_of(*receive));
            const bool has_receive = receive && (!send || channel_of(*receive) <= channel_of(*send));
            const bool has_probe = has_receive && probe && channel_of(*probe) == channel_of(*receive);
            listener_.message(has_send ? &*send : nullptr, has_receive ? &*receive : nullptr,
                              has_probe ? &*probe : nullptr);
            if (has_send) {
                send = sends_.next();
            }
            if (has_receive) {
                receive = receives_.next();
                probe.reset();
            }
            world_.step();
        }
    }

    void gather_instances() {
        using namespace synchronising;
        parallel::Shuffle<NumberedPart> numbered(world_);
        parts_.deliver();
        NumberedPart latest;
        while (const auto part = parts_.next()) {
            const bool goes_on = series_of(*part) == series_of(latest.part) && part->member == latest.part.member;
            latest = {goes_on ? latest.number + 1 : 0, *part};
            numbered.add(world_.owner_of(part->comm.id + latest.number), latest);
            world_.step();
        }
        numbered.deliver();
        std::vector<Operation> parts;
        for (auto next = numbered.next(); next; parts.clear()) {
            for (const auto instance = next->instance(); next && next->instance() == instance; next = numbered.next()) {
                parts.push_back(next->part);
                world_.step();
            }
            listener_.instance(parts);
        }
    }

    const Survey& survey_;
    parallel::World& world_;
    const Communicators& communicators_;
    SyncListener& listener_;
    Requests requests_;
    parallel::Shuffle<Operation, synchronising::ByChannel> sends_;
    parallel::Shuffle<Operation, synchronising::ByChannel> receives_;
    parallel::Shuffle<Operation, synchronising::ByMember> parts_;

    Ref<Location> location_;
    std::array<std::pair<Ref<Comm>, Communicators::Membership>, 16> memberships_; // the latest, by communicator
    std::optional<Operation> collective_;
    std::optional<Operation> rma_collective_;
    std::vector<Operation> teams_;
    std::vector<std::uint64_t> forks_; // positions, until a team has begun
};

Sync::Sync(const Survey& survey, const Communicators& communicators, SyncListener& listener)
    : state_(std::make_unique<State>(survey, communicators, listener)) {}

Sync::~Sync() = default;

void Sync::begin(const Stream& stream) {
    state_->begin(stream.location);
}

void Sync::add(const Event& event, const End& end) {
    state_->add(event, end);
}

void Sync::add_thread_barrier(const End& enter, const End& leave) {
    state_->add_thread_barrier(enter, leave);
}

void Sync::add_finalize(std::uint32_t run, const End& enter, const End& leave) {
    state_->resolved(
        {.post = enter, .done = leave, .tag = run, .member = enter.place.location, .role = Role::finalize});
}

void Sync::end() {
    state_->end();
}

void Sync::finish() {
    state_->finish();
}

void SyncObserver::event(Event& event, const EventPlace& place) {
    StackObserver::event(event, place);
    if (Sync::wants(event.type)) {
        const OpenCall& call = stack.innermost();
        sync_.add(event, {place, event.time, stack.depth() == 0 ? event.time : call.start, call.region.id});
    }
}

void SyncObserver::end(const EventPlace& place) {
    StackObserver::end(place);
    sync_.end();
}

} // namespace froom::analysis
