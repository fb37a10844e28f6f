#include "operators/select/peers.hpp"

#include "analysis/sync/sync.hpp"
#include "model/error.hpp"
#include "operators/edits/inserting.hpp"
#include "operators/edits/links.hpp"

namespace froom::operators::selecting {
namespace {

using analysis::Operation;
using analysis::Role;

class OrphanFinder final : public analysis::Observer, public analysis::SyncListener {
public:
    OrphanFinder(const analysis::Survey& survey, const Roster& roster, bool is_torn, Marks& marks, UsageBounds& usage)
        : sync(survey, roster.communicators(), *this), lost(roster.torn()), roster_(roster), is_torn_(is_torn),
          marks_(marks), usage_(usage) {}

    void begin(const Stream& stream) override {
        marks_.begin(stream.location);
        sync.begin(stream);
        stays_ = !roster_.dropped(stream.location.id);
    }
    void event(Event& event, const EventPlace& place) override {
        const LinkKind link = link_rule(event.type).kind;
        const bool is_paired = analysis::Sync::wants(event.type) && link == LinkKind::none;
        if (is_paired && (is_torn_ || (event.type != EventType::MpiSend && event.type != EventType::MpiRecv))) {
            sync.add(event, {place, event.time});
        }
        if (!stays_) {
            return;
        }
        if (roster_.keeps(place.on(), event)) {
            const bool names_peer = event.spec().rank_slot != EventSpec::absent;
            const bool may_go =
                (is_paired && (is_torn_ || !names_peer)) || (link == LinkKind::rma_operation && !names_peer);
            (may_go ? usage_.doubtful : usage_.sure).add(event);
        } else {
            marks_.mark(place);
            lost.add(event.type);
        }
    }
    void run(std::span<const RegionEvent> run, const EventPlace& /*place*/) override {
        usage_.sure.add(run.first(stays_ ? run.size() : 0));
    }
    void end(const EventPlace& place) override {
        sync.end();
        marks_.end(place.position);
    }

    bool operation(const Operation& operation) override {
        if (is_orphan(operation)) {
            drop(operation);
        }
        return is_torn_ && !roster_.dropped(operation.member);
    }
    void follower(const analysis::End& post, const analysis::End& follower, bool /*is_vital*/) override {
        marks_.mark_if(post.place, follower.place);
    }
    void message(const Operation* send, const Operation* receive, const Operation* /*probe*/) override {
        if (send != nullptr && receive != nullptr && (is_orphan(*send) || is_orphan(*receive))) {
            drop(*send);
            drop(*receive);
        }
    }
    /// A member that stays and lacks its part would be one operation behind the others.
    void instance(std::span<const Operation> parts) override {
        if (std::any_of(parts.begin(), parts.end(), [&](const Operation& part) { return is_orphan(part); })) {
            std::for_each(parts.begin(), parts.end(), [&](const Operation& part) { drop(part); });
        }
    }

    analysis::Sync sync;
    EventTypes lost;

private:
    [[nodiscard]] bool is_orphan(const Operation& operation) const {
        const bool needs_peer = operation.role != Role::collective && operation.role != Role::rma_collective;
        return roster_.dropped(operation.member) || (needs_peer && roster_.dropped(operation.peer)) ||
               roster_.dropped(operation.post.place.location) || roster_.dropped(operation.done.place.location) ||
               roster_.dropped(operation.relay);
    }

    void drop(const Operation& operation) {
        marks_.mark(operation.post.place);
        if (operation.completes()) {
            marks_.mark(operation.done.place);
        }
        lost.add(operation.role == Role::rma_collective ? EventType::RmaCollectiveEnd : EventType::MpiSend);
    }

    const Roster& roster_;
    bool is_torn_;
    Marks& marks_;
    UsageBounds& usage_;
    bool stays_ = true;
};

} // namespace

Choice torn_processes(const Choice& chosen, const Definitions& definitions) {
    const auto is_thread = [](const Location& location) {
        return location.group.defined() && location.type != OTF2_LOCATION_TYPE_METRIC;
    };
    std::vector<std::array<bool, 2>> has(definitions.location_groups.size()); // dropped threads, and kept ones
    for (std::size_t id = 0; id < chosen.size(); ++id) {
        if (const Location& location = definitions.locations.rows[id]; is_thread(location)) {
            has[location.group.id].at(chosen[id]) = true;
        }
    }
    Choice torn;
    for (const Location& location : definitions.locations) {
        torn.push_back(is_thread(location) && has[location.group.id][0] && has[location.group.id][1] ? 1 : 0);
    }
    return std::count(torn.begin(), torn.end(), 1) == 0 ? Choice() : torn;
}

EventTypes mark_orphans(parallel::World& world, Trace& trace, const Roster& roster, std::span<const std::uint8_t> torn,
                        Marks& marks, UsageBounds& usage) {
    analysis::Survey survey(world, trace);
    survey.on_damage = [&](const Stream& stream, const Damage& damage) {
        if (!roster.dropped(stream.location.id)) {
            throw damage;
        }
    };
    // The switches of a task go with the thread that made it, and its calls then have to nest without them.
    const auto is_torn = [&](const analysis::TaskPause& pause) { return torn[pause.suspended.location] != 0; };
    if (!torn.empty() &&
        split_task_calls(survey, trace, [&](auto& pause) { return is_torn(pause) && !pause.nested; })) {
        split_task_calls(survey, trace, is_torn);
    }
    OrphanFinder finder(survey, roster, !torn.empty(), marks, usage);
    survey.read_flat({&finder});
    finder.sync.finish();
    marks.settle();
    return finder.lost;
}

} // namespace froom::operators::selecting
