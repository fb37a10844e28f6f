#include "operators/edits/record_kinds.hpp"

#include "model/error.hpp"
#include "model/patterns.hpp"
#include "model/text.hpp"

namespace froom::operators {
namespace record_kinds {
namespace {

using enum EventType;

constexpr EventTypes messages =
    EventTypes::between(MpiSend, MpiRequestCancelled) | EventTypes::between(MpiProbe, MpiImrecv);
constexpr EventTypes collectives =
    EventTypes{MpiCollectiveBegin, MpiCollectiveEnd} | EventTypes::between(NonBlockingCollectiveRequest, CommDestroy);
constexpr EventTypes locks{OmpAcquireLock, OmpReleaseLock, ThreadAcquireLock, ThreadReleaseLock};
constexpr EventTypes tasks =
    EventTypes::between(OmpTaskCreate, OmpTaskComplete) | EventTypes::between(ThreadTaskCreate, ThreadTaskComplete);
constexpr EventTypes teams = EventTypes{OmpFork, OmpJoin} | EventTypes::between(ThreadFork, ThreadTeamEnd);
constexpr EventTypes lives = EventTypes::between(ThreadCreate, ThreadEnd);

struct Named {
    std::string_view name;
    RecordKinds kinds;
};

constexpr std::array named{
    Named{"metrics", {{Metric}}},
    Named{"io", {EventTypes::between(IoCreateHandle, IoTryLock)}},
    Named{"mpi", {messages | collectives}},
    Named{"messages", {messages}},
    Named{"collectives", {collectives}},
    Named{"rma", {EventTypes::between(RmaWinCreate, RmaOpCompleteRemote)}},
    Named{"threads", {teams | tasks | lives | locks}},
    Named{"tasks", {tasks}},
    Named{"locks", {locks}},
    Named{"regions", {{Enter, Leave, CallingContextEnter, CallingContextLeave}}},
    Named{"samples", {{CallingContextSample}}},
    Named{"parameters", {EventTypes::between(ParameterString, ParameterUnsignedInt)}},
    Named{"program", {{ProgramBegin, ProgramEnd}}},
    Named{"measurement", {{BufferFlush, MeasurementOnOff}}},
    Named{"attributes", {{}, true, false}},
    Named{"markers", {{}, false, true}},
};

constexpr std::array promises{
    Named{"OTF2::MPI_COMMUNICATION_COMPLETE", {messages | collectives}},
    Named{"OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE", {teams | tasks}},
    Named{"OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE", {lives}},
    Named{"OTF2::THREAD_LOCK_EVENT_COMPLETE", {locks}},
};

const RecordKinds& find(std::string_view name) {
    std::string known;
    for (const Named& entry : named) {
        if (entry.name == lower_case(name)) {
            return entry.kinds;
        }
        known.append(known.empty() ? "" : ", ").append(entry.name);
    }
    fail<UsageError>("'{}' is no kind of record.\n  The kinds are: {}.", name, known);
}

} // namespace
} // namespace record_kinds

RecordKinds parse_record_kinds(const std::vector<std::string>& lists) {
    RecordKinds all;
    for (const std::string& list : lists) {
        for (const std::string_view name : comma_separated(list)) {
            const RecordKinds& kinds = record_kinds::find(name);
            all = {all.events | kinds.events, all.attributes || kinds.attributes, all.markers || kinds.markers};
        }
    }
    return all;
}

std::vector<EventTypes> promises_at_stake(const Trace& trace) {
    const auto is_threaded = [](const auto& row) {
        return row.paradigm == OTF2_PARADIGM_OPENMP || row.paradigm == OTF2_PARADIGM_PTHREAD;
    };
    const Definitions& definitions = trace.definitions;
    const bool has_threads = std::any_of(definitions.groups.begin(), definitions.groups.end(), is_threaded) ||
                             std::any_of(definitions.regions.begin(), definitions.regions.end(), is_threaded);
    std::vector<EventTypes> at_stake;
    for (const auto& [property, kinds] : record_kinds::promises) {
        const std::string* value = trace.anchor.property(property);
        if (value != nullptr && *value != "false" && (has_threads || kinds.events.has(EventType::MpiSend))) {
            at_stake.push_back(kinds.events);
        }
    }
    return at_stake;
}

void correct_completeness(parallel::World& world, const EventTypes& lost, Anchor& anchor) {
    const EventTypes anywhere =
        world.reduce(lost, [](EventTypes& into, const EventTypes& next) { into = into | next; });
    for (const auto& [property, kinds] : record_kinds::promises) {
        if (anchor.property(property) != nullptr && anywhere.meets(kinds.events)) {
            anchor.set_property(property, "false");
        }
    }
}

} // namespace froom::operators
