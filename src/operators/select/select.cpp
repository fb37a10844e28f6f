#include "model/text.hpp"
#include "operators/edits/dropping.hpp"
#include "operators/operators.hpp"
#include "operators/select/peers.hpp"

#include <fmt/core.h>

namespace froom::operators {
namespace selecting {
namespace {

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

/// It overtakes a cut just before it, which then need not read the dropped locations.
void apply_step(const Select& step, Chain& chain) {
    using namespace selecting;
    const Context context = chain.context;
    Trace& trace = chain.trace_ahead();
    parallel::World& world = context.world;
    Choice chosen;
    if (world.is_root()) {
        chosen = choose_locations(step, trace, context.findings);
        require_any(chosen, trace);
    }
    const auto [kept, all] = world.broadcast(
        std::pair(static_cast<std::uint64_t>(std::count(chosen.begin(), chosen.end(), 1)), chosen.size()));
    if (kept == all) {
        return;
    }
    context.findings.note(Severity::notice, "",
                          fmt::format("the selection keeps {} of {}", grouped(kept), counted(all, "location")));
    const parallel::SharedArray<std::uint8_t> torn(world, torn_processes(chosen, trace.definitions));
    const auto roster = std::make_shared<const Roster>(world, chosen, trace);
    const auto is_dropped = [&](const Stream& stream) { return roster->dropped(stream.location.id); };
    std::erase_if(trace.streams, [&](const Stream& stream) {
        return is_dropped(stream) && (torn.empty() || torn[stream.location.id] == 0);
    });

    auto marks = std::make_shared<Marks>(world);
    UsageBounds usage;
    correct_completeness(world, mark_orphans(world, trace, *roster, torn.all(), *marks, usage), trace.anchor);
    std::erase_if(trace.streams, is_dropped);
    drop_marked(world, trace, std::move(marks), "events whose peer is not selected, dropped",
                [roster](Ref<Location> location, Event& event) { roster->shift(location, event); });
    analysis::Usage used = usage.sure;
    used.add(usage.doubtful);
    used = analysis::unite(world, std::move(used));
    renumber_streams(world, trace, world.is_root() ? drop_locations(chosen, trace.definitions) : Renumbering(), used);
    usage.sure.clear(Kind::location);
    usage.doubtful.clear(Kind::location);
    chain.cleanup.events_changed(Sweep::and_places, std::move(usage));
}

} // namespace froom::operators
