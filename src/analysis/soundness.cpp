#include "analysis/soundness.hpp"

#include "analysis/sync/awaiting.hpp"
#include "analysis/sync/sync.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

#include <set>

namespace froom::analysis {
namespace soundness {
namespace {

enum class Oddity : std::uint8_t {
    wrong_count,
    outside_clock,
    lone_leave,
    lone_enter,
    unknown_rank,
    lone_send,
    lone_receive,
    early_arrival,
    lone_completion,
    early_leave,
};

constexpr std::array oddity_texts{
    "locations that hold another number of events than they declare",
    "events outside the time span that the archive declares",
    "Leaves without an Enter",
    "Enters without a Leave",
    "events that name a rank which their communicator lacks",
    "sends without a receive",
    "receives without a send",
    "messages that arrive before they leave",
    "completions without their request",
    "collectives that one rank leaves before another enters them",
};

/// How often each oddity occurs, and its lowest location and time, which do not depend on the ranks.
struct Oddities {
    struct Tally {
        std::uint64_t count = 0;
        std::uint64_t location = undefined64;
        Ticks time = 0;

        void include(const Tally& other) {
            count += other.count;
            if (std::tie(other.location, other.time) < std::tie(location, time)) {
                location = other.location;
                time = other.time;
            }
        }
    };

    void add(Oddity oddity, Ref<Location> location, Ticks time) {
        tallies[static_cast<std::size_t>(oddity)].include({1, location.id, time});
    }
    void include(const Oddities& other) {
        for (std::size_t at = 0; at < tallies.size(); ++at) {
            tallies[at].include(other.tallies[at]);
        }
    }

    std::array<Tally, oddity_texts.size()> tallies;
    FROOM_FIELDS(tallies)
};

/// Looks at the events of one location after another, and at their pairs.
class Inspector final : public StackObserver<Inspector>, public SyncListener {
public:
    explicit Inspector(const Survey& survey)
        : StackObserver(survey), clock_(survey.world.broadcast(survey.trace.definitions.clock)),
          communicators_(Communicators::share(survey.world, survey.trace)), sync(survey, communicators_, *this) {}

    void begin(const Stream& stream) override {
        location_ = stream.location;
        sync.begin(stream);
    }
    void event(Event& event, const EventPlace& place) override {
        if (is_outside_clock(event.time)) {
            oddities.add(Oddity::outside_clock, location_, event.time);
        }
        StackObserver::event(event, place);
        const std::uint8_t slot = event.spec().rank_slot;
        if (slot != EventSpec::absent && !event.has(Field::thread_team) && event.fields[slot] < first_special_rank) {
            const Ref<Comm> comm = communicators_.comm_of(event);
            if (comm.defined() && !communicators_.peer(comm, location_, event.fields[slot]).defined()) {
                oddities.add(Oddity::unknown_rank, location_, event.time);
            }
        }
        if (Sync::wants(event.type)) {
            sync.add(event, {place, event.time});
        }
    }
    void run(std::span<const RegionEvent> run, const EventPlace& place) override {
        const bool is_odd = is_outside_clock(run.front().time) || is_outside_clock(run.back().time);
        is_odd ? Observer::run(run, place) : StackObserver::run(run, place); // NOLINT(bugprone-parent-virtual-call)
    }
    void end(const EventPlace& place) override {
        StackObserver::end(place);
        sync.end();
        counts.emplace_back(location_, place.position);
    }

    void closed(const OpenCall& call, Ticks /*end*/, Ending ending) {
        if (ending == Ending::cut_short || ending == Ending::left_open) {
            lost(call);
        }
    }
    void lost(const OpenCall& call) { oddities.add(Oddity::lone_enter, call.enter.on(), call.entered); }
    void stray(Ref<Region> /*region*/, Ticks time) { oddities.add(Oddity::lone_leave, location_, time); }

    bool operation(const Operation& operation) override {
        if (operation.unposted && (operation.has_request || operation.role == Role::receive)) {
            add(Oddity::lone_completion, operation.done);
        }
        return operation.role != Role::team && operation.role != Role::rma_collective;
    }
    void message(const Operation* send, const Operation* receive, const Operation* /*probe*/) override {
        if (receive == nullptr) {
            add(Oddity::lone_send, send->named());
        } else if (send == nullptr) {
            add(Oddity::lone_receive, receive->named());
        } else {
            ++messages;
            if (receive->named().time < send->post.time) {
                add(Oddity::early_arrival, receive->named());
            }
        }
    }
    void instance(std::span<const Operation> parts) override {
        const Operation* first = nullptr;
        for_each_cause(parts, [&](const Operation& waiter, const Operation& cause) {
            if (first == nullptr && waiter.done.time < cause.post.time && !cause.unposted &&
                is_binding(waiter, cause)) {
                first = &waiter;
            }
        });
        if (first != nullptr) {
            add(Oddity::early_leave, first->done);
        }
    }

private:
    [[nodiscard]] bool is_outside_clock(Ticks time) const {
        return time < clock_.offset || time - clock_.offset > clock_.length;
    }
    void add(Oddity oddity, const End& end) { oddities.add(oddity, end.place.on(), end.time); }

    Clock clock_;
    Communicators communicators_;
    Ref<Location> location_;

public:
    Sync sync;
    Oddities oddities;
    /// With both ends.
    std::uint64_t messages = 0;
    /// The location and the number of events of every stream.
    std::vector<std::pair<Ref<Location>, std::uint64_t>> counts;
};

/// How many locations cannot be read, and why for the first few.
struct Damages {
    static constexpr std::size_t most_named = 5;

    void include(const Damages& other) {
        count += other.count;
        causes.insert(other.causes.begin(), other.causes.end());
        while (causes.size() > most_named) {
            causes.erase(std::prev(causes.end()));
        }
    }

    std::uint64_t count = 0;
    std::map<std::uint64_t, std::string> causes; // by location
    FROOM_FIELDS(count, causes)
};

void fail_if_damaged(parallel::World& world, Damages own, std::uint64_t locations) {
    const Damages all = world.all_reduce(std::move(own), std::mem_fn(&Damages::include));
    if (all.count == 0) {
        return;
    }
    std::string list;
    for (const auto& [location, cause] : all.causes) {
        list += "\n  " + cause;
    }
    if (all.count > all.causes.size()) {
        list += fmt::format("\n  ... and {} more.", grouped(all.count - all.causes.size()));
    }
    fail("the archive is damaged: {} of {} cannot be read.{}\n"
         "  `froom-mpi merge --salvage` keeps the events before the damage.",
         grouped(all.count), counted(locations, "location"), list);
}

/// On the root. `counts` has the location and the number of events of every stream.
std::uint64_t inspect_counts(const std::vector<std::pair<Ref<Location>, std::uint64_t>>& counts,
                             const Definitions& definitions, Oddities& oddities) {
    std::uint64_t total = 0;
    for (const auto& [location, events] : counts) {
        total += events;
        if (definitions.locations[location].events != events) {
            oddities.add(Oddity::wrong_count, location, 0);
        }
    }
    return total;
}

void warn_of(const Oddities& oddities, const Trace& trace, Findings& findings) {
    for (std::size_t at = 0; at < oddity_texts.size(); ++at) {
        const Oddities::Tally& tally = oddities.tallies[at];
        if (tally.count == 0) {
            continue;
        }
        const Location& location = trace.definitions.locations.rows.at(tally.location);
        const std::string detail = static_cast<Oddity>(at) == Oddity::wrong_count
                                       ? fmt::format(", which declares {}", location.events)
                                       : fmt::format(" at tick {}", tally.time);
        findings.note(Severity::warning, "",
                      fmt::format("{}: {}, first on location {}{}", oddity_texts.at(at), tally.count,
                                  trace.keeps_location_ids ? location.input_location : tally.location, detail));
    }
    const auto occurs = [&](Oddity oddity) { return oddities.tallies[static_cast<std::size_t>(oddity)].count != 0; };
    if (occurs(Oddity::early_arrival) || occurs(Oddity::early_leave)) {
        findings.note(Severity::notice, "", "the clocks disagree; `froom-mpi merge --repair-clocks` puts them right");
    }
}

} // namespace
} // namespace soundness

Checked check_soundness(Context context, const Trace& trace) {
    using namespace soundness;
    parallel::World& world = context.world;
    Survey survey(world, trace);
    Damages damages;
    std::set<Ref<Location>> damaged;
    survey.on_damage = [&](const Stream& stream, const Damage& damage) {
        if (damaged.insert(stream.location).second) { // the survey may read it twice
            damages.include({1, {{stream.location.id, damage.cause()}}});
        }
    };
    Inspector inspector(survey);
    const Findings said = survey.read({&inspector});
    Checked checked{.locations = world.sum(trace.streams.size())};
    fail_if_damaged(world, std::move(damages), checked.locations);
    context.findings.merge(said);

    inspector.sync.finish();
    checked.messages = world.sum(inspector.messages);
    Oddities& oddities = inspector.oddities;
    checked.events = inspect_counts(world.concatenate(std::move(inspector.counts)), trace.definitions, oddities);
    const Oddities all = world.reduce(oddities, std::mem_fn(&Oddities::include));
    if (world.is_root()) {
        warn_of(all, trace, context.findings);
    }
    return checked;
}

} // namespace froom::analysis
