#include "model/text.hpp"
#include "operators/common/dropping.hpp"
#include "operators/common/links.hpp"
#include "operators/operators.hpp"
#include "operators/select/roster.hpp"

#include <fmt/core.h>

namespace froom::operators {
namespace selecting {
namespace {

/// Condemns the events of one location whose peers are dropped.
class PeerSurvey final : public EventSink {
public:
    PeerSurvey(const Roster& roster, Ref<Location> location, Verdicts::Track track, Sightings& sightings,
               EventTypes& lost)
        : roster_(roster), location_(location), track_(track), sightings_(sightings), lost_(lost) {}

    void put(Event& event) override {
        if (is_on_region(event.type)) {
            sightings_.sure.add(event);
        } else {
            judge(event);
        }
        ++position_;
    }

    void put_run(std::span<RegionEvent> run) override {
        sightings_.sure.add(run);
        position_ += run.size();
    }

    [[nodiscard]] std::uint64_t events() const { return position_; }

private:
    [[gnu::noinline]] void judge(Event& event) {
        const bool stays = roster_.keeps(location_, event);
        const LinkRule& rule = link_rule(event.type);
        if (!stays) {
            track_.drop(position_);
            lost_.add(event.type);
        }
        // Only the end of a receive or a collective names its communicator, and its start has to go with it.
        const bool named_last =
            rule.bond == Bond::request || rule.bond == Bond::collective || rule.bond == Bond::rma_collective;
        if (named_last && rule.role == LinkRole::opens) {
            openers_.open(LinkKey(event), position_, [](std::uint64_t) {});
        } else if (named_last && rule.role == LinkRole::closes) {
            openers_.close(LinkKey(event), [&](std::uint64_t opener) {
                if (!stays) {
                    track_.drop(opener);
                }
            });
        }
        if (stays) {
            const bool may_follow =
                (named_last || rule.bond == Bond::rma_operation) && event.spec().rank_slot == EventSpec::absent;
            (may_follow ? sightings_.doubtful : sightings_.sure).add(event);
        }
    }

    const Roster& roster_;
    Ref<Location> location_;
    Verdicts::Track track_;
    Sightings& sightings_;
    EventTypes& lost_;
    OpenLinks<std::uint64_t> openers_;
    std::uint64_t position_ = 0;
};

/// Whether each location group and each node has locations that stay.
struct Inhabited {
    Inhabited(const Choice& chosen, const Definitions& definitions)
        : groups(definitions.location_groups.size()), nodes(definitions.nodes.size()) {
        for (std::size_t id = 0; id < chosen.size(); ++id) {
            const Ref<LocationGroup> group = definitions.locations.rows[id].group;
            if (chosen[id] != 0 && group.defined()) {
                groups[group.id] = true;
                for (auto node = definitions.location_groups[group].node; node.defined() && !nodes[node.id];
                     node = definitions.nodes[node].parent) {
                    nodes[node.id] = true;
                }
            }
        }
    }

    std::vector<bool> groups;
    std::vector<bool> nodes;
};

/// The groups have lost their dropped members already.
bool scope_stays(Marker& marker, const Choice& chosen, const Inhabited& inhabited, const Definitions& definitions) {
    const auto has_members = [&](Ref<Group> ref) {
        const Group* group = definitions.groups.find(ref);
        return group == nullptr || group->type == OTF2_GROUP_TYPE_COMM_SELF || !group->members.empty();
    };
    const auto kind = marker.varying_refs().kind;
    if (!kind || marker.scope == undefined64 || marker.scope == undefined32) {
        return true;
    }
    switch (*kind) {
    case Kind::location:
        return chosen.at(marker.scope) != 0;
    case Kind::location_group:
        return inhabited.groups.at(marker.scope);
    case Kind::system_tree_node:
        return inhabited.nodes.at(marker.scope);
    case Kind::group:
        return has_members(Ref<Group>(marker.scope));
    default:
        return has_members(definitions.comms[Ref<Comm>(marker.scope)].group);
    }
}

Renumbering drop_locations(const Choice& chosen, Definitions& definitions) {
    const Inhabited inhabited(chosen, definitions);
    std::erase_if(definitions.markers.rows,
                  [&](Marker& marker) { return !scope_stays(marker, chosen, inhabited, definitions); });
    std::erase_if(definitions.metric_recorders.rows, [&](const MetricClassRecorder& row) {
        return row.recorder.defined() && chosen[row.recorder.id] == 0;
    });
    for (LocationGroup& group : definitions.location_groups) {
        if (group.creator.defined() && !inhabited.groups[group.creator.id]) {
            group.creator = {};
        }
    }
    Renumbering renumbering;
    std::uint32_t next = 0;
    for (const std::uint8_t stays : chosen) {
        renumbering[Kind::location].push_back(stays != 0 ? next++ : undefined32);
    }
    renumber(definitions, renumbering);
    return renumbering;
}

} // namespace
} // namespace selecting

void select(Context context, const Select& step, Trace& trace, Untidy& untidy) {
    using namespace selecting;
    parallel::World& world = context.world;
    Choice chosen;
    if (world.is_root()) {
        chosen = choose_locations(step, trace, context.findings);
        require_any(chosen, trace);
    }
    chosen = world.broadcast(std::move(chosen));
    const auto kept = static_cast<std::uint64_t>(std::count(chosen.begin(), chosen.end(), 1));
    if (kept == chosen.size()) {
        return;
    }
    context.findings.note(
        Severity::notice, "",
        fmt::format("the selection keeps {} of {}", grouped(kept), counted(chosen.size(), "location")));
    std::erase_if(trace.streams, [&](const Stream& stream) { return chosen.at(stream.location.id) == 0; });
    const auto roster =
        std::make_shared<const Roster>(world.broadcast(world.is_root() ? Roster(chosen, trace.definitions) : Roster()));

    auto verdicts = std::make_shared<Verdicts>();
    Sightings sightings;
    EventTypes lost = roster->torn();
    Pass pass = world.pass();
    for (const Stream& stream : trace.streams) {
        verdicts->add(stream.location, [&](Verdicts::Track track) {
            PeerSurvey survey(*roster, stream.location, track, sightings, lost);
            stream.events->read(survey, pass);
            return survey.events();
        });
    }
    correct_completeness(world, lost, trace.anchor);
    drop_condemned(world, trace, std::move(verdicts), "events whose peer is not selected, dropped",
                   [roster](Ref<Location> location, Event& event) { roster->shift(location, event); });
    analysis::Usage used = sightings.sure;
    used.add(sightings.doubtful);
    used = analysis::unite(world, std::move(used));
    renumber_streams(world, trace, world.is_root() ? drop_locations(chosen, trace.definitions) : Renumbering(), used);
    sightings.sure.clear(Kind::location);
    sightings.doubtful.clear(Kind::location);
    untidy.events_changed(Sweep::and_places, std::move(sightings));
}

} // namespace froom::operators
