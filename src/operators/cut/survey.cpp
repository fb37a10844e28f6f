#include "operators/cut/survey.hpp"

#include "analysis/messages.hpp"
#include "operators/common/callees.hpp"
#include "operators/common/metric_modes.hpp"
#include "operators/common/readers.hpp"
#include "operators/cut/gatherings.hpp"

namespace froom::operators::cutting {
namespace {

/// What the surveys of all locations on a rank share.
struct Surveying {
    Surveying(parallel::World& world, const Trace& trace, Plan& to_fill)
        : plan(to_fill), callees(world.broadcast(Callees(trace.definitions))),
          metrics(world.broadcast(MetricModes(trace.definitions))),
          communicators(analysis::Communicators::share(world, trace)),
          has_partners(world.any(trace.definitions.comms.size() + trace.definitions.io_handles.size() != 0)),
          messages(world, communicators), gatherings(world) {}

    Plan& plan;
    Callees callees;
    MetricModes metrics;
    analysis::Communicators communicators;
    /// Whether events after the window can decide on events in it.
    bool has_partners;
    analysis::MessagePairing messages;
    Gatherings gatherings;
};

/// Whether an event in the window stays whatever becomes of others.
bool stands_alone(const Event& event) {
    const Bond bond = link_rule(event.type).bond;
    if (bond == Bond::none) {
        return !analysis::MessagePairing::wants(event.type) && !lifetime_of(event);
    }
    return bond == Bond::program || bond == Bond::thread || bond == Bond::thread_lock || bond == Bond::rma_lock ||
           bond == Bond::io_handle || bond == Bond::io_lock;
}

/// Whether what is open at the last edge is closed there. Operations are dropped, and a file may stay open.
bool is_closed_at_edge(Bond bond) {
    return bond == Bond::program || bond == Bond::thread || bond == Bond::fork || bond == Bond::team ||
           bond == Bond::thread_lock || bond == Bond::rma_lock || bond == Bond::io_lock;
}

class LocationSurvey final : public EventSink {
public:
    LocationSurvey(Surveying& shared, Ref<Location> location, Verdicts::Track track)
        : shared_(shared), plan_(shared.plan), window_(plan_.window), location_(location), track_(track),
          edges_(plan_.edges[location]), next_edge_(window_.first) {}

    void put(Event& event) override {
        if (event.time >= next_edge_) {
            cross_edges(event.time);
        }
        if (!enters(event) && !leaves(event)) {
            other(event);
        } else if (phase_ != Phase::after) {
            call(event);
        }
        ++position_;
    }

    void put_run(std::span<RegionEvent> run) override {
        const auto frame_of = [position = position_](const RegionEvent& event, std::size_t at) {
            return Frame{Ref<Region>(event.region), Kind::region, event.region, position + at};
        };
        std::size_t done = 0;
        if (run.back().time < next_edge_) {
            done = phase_ == Phase::after ? run.size() : calls_.follow_while_nested(run, frame_of, [](auto&&...) {});
        }
        if (phase_ == Phase::inside) {
            plan_.sightings.sure.add(run.first(done));
        }
        position_ += done;
        if (done != run.size()) {
            EventSink::put_run(run.subspan(done));
        }
    }

    [[nodiscard]] bool satisfied() const override { return phase_ == Phase::after && !shared_.has_partners; }

    std::uint64_t finish() {
        links_.for_each([&](Link& link) { end(link, nullptr); });
        std::sort(edges_.carried.begin(), edges_.carried.end());
        std::sort(edges_.closers.begin(), edges_.closers.end(),
                  [](const auto& a, const auto& b) { return a.first > b.first; });
        return position_;
    }

private:
    enum class Phase : std::uint8_t { before, inside, after };

    struct Frame {
        Ref<Region> region;
        Kind kind{};
        std::uint64_t callee = 0;
        std::uint64_t position = 0;
    };
    struct Link {
        Event opener;
        std::uint64_t position = 0;
        /// Of a team, the position of its fork. Of a fork, the position of its team.
        std::uint64_t partner = undefined64;
    };

    void call(Event& event) {
        if (enters(event)) {
            Frame& frame = calls_.enter(shared_.callees(event));
            frame = {frame.region, callee_kind(event), event.fields[0], position_};
        } else {
            calls_.leave(shared_.callees(event));
        }
        if (phase_ == Phase::inside) {
            plan_.sightings.sure.add(event);
        } else if (!event.attributes.empty() && enters(event)) {
            plan_.sightings.doubtful.add(event);
        }
    }

    void cross_edges(Ticks time) {
        if (phase_ == Phase::before) {
            phase_ = Phase::inside;
            note_first_edge();
        }
        if (phase_ == Phase::inside && time > window_.last) {
            phase_ = Phase::after;
            note_last_edge();
        }
        next_edge_ = phase_ == Phase::inside && window_.last != undefined64 ? window_.last + 1 : undefined64;
    }

    void note_first_edge() {
        for (const Frame& frame : calls_.open()) {
            edges_.carried.push_back(frame.position);
            plan_.sightings.sure.add(frame.kind, frame.callee);
        }
        links_.for_each([&](Link& link) {
            edges_.carried.push_back(link.position);
            sight(link.opener);
        });
        edges_.first_metrics = metrics_for_edge();
    }

    void note_last_edge() {
        for (const Frame& frame : calls_.open()) {
            const auto type = frame.kind == Kind::region ? EventType::Leave : EventType::CallingContextLeave;
            edges_.closers.emplace_back(frame.position, Event(type, window_.last, {frame.callee}));
        }
        links_.for_each([&](const Link& link) {
            if (is_closed_at_edge(link_rule(link.opener.type).bond)) {
                close_at_edge(link);
            }
        });
        edges_.last_metrics = metrics_for_edge();
    }

    void close_at_edge(const Link& link) {
        edges_.closers.emplace_back(link.position, closer_of(link.opener, window_.last));
    }

    std::vector<Event> metrics_for_edge() {
        std::vector<Event> metrics;
        for (auto& [id, metric] : strict_metrics_) {
            if (!calls_.open().empty()) {
                metrics.push_back(metric);
                sight(metric);
            }
        }
        return metrics;
    }

    void sight(Event& event) { (stands_alone(event) ? plan_.sightings.sure : plan_.sightings.doubtful).add(event); }

    void other(Event& event) {
        if (phase_ == Phase::inside) {
            sight(event);
        } else {
            plan_.lost.add(event.type);
        }
        if (analysis::MessagePairing::wants(event.type)) {
            add_to_messages(event);
        }
        if (const LinkRule& rule = link_rule(event.type); rule.bond != Bond::none) {
            follow_link(event, rule.role);
        } else if (phase_ != Phase::after && shared_.metrics.is_strict(event)) {
            strict_metrics_[event[Field::metric]] = event;
        } else if (const auto lifetime = lifetime_of(event)) {
            note_lifetime(*lifetime);
        }
    }

    /// In place of its length, each end carries the position to condemn: a receive goes with its request.
    void add_to_messages(const Event& event) {
        Event end(event.type, event.time);
        end.fields = event.fields;
        if (event.has(Field::msg_length)) {
            const Link* request = event.type == EventType::MpiIrecv ? links_.innermost(LinkKey(event)) : nullptr;
            end[Field::msg_length] = request != nullptr ? request->position : position_;
        }
        shared_.messages.add(location_, position_, end);
    }

    /// Creations and destructions stand inside a collective, and cannot stay without it.
    void note_lifetime(const Lifetime& lifetime) {
        if (phase_ != Phase::inside) {
            plan_.broken_lifetimes.insert(lifetime);
        } else if (links_.innermost(LinkKey(Bond::collective)) != nullptr ||
                   links_.innermost(LinkKey(Bond::rma_collective)) != nullptr) {
            enclosed_lifetimes_.push_back(lifetime);
        }
    }

    void follow_link(const Event& event, LinkRole role) {
        const LinkKey key(event);
        if (role == LinkRole::opens) {
            Link link{event, position_};
            Link* fork = key.bond == Bond::team ? links_.innermost(LinkKey(Bond::fork)) : nullptr;
            if (fork != nullptr && fork->partner == undefined64) {
                fork->partner = position_;
                link.partner = fork->position;
            }
            links_.open(key, std::move(link), [&](const Link& abandoned) { end(abandoned, nullptr); });
        } else if (role == LinkRole::closes && !links_.close(key, [&](const Link& link) { end(link, &event); }) &&
                   event.has(Field::collective_op)) {
            end({event, position_}, &event);
        }
    }

    /// Judges a link, which ends now. It has no closer if the input has none.
    void end(const Link& link, const Event* closer) {
        const Event& opener = link.opener;
        const Bond bond = link_rule(opener.type).bond;
        const bool early = opener.time < window_.first;
        const bool late = closer != nullptr && phase_ == Phase::after;
        if (bond == Bond::team) {
            attend(link, opener, bond, opener.time <= window_.last && phase_ != Phase::before);
        } else if (closer != nullptr && closer->has(Field::collective_op)) {
            attend(link, *closer, bond == Bond::rma_collective ? bond : Bond::collective, !early && !late);
        } else if (opener.type == EventType::MpiIrecvRequest) {
            condemn_if(phase_ == Phase::after || (early && closer == nullptr), link);
        } else if (opener.type == EventType::MpiIsend) {
            condemn_if(early || (late && closer->type == EventType::MpiRequestCancelled), link);
            if (late && !early && opener.time <= window_.last) {
                close_at_edge(link);
            }
        } else if (!stands_alone(opener) && bond != Bond::fork) {
            condemn_if(early || late, link);
        }
    }

    void condemn_if(bool condition, const Link& link) {
        if (condition && link.opener.time <= window_.last) {
            track_.drop(link.position);
        }
    }

    /// `event` is the one that names the communicator.
    void attend(const Link& link, const Event& event, Bond bond, bool kept) {
        condemn_if(!kept, link);
        if (!kept && link.partner != undefined64) {
            track_.drop(link.partner);
        }
        if (bond != Bond::team) {
            if (!kept) {
                plan_.broken_lifetimes.insert(enclosed_lifetimes_.begin(), enclosed_lifetimes_.end());
            }
            enclosed_lifetimes_.clear();
        }
        const analysis::Communicators& communicators = shared_.communicators;
        const Ref<Comm> comm = communicators.comm_of(event);
        const Ref<Location> member = bond == Bond::team ? location_ : communicators.member_for(comm, location_);
        // Every process has its own COMM_SELF under one id.
        const bool alone =
            communicators.peer(comm, location_, 0) == member && !communicators.peer(comm, location_, 1).defined();
        if (comm.defined() && !(member.defined() && alone)) {
            const std::uint32_t owner = bond == Bond::rma_collective ? event.ref<RmaWin>().id : comm.id;
            shared_.gatherings.add({bond,
                                    kept,
                                    owner,
                                    member.defined() ? member : location_,
                                    link.opener.time,
                                    {location_, link.position},
                                    link.partner});
        }
    }

    Surveying& shared_;
    Plan& plan_;
    Span window_;
    Ref<Location> location_;
    Verdicts::Track track_;
    Edges& edges_;

    Phase phase_ = Phase::before;
    Ticks next_edge_;
    std::uint64_t position_ = 0;
    CallStack<Frame> calls_;
    OpenLinks<Link> links_;
    std::map<std::uint64_t, Event> strict_metrics_;
    std::vector<Lifetime> enclosed_lifetimes_;
};

/// Collective: condemns what has a partner outside the window on another location, or no partner at all.
void condemn_halves(parallel::World& world, const Trace& trace, Surveying& surveying) {
    Plan& plan = surveying.plan;
    const std::vector<int> readers = readers_of_locations(world, trace);
    parallel::Shuffle<EventPlace> condemned(world, small_sort);
    const auto condemn = [&](const EventPlace& place) { condemned.add(readers.at(place.location.id), place); };

    surveying.messages.pair([&](const analysis::Message& message) {
        const auto inside = [&](const std::optional<analysis::MessageEnd>& end) {
            return end && end->time >= plan.window.first && end->time <= plan.window.last;
        };
        if (inside(message.send) != inside(message.receive)) {
            const analysis::MessageEnd& half = inside(message.send) ? *message.send : *message.receive;
            condemn({half.location, half.bytes});
            plan.lost.add(EventType::MpiSend);
        }
    });
    surveying.gatherings.find_broken([&](const Attendance& part) {
        condemn(part.opener);
        if (part.fork != undefined64) {
            condemn({part.opener.location, part.fork});
        }
    });
    condemned.deliver();
    while (const auto place = condemned.next()) {
        plan.verdicts.of(place->location).drop(place->position);
    }
}

} // namespace

std::optional<Lifetime> lifetime_of(const Event& event) {
    if (event.type == EventType::CommCreate || event.type == EventType::CommDestroy) {
        return Lifetime(Kind::comm, event[Field::communicator]);
    }
    if (event.type == EventType::RmaWinCreate || event.type == EventType::RmaWinDestroy) {
        return Lifetime(Kind::rma_win, event[Field::win]);
    }
    return std::nullopt;
}

void survey(parallel::World& world, const Trace& trace, Plan& plan) {
    Surveying surveying(world, trace, plan);
    Pass pass = world.pass();
    for (const Stream& stream : trace.streams) {
        plan.verdicts.add(stream.location, [&](Verdicts::Track track) {
            LocationSurvey location(surveying, stream.location, track);
            stream.events->read(location, pass);
            return location.finish();
        });
    }
    condemn_halves(world, trace, surveying);
    auto& broken = plan.broken_lifetimes;
    const auto everywhere = world.broadcast(world.concatenate(std::vector(broken.begin(), broken.end())));
    broken.insert(everywhere.begin(), everywhere.end());
}

} // namespace froom::operators::cutting
