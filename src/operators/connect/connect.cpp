#include "model/error.hpp"
#include "model/text.hpp"
#include "operators/common/needed.hpp"
#include "operators/common/readers.hpp"
#include "operators/connect/waiting_sends.hpp"
#include "operators/operators.hpp"

namespace froom::operators {
namespace connecting {
namespace {

/// The members of the new communicator are threads of any kind, so it is none of MPI's, and makes no MPI ranks.
constexpr OTF2_Paradigm connection_paradigm = OTF2_PARADIGM_USER;

/// One end of a message, to be written before the event at `place`.
struct Insertion {
    EventPlace place;
    bool receives = false;
    Ticks time = 0;
    Ref<Location> peer;
    std::uint32_t tag = 0;
    std::uint64_t bytes = 0;

    friend bool operator<(const Insertion& a, const Insertion& b) {
        return std::tie(a.place, a.receives) < std::tie(b.place, b.receives);
    }
};

/// The messages of this rank's streams.
struct Connection {
    io::ScratchArray<Insertion> insertions;
    /// The stretch [first, end) of each location that has any.
    std::map<Ref<Location>, std::pair<std::uint64_t, std::uint64_t>> stretches;
    Ref<Comm> comm;
    /// Ascending.
    std::vector<Ref<Location>> members;
};

class InsertingStage final : public Stage {
public:
    InsertingStage(Connection& connection, Ref<Location> location, EventSink& next)
        : connection_(connection), next_(next) {
        if (const auto found = connection.stretches.find(location); found != connection.stretches.end()) {
            std::tie(at_, end_) = found->second;
        }
        fetch();
    }

    void put(Event& event) override {
        for (; due_.place.position == position_; fetch()) {
            const auto& members = connection_.members;
            const auto rank = std::lower_bound(members.begin(), members.end(), due_.peer) - members.begin();
            Event message(due_.receives ? EventType::MpiRecv : EventType::MpiSend, due_.time,
                          {static_cast<std::uint64_t>(rank), connection_.comm.id, due_.tag, due_.bytes});
            next_.put(message);
        }
        ++position_;
        next_.put(event);
    }
    void put_run(std::span<RegionEvent> run) override {
        if (due_.place.position - position_ < run.size()) {
            Stage::put_run(run);
        } else {
            position_ += run.size();
            next_.put_run(run);
        }
    }
    [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }

private:
    void fetch() { due_ = at_ < end_ ? connection_.insertions.get(at_++) : Insertion{{{}, undefined64}}; }

    Connection& connection_;
    EventSink& next_;
    std::uint64_t at_ = 0;
    std::uint64_t end_ = 0;
    Insertion due_;
    std::uint64_t position_ = 0;
};

/// Collective: sends both ends of each message to their readers, and returns how many messages this rank has made.
std::uint64_t match(Context context, const Connect& step, const Trace& trace, parallel::Shuffle<Insertion>& ends) {
    const std::vector<int> readers = readers_of_locations(context.world, trace);
    parallel::Shuffle<Endpoint> endpoints(context.world);
    find_endpoints(context, step, trace, endpoints);

    std::uint64_t messages = 0;
    const auto write = [&](const Endpoint& send, const Endpoint& receive) {
        // Messages may overtake each other, which MPI's do only under different tags.
        const auto tag = static_cast<std::uint32_t>(send.number % (1U << 31U));
        const std::uint64_t bytes = send.bytes != 0 ? send.bytes : receive.bytes;
        ends.add(readers.at(send.place.location.id),
                 {send.place, false, send.time, receive.place.location, tag, bytes});
        ends.add(readers.at(receive.place.location.id),
                 {receive.place, true, receive.time, send.place.location, tag, bytes});
        ++messages;
    };
    std::vector<std::array<std::uint64_t, 2>> unmatched(trace.labels.size());
    WaitingSends waiting;
    for (auto endpoint = endpoints.next(); endpoint; context.world.poll()) {
        for (const Value key = endpoint->key; endpoint && endpoint->key == key; endpoint = endpoints.next()) {
            if (!endpoint->receives) {
                waiting.add(*endpoint);
            } else if (const auto send = waiting.take_for(*endpoint)) {
                write(*send, *endpoint);
            } else {
                ++unmatched.at(index_of(endpoint->input))[1];
            }
        }
        waiting.drain([&](const Endpoint& send) { ++unmatched.at(index_of(send.input))[0]; });
    }
    for (std::size_t input = 0; input < unmatched.size(); ++input) {
        context.findings.count(Severity::warning, trace.labels[input],
                               fmt::format("unmatched sends ('{}' with no later receive)", step.send_region),
                               unmatched[input][0]);
        context.findings.count(Severity::warning, trace.labels[input],
                               fmt::format("unmatched receives ('{}' with no earlier send)", step.receive_region),
                               unmatched[input][1]);
    }
    return messages;
}

Ref<Comm> add_communicator(const std::string& name, const std::vector<Ref<Location>>& members,
                           Definitions& definitions) {
    const Ref<String> nameless = definitions.strings.intern("");
    Ref<Group> everyone = comm_locations_of(definitions, connection_paradigm);
    if (!everyone.defined()) {
        everyone = definitions.groups.add({nameless, OTF2_GROUP_TYPE_COMM_LOCATIONS, connection_paradigm});
    }
    std::vector<std::uint64_t>& known = definitions.groups[everyone].members;
    std::map<std::uint64_t, std::uint64_t> positions;
    for (std::size_t position = 0; position < known.size(); ++position) {
        positions.emplace(known[position], position);
    }
    Group group{nameless, OTF2_GROUP_TYPE_COMM_GROUP, connection_paradigm};
    for (const Ref<Location> member : members) {
        const auto [entry, is_new] = positions.emplace(member.id, known.size());
        if (is_new) {
            known.push_back(member.id);
        }
        group.members.push_back(entry->second);
    }
    return definitions.comms.add({definitions.strings.intern(name), definitions.groups.add(std::move(group))});
}

} // namespace
} // namespace connecting

void validate(const Connect& step) {
    if (step.send_region.empty() || step.receive_region.empty()) {
        fail<UsageError>("connecting needs a region that sends and one that receives.");
    }
}

void connect(Context context, const Connect& step, Trace& trace, Untidy& untidy) {
    using namespace connecting;
    parallel::World& world = context.world;
    parallel::Shuffle<Insertion> ends(world);
    const std::uint64_t messages = world.sum(match(context, step, trace, ends));
    const std::string name = step.send_region + " -> " + step.receive_region;
    context.findings.note(Severity::notice, "", fmt::format("connected {}: {}", name, counted(messages, "message")));
    if (messages == 0) {
        return;
    }

    const auto connection = std::make_shared<Connection>();
    std::vector<Ref<Location>> members;
    ends.deliver();
    for (std::uint64_t count = 0; const auto end = ends.next();) {
        const auto [stretch, is_new] = connection->stretches.try_emplace(end->place.location, count, count);
        if (is_new) {
            members.push_back(end->place.location);
        }
        connection->insertions.push_back(*end);
        stretch->second.second = ++count;
    }
    members = world.concatenate(std::move(members));
    std::sort(members.begin(), members.end());
    connection->comm =
        world.broadcast(world.is_root() ? add_communicator(name, members, trace.definitions) : Ref<Comm>());
    connection->members = world.broadcast(std::move(members));
    trace.add_stage([connection](const Stream& stream, EventSink& next, Findings&) {
        return std::make_unique<InsertingStage>(*connection, stream.location, next);
    });
    untidy.events_changed(Sweep::nothing, std::nullopt);
}

} // namespace froom::operators
