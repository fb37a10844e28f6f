#include "operators/cut/plan.hpp"

#include "analysis/sync/sync.hpp"
#include "model/job_layout.hpp"
#include "operators/cut/partners.hpp"
#include "operators/edits/link_filter.hpp"

namespace froom::operators::cutting {
namespace {

/// Whether a link is dropped if it reaches over an edge. The others are clipped.
bool is_operation(LinkKind kind) {
    return kind == LinkKind::rma_operation || kind == LinkKind::io_operation;
}

/// Whether an event in the window stays whatever becomes of others.
bool stands_alone(const Event& event) {
    return !analysis::Sync::wants(event.type) && !is_operation(link_rule(event.type).kind) && !lifetime_of(event);
}

/// What the locations of a rank add up to.
struct Tally {
    /// By run: whether it posts a receive up to the window's end, and whether it completes any.
    std::map<std::uint64_t, std::array<bool, 2>> receives;
    /// Creations less destructions in the window, and whether any is lost.
    std::map<Lifetime, std::pair<std::int64_t, bool>> lifetimes;
    bool stopped_early = false;
    FROOM_FIELDS(receives, lifetimes, stopped_early)

    void include(const Tally& other) {
        for (const auto& [run, flags] : other.receives) {
            receives[run] = {receives[run][0] || flags[0], receives[run][1] || flags[1]};
        }
        for (const auto& [lifetime, facts] : other.lifetimes) {
            lifetimes[lifetime].first += facts.first;
            lifetimes[lifetime].second |= facts.second;
        }
        stopped_early = stopped_early || other.stopped_early;
    }
};

/// What all readings of one cut share.
struct Setting {
    const analysis::Survey& survey;
    analysis::Communicators communicators;
    std::map<Ref<Location>, std::uint32_t> runs;
    /// A location is read on until it has lost an event of each of these, since the anchor vouches for them.
    std::vector<EventTypes> promises;
    bool may_stop_early = true;
};

class EdgeFinder final : public analysis::StackObserver<EdgeFinder> {
public:
    EdgeFinder(const Setting& setting, Plan& plan, analysis::Sync& sync)
        : StackObserver(setting.survey), setting_(setting), plan_(plan), sync_(sync) {}

    void begin(const Stream& stream) override {
        window_ = plan_.windows[stream.location.id];
        at_ = {.track = plan_.marks.begin(stream.location),
               .edges = &plan_.edges[stream.location],
               .run = setting_.runs.at(stream.location)};
        sync_.begin(stream);
    }

    void event(Event& event, const EventPlace& place) override {
        if (is_past_edge(event.time, place.position)) {
            cross_edges(event.time, place);
        }
        at_.position = place.position;
        if (satisfied()) {
            return;
        }
        if (at_.phase != Phase::after) {
            StackObserver::event(event, place);
        }
        if (at_.phase == Phase::before && LinkFilter::remembers(event)) {
            at_.edges->passable = std::min(at_.edges->passable, place.position);
        }
        if (!enters(event) && !leaves(event)) {
            other(event, place);
        } else if (at_.phase == Phase::inside) {
            plan_.usage.sure.add(event);
        } else if (at_.phase == Phase::before && !event.attributes.empty() && enters(event)) {
            plan_.usage.doubtful.add(event);
        }
    }

    void run(std::span<const RegionEvent> run, const EventPlace& place) override {
        std::size_t done = 0;
        if (!is_past_edge(run.back().time, place.position + run.size() - 1)) {
            done = at_.phase == Phase::after ? run.size() : stack.add_while_nested(run, place);
        }
        if (at_.phase == Phase::inside) {
            plan_.usage.sure.add(run.first(done));
        }
        if (done != run.size()) {
            Observer::run(run.subspan(done), place.at(place.position + done)); // NOLINT(bugprone-parent-virtual-call)
        }
        at_.position = place.position + run.size() - 1;
    }

    [[nodiscard]] bool satisfied() const override { return at_.position >= at_.stop; }

    void end(const EventPlace& place) override {
        tally.stopped_early = tally.stopped_early || satisfied();
        StackObserver::end(place);
        sync_.end();
        at_.links.for_each([&](const Link& link) { judge(link, false); });
        at_.edges->passable = std::min(at_.edges->passable, place.position);
        std::sort(at_.edges->carried.begin(), at_.edges->carried.end());
        plan_.lost = plan_.lost | at_.lost;
        plan_.marks.end(place.position);
    }

    Tally tally;

private:
    enum class Phase : std::uint8_t { before, inside, after };
    struct Link {
        Event opener;
        std::uint64_t position = 0;
    };
    /// How far the current location has got.
    struct Progress {
        Marks::Track track;
        Edges* edges = nullptr;
        std::uint32_t run = 0;
        Phase phase = Phase::before;
        std::uint64_t position = 0;
        /// The position from which on nothing matters.
        std::uint64_t stop = undefined64;

        OpenLinks<Link> links;
        StrictMetrics metrics;
        EventTypes lost;
        /// Posts less completions, and the RMA and I/O operations that began up to the window's end.
        std::int64_t open_requests = 0;
        std::uint64_t open_operations = 0;
        bool awaits_team = false;
        std::optional<Ticks> collective_began;
        /// Creations and destructions stand inside a collective, and cannot stay without it.
        std::vector<Lifetime> enclosed;
    };

    [[nodiscard]] bool is_past_edge(Ticks time, std::uint64_t position) const {
        return at_.phase == Phase::before ? !window_.follows(time, position)
                                          : at_.phase == Phase::inside && window_.precedes(time, position);
    }

    void cross_edges(Ticks time, const EventPlace& place) {
        if (at_.phase == Phase::before) {
            at_.phase = Phase::inside;
            at_.edges->passable = std::min(at_.edges->passable, place.position);
            note_first_edge();
        }
        if (window_.precedes(time, place.position)) {
            at_.phase = Phase::after;
            note_last_edge(place);
            stop_if_settled(place);
        }
    }

    void note_first_edge() {
        for (const OpenCall& call : stack.calls()) {
            at_.edges->carried.push_back(call.enter.position);
            Event enter = call.entering(0);
            plan_.usage.sure.add(enter);
        }
        for (const CallStack::RunningTask& task : stack.tasks()) {
            at_.edges->carried.push_back(task.position);
            Event task_switch = task.id.switching(0);
            plan_.usage.sure.add(task_switch);
        }
        at_.links.for_each([&](Link& link) {
            at_.edges->carried.push_back(link.position);
            note_usage(link.opener);
        });
        at_.edges->first_metrics = metrics_for_edge();
    }

    void note_last_edge(const EventPlace& place) {
        std::uint64_t order = 0;
        for (auto& [opener, closer] : stack.closers(window_.last)) {
            if (closer.type == EventType::ThreadTaskSwitch && closer[Field::generation_number] == 0) {
                const std::uint32_t rank = setting_.communicators.membership(closer.ref<Comm>(), place.on()).rank;
                closer[Field::creating_thread] = rank != undefined32 ? rank : closer[Field::creating_thread];
            }
            plan_.closers.add({{place.at(opener), order++, closer}});
        }
        at_.links.for_each([&](const Link& link) {
            if (const LinkKind kind = link_rule(link.opener.type).kind;
                !is_operation(kind) && kind != LinkKind::io_handle) {
                plan_.closers.add({{place.at(link.position), 0, closer_of(link.opener, window_.last)}});
            }
        });
        at_.edges->last_metrics = metrics_for_edge();
    }

    StrictMetrics metrics_for_edge() {
        StrictMetrics metrics = stack.depth() == 0 ? StrictMetrics() : at_.metrics;
        for (auto& [id, metric] : metrics.latest) {
            plan_.usage.sure.add(metric);
        }
        return metrics;
    }

    /// Reading on for a little shows most of the partners that other locations miss, which spares a second reading.
    void stop_if_settled(const EventPlace& place) {
        constexpr std::uint64_t margin = 2048;
        const auto is_broken = [&](const EventTypes& promise) { return at_.lost.meets(promise); };
        if (setting_.may_stop_early && at_.stop == undefined64 && at_.open_requests <= 0 && at_.open_operations == 0 &&
            !at_.awaits_team && !at_.collective_began &&
            std::all_of(setting_.promises.begin(), setting_.promises.end(), is_broken)) {
            at_.stop = place.position + margin;
        }
    }

    void note_usage(Event& event) { (stands_alone(event) ? plan_.usage.sure : plan_.usage.doubtful).add(event); }

    void other(Event& event, const EventPlace& place) {
        if (at_.phase == Phase::inside) {
            note_usage(event);
        } else {
            at_.lost.add(event.type);
        }
        if (analysis::Sync::wants(event.type)) {
            sync_.add(event, {place, event.time, event.time, at_.run});
            follow_operation(event);
        }
        if (const LinkRule& rule = link_rule(event.type); rule.kind != LinkKind::none) {
            follow_link(event, rule, place.position);
        } else if (const auto lifetime = lifetime_of(event)) {
            auto& [balance, is_lost] = tally.lifetimes[*lifetime];
            balance += event.type == EventType::CommCreate || event.type == EventType::RmaWinCreate ? 1 : -1;
            is_lost = is_lost || at_.phase != Phase::inside;
            if (at_.collective_began) {
                at_.enclosed.push_back(*lifetime);
            }
        } else if (at_.phase != Phase::after) {
            at_.metrics.note(setting_.survey.metrics, event);
        }
        if (at_.phase == Phase::after) {
            stop_if_settled(place);
        }
    }

    void follow_operation(const Event& event) {
        using enum EventType;
        const EventType type = event.type;
        if (type == MpiCollectiveBegin || type == RmaCollectiveBegin) {
            at_.collective_began = event.time;
        } else if (type == MpiCollectiveEnd || type == RmaCollectiveEnd) {
            for (const Lifetime& lifetime : at_.enclosed) {
                tally.lifetimes[lifetime].second |= *at_.collective_began < window_.first || at_.phase == Phase::after;
            }
            at_.enclosed.clear();
            at_.collective_began.reset();
        } else if (type == MpiIsend || type == NonBlockingCollectiveRequest || type == MpiImrecvRequest) {
            ++at_.open_requests;
        } else if (type == MpiIrecvRequest) {
            ++at_.open_requests;
            tally.receives[at_.run][0] |= at_.phase != Phase::after;
        } else if (type != MpiRequestTest && event.has(Field::request_id)) {
            --at_.open_requests;
            tally.receives[at_.run][1] |= type == MpiIrecv || type == MpiRequestCancelled;
        } else if (link_rule(type).kind != LinkKind::none) {
            at_.awaits_team = type == ThreadFork || type == OmpFork;
        }
    }

    void follow_link(const Event& event, const LinkRule& rule, std::uint64_t position) {
        if (rule.role == LinkRole::opens) {
            at_.open_operations += is_operation(rule.kind) && at_.phase != Phase::after ? 1U : 0U;
            at_.links.open(LinkKey(event), {event, position}, [&](const Link& link) { judge(link, false); });
        } else if (rule.role == LinkRole::closes) {
            at_.links.close(LinkKey(event), [&](const Link& link) { judge(link, true); });
        }
    }

    /// The link ends now.
    void judge(const Link& link, bool is_closed) {
        if (is_operation(link_rule(link.opener.type).kind) && link.opener.time <= window_.last) {
            --at_.open_operations;
            if (link.opener.time < window_.first || (is_closed && at_.phase == Phase::after)) {
                at_.track.mark(link.position);
            }
        }
    }

    const Setting& setting_;
    Plan& plan_;
    Window window_;
    analysis::Sync& sync_;
    Progress at_;
};

/// Collective. Null if stopping early has left a verdict open.
std::unique_ptr<Plan> try_plan(analysis::Survey& survey, const Setting& setting, const Windows& windows) {
    parallel::World& world = survey.world;
    auto plan = std::make_unique<Plan>(world, windows);
    PartnerJudge judge(*plan);
    analysis::Sync sync(survey, setting.communicators, judge);
    EdgeFinder finder(setting, *plan, sync);
    survey.read({&finder});

    const Tally all =
        world.all_reduce(std::move(finder.tally), [](Tally& into, const Tally& next) { into.include(next); });
    for (const auto& [run, flags] : all.receives) {
        if (flags[0] && !flags[1]) {
            judge.runs_without_completions.insert(run);
        }
    }
    sync.finish();
    if (all.stopped_early && world.any(judge.needs_all_events)) {
        return nullptr;
    }
    plan->stopped_early = all.stopped_early;
    for (const auto& [lifetime, facts] : all.lifetimes) {
        plan->lifetimes[lifetime] = !facts.second && (facts.first == 0 || !all.stopped_early);
    }
    plan->marks.settle();
    plan->closers.deliver();
    return plan;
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

std::unique_ptr<Plan> plan_cut(analysis::Survey& survey, const Windows& windows) {
    parallel::World& world = survey.world;
    const Trace& trace = survey.trace;
    const JobLayout layout = world.is_root() ? JobLayout(trace.definitions, trace.labels) : JobLayout();
    Setting setting{survey, analysis::Communicators::share(world, trace),
                    survey.by_stream([&](Ref<Location> location) { return layout[location].run; }),
                    world.broadcast(promises_at_stake(trace))};
    if (auto plan = try_plan(survey, setting, windows)) {
        return plan;
    }
    setting.may_stop_early = false;
    return try_plan(survey, setting, windows);
}

} // namespace froom::operators::cutting
