#include "analysis/soundness.hpp"

#include "analysis/messages.hpp"
#include "model/error.hpp"
#include "model/text.hpp"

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

/// The open regions, or calling contexts, of one stream after another. A Leave also ends what was entered since its
/// Enter, so one missing record counts once.
class Nesting {
public:
    explicit Nesting(Oddities& oddities) : oddities_(oddities) {}

    void enter(std::uint32_t id, Ticks time) {
        open_.push_back({id, time});
        ++times_open(id);
    }

    void leave(std::uint32_t id, Ref<Location> location, Ticks time) {
        if (times_open(id) == 0) {
            oddities_.add(Oddity::lone_leave, location, time);
            return;
        }
        while (open_.back().id != id) {
            abandon(location);
        }
        pop();
    }

    void finish(Ref<Location> location) {
        while (!open_.empty()) {
            abandon(location);
        }
    }

private:
    struct Frame {
        std::uint32_t id;
        Ticks entered;
    };

    std::uint64_t& times_open(std::uint32_t id) {
        const std::uint32_t slot = id + 1; // UNDEFINED wraps to 0
        if (slot >= times_open_.size()) {
            times_open_.resize(std::size_t{slot} + 1);
        }
        return times_open_[slot];
    }
    void abandon(Ref<Location> location) {
        oddities_.add(Oddity::lone_enter, location, open_.back().entered);
        pop();
    }
    void pop() {
        --times_open(open_.back().id);
        open_.pop_back();
    }

    Oddities& oddities_;
    std::vector<Frame> open_;
    std::vector<std::uint64_t> times_open_;
};

/// Looks at the events of one stream after another.
class Inspector final : public EventSink {
public:
    Inspector(const Clock& clock, const Communicators& communicators, MessagePairing& pairing, Oddities& oddities)
        : clock_(clock), communicators_(communicators), pairing_(pairing), oddities_(oddities), regions_(oddities),
          contexts_(oddities) {}

    /// Returns the number of events.
    std::uint64_t inspect(const Stream& stream, Pass& pass) {
        location_ = stream.location;
        position_ = 0;
        stream.events->read(*this, pass);
        regions_.finish(location_);
        contexts_.finish(location_);
        return position_;
    }

    void put(Event& event) override {
        if (event.time < clock_.offset || event.time - clock_.offset > clock_.length) {
            oddities_.add(Oddity::outside_clock, location_, event.time);
        }
        switch (event.type) {
        case EventType::Enter:
            regions_.enter(event.ref<Region>().id, event.time);
            break;
        case EventType::Leave:
            regions_.leave(event.ref<Region>().id, location_, event.time);
            break;
        case EventType::CallingContextEnter:
            contexts_.enter(context_key(event), event.time);
            break;
        case EventType::CallingContextLeave:
            contexts_.leave(context_key(event), location_, event.time);
            break;
        default:
            inspect_communication(event);
        }
        ++position_;
    }

    /// By calling context. A Leave's context may differ from its Enter's in the source line, so regions are compared.
    std::vector<Ref<Region>> context_regions;

private:
    [[nodiscard]] std::uint32_t context_key(const Event& event) const {
        const std::uint32_t id = event.ref<CallingContext>().id;
        return id < context_regions.size() ? context_regions[id].id : undefined32;
    }

    void inspect_communication(const Event& event) {
        const std::uint8_t slot = event.spec().rank_slot;
        if (slot != EventSpec::absent && !event.has(Field::thread_team) && event.fields[slot] < first_special_rank) {
            const Ref<Comm> comm = communicators_.comm_of(event);
            if (comm.defined() && !communicators_.peer(comm, location_, event.fields[slot]).defined()) {
                oddities_.add(Oddity::unknown_rank, location_, event.time);
            }
        }
        if (MessagePairing::wants(event.type)) {
            pairing_.add(location_, position_, event);
        }
    }

    const Clock& clock_;
    const Communicators& communicators_;
    MessagePairing& pairing_;
    Oddities& oddities_;
    Nesting regions_;
    Nesting contexts_;
    Ref<Location> location_;
    std::uint64_t position_ = 0;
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
    const Damages all =
        world.all_reduce(std::move(own), [](Damages& into, const Damages& next) { into.include(next); });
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

/// Returns how many of this rank's messages have both ends.
std::uint64_t inspect_messages(MessagePairing& pairing, Oddities& oddities) {
    std::uint64_t whole = 0;
    pairing.pair([&](const Message& message) {
        if (!message.receive) {
            oddities.add(Oddity::lone_send, message.send->location, message.send->time);
        } else if (!message.send) {
            oddities.add(Oddity::lone_receive, message.receive->location, message.receive->time);
        } else {
            ++whole;
            if (message.receive->time < message.send->time) {
                oddities.add(Oddity::early_arrival, message.receive->location, message.receive->time);
            }
        }
    });
    return whole;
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
}

std::vector<Ref<Region>> regions_by_context(const Definitions& definitions) {
    std::vector<Ref<Region>> regions;
    for (const CallingContext& context : definitions.calling_contexts) {
        regions.push_back(context.region);
    }
    return regions;
}

} // namespace
} // namespace soundness

Checked check_soundness(Context context, const Trace& trace) {
    using namespace soundness;
    parallel::World& world = context.world;
    const Clock clock = world.broadcast(trace.definitions.clock);
    const Communicators communicators = Communicators::share(world, trace);
    MessagePairing pairing(world, communicators);
    Oddities oddities;
    Inspector inspector(clock, communicators, pairing, oddities);
    inspector.context_regions = world.broadcast(regions_by_context(trace.definitions));

    Damages damages;
    std::vector<std::pair<Ref<Location>, std::uint64_t>> counts;
    Pass pass = world.pass();
    for (const Stream& stream : trace.streams) {
        try {
            counts.emplace_back(stream.location, inspector.inspect(stream, pass));
        } catch (const Damage& damage) {
            damages.include({1, {{stream.location.id, damage.cause()}}});
        }
        pass.advance(0);
    }
    Checked checked{.locations = world.sum(trace.streams.size())};
    fail_if_damaged(world, std::move(damages), checked.locations);
    context.findings.merge(pass.findings);

    checked.messages = world.sum(inspect_messages(pairing, oddities));
    checked.events = inspect_counts(world.concatenate(std::move(counts)), trace.definitions, oddities);
    const Oddities all = world.reduce(oddities, [](Oddities& into, const Oddities& next) { into.include(next); });
    if (world.is_root()) {
        warn_of(all, trace, context.findings);
    }
    return checked;
}

} // namespace froom::analysis
