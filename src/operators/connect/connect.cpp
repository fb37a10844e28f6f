#include "model/error.hpp"
#include "model/text.hpp"
#include "operators/connect/waiting_sends.hpp"
#include "operators/edits/inserting.hpp"
#include "operators/operators.hpp"
#include "parallel/shared_array.hpp"

namespace froom::operators {
namespace connecting {
namespace {

/// The members of the new communicator are threads of any kind, so it is none of MPI's, and makes no MPI ranks.
constexpr OTF2_Paradigm connection_paradigm = OTF2_PARADIGM_USER;

/// Passes each of this rank's endpoints to `paired(send, receive)` or to `left`. With `against_time`, the only two
/// calls of a key are a pair even if the receive comes first.
template <class Paired, class Left>
void pair_up(parallel::World& world, parallel::Shuffle<Endpoint>& endpoints, Paired paired, Left left,
             bool against_time = false) {
    WaitingSends waiting;
    for (auto endpoint = endpoints.next(); endpoint; waiting.drain(left)) {
        std::optional<Endpoint> early;
        std::uint64_t calls = 0;
        for (const Value key = endpoint->key; endpoint && endpoint->key == key; endpoint = endpoints.next(), ++calls) {
            if (!endpoint->receives) {
                waiting.add(*endpoint);
            } else if (const auto send = waiting.take_for(*endpoint)) {
                paired(*send, *endpoint);
            } else if (against_time && calls == 0) {
                early = endpoint;
            } else {
                left(*endpoint);
            }
            world.step();
        }
        if (early) {
            const auto send = calls == 2 ? waiting.take_for(*early) : std::nullopt;
            send ? paired(*send, *early) : left(*early);
        }
    }
}

/// Collective: adds both ends of each message, with a location in place of the rank and no communicator yet. Returns
/// how many messages this rank has made.
std::uint64_t match(Context context, const Connect& step, bool against_time, analysis::Survey& survey,
                    Insertions& ends) {
    const Trace& trace = survey.trace;
    parallel::Shuffle<Endpoint> endpoints(context.world);
    find_endpoints(context, step, survey, endpoints);

    std::uint64_t messages = 0;
    const auto write = [&](const Endpoint& send, const Endpoint& receive) {
        // Messages may overtake each other, which MPI's do only under different tags.
        const auto tag = static_cast<std::uint32_t>(send.number % (1U << 31U));
        const std::uint64_t bytes = send.bytes != 0 ? send.bytes : receive.bytes;
        ends.add({send.place, 0, {EventType::MpiSend, send.time, {receive.place.location, 0, tag, bytes}}});
        ends.add({receive.place, 1, {EventType::MpiRecv, receive.time, {send.place.location, 0, tag, bytes}}});
        ++messages;
    };
    std::vector<std::array<std::uint64_t, 2>> unmatched(trace.labels.size());
    const auto give_up = [&](const Endpoint& end) { ++unmatched.at(index_of(end.input)).at(end.receives ? 1 : 0); };
    if (step.key.empty()) {
        // A receive prefers any send of its own stretch of time to those before it. So the pairs within a stretch are
        // final, and only the rest has to meet on one rank.
        parallel::Shuffle<Endpoint> rest(context.world);
        pair_up(context.world, endpoints, write, [&](const Endpoint& end) { rest.add(0, end); });
        rest.deliver();
        pair_up(context.world, rest, write, give_up);
    } else {
        pair_up(context.world, endpoints, write, give_up, against_time);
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
    std::vector<Group>& groups = definitions.groups.rows;
    auto everyone = std::find_if(groups.begin(), groups.end(), [](const Group& group) {
        return group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS && group.paradigm == connection_paradigm;
    });
    if (everyone == groups.end()) {
        everyone = groups.insert(everyone, Group{nameless, OTF2_GROUP_TYPE_COMM_LOCATIONS, connection_paradigm});
    }
    std::vector<std::uint64_t>& known = everyone->members;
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

void apply_step(const Connect& step, Chain& chain) {
    using namespace connecting;
    const Context context = chain.context;
    Trace& trace = chain.trace();
    parallel::World& world = context.world;
    analysis::Survey survey(world, trace);
    const auto ends = std::make_shared<Insertions>(world);
    const std::uint64_t messages = world.sum(match(context, step, chain.repair_follows, survey, *ends));
    const std::string name = step.send_region + " -> " + step.receive_region;
    context.findings.note(Severity::notice, "", fmt::format("connected {}: {}", name, counted(messages, "message")));
    if (messages == 0) {
        return;
    }

    ends->deliver();
    std::vector<Ref<Location>> members;
    for (const Stream& stream : trace.streams) {
        if (!ends->of(stream.location).empty()) {
            members.push_back(stream.location);
        }
    }
    members = world.concatenate(std::move(members));
    std::sort(members.begin(), members.end());
    const auto comm =
        world.broadcast(world.is_root() ? add_communicator(name, members, trace.definitions) : Ref<Comm>());
    insert_events(trace, ends, {}, [comm, shared = parallel::SharedArray(world, std::move(members))](Event& event) {
        const std::span all = shared.all();
        const auto peer = std::lower_bound(all.begin(), all.end(), Ref<Location>(event.fields[0]));
        event.fields[0] = static_cast<std::uint64_t>(peer - all.begin());
        event[Field::communicator] = comm.id;
    });
    chain.cleanup.events_changed(Sweep::nothing, std::nullopt);
}

} // namespace froom::operators
