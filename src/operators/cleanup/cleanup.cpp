#include "operators/cleanup/cleanup.hpp"

#include "operators/cleanup/needed.hpp"
#include "unify/arrange.hpp"
#include "unify/unifier.hpp"

namespace froom::operators {
namespace {

class RenumberingStage final : public Stage {
public:
    RenumberingStage(const Renumbering& renumbering, EventSink& next)
        : renumbering_(renumbering), regions_(renumbering[Kind::region]), next_(next) {}

    void put(Event& event) override {
        if (!analysis::Usage::is_plain_call(event)) {
            renumber(event);
        } else if (event.fields[0] < regions_.size()) {
            event.fields[0] = regions_[event.fields[0]];
        }
        next_.put(event);
    }
    void put_run(std::span<RegionEvent> run) override {
        for (RegionEvent& event : run) {
            event.region = event.region < regions_.size() ? regions_[event.region] : event.region;
        }
        next_.put_run(run);
    }
    [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }

private:
    [[gnu::noinline]] void renumber(Event& event) const {
        std::erase_if(event.attributes, [&](const AttributeValue& entry) {
            const auto kind = entry.value.target();
            return kind && entry.value.bits != undefined_id(*kind) &&
                   renumbering_(*kind, entry.value.bits) == undefined64;
        });
        map_event_refs(event, renumbering_);
    }

    const Renumbering& renumbering_;
    std::span<const std::uint32_t> regions_;
    EventSink& next_;
};

bool moves_any(const Renumbering& renumbering, const std::optional<analysis::Usage>& used) {
    for (std::size_t kind = 0; kind < event_kinds; ++kind) {
        for (std::size_t id = 0; id < renumbering.ids[kind].size(); ++id) {
            if (renumbering.ids[kind][id] != id && (!used || used->has(static_cast<Kind>(kind), id))) {
                return true;
            }
        }
    }
    return false;
}

/// Collective: on the root, what the events refer to. A doubt that matters costs one more reading.
analysis::Usage usage_of_events(parallel::World& world, Trace& trace, Cleanup& cleanup) {
    if (cleanup.usage) {
        analysis::Usage sure = analysis::unite(world, std::move(cleanup.usage->sure));
        const analysis::Usage doubtful = analysis::unite(world, std::move(cleanup.usage->doubtful));
        if (!world.any(world.is_root() && !needed(trace.definitions, sure, cleanup.sweep).includes(doubtful))) {
            sure.add(doubtful);
            return sure;
        }
    }
    return analysis::unite(world, analysis::survey_usage(world, trace));
}

} // namespace

void clean_up(parallel::World& world, Trace& trace, Cleanup cleanup) {
    if (!cleanup.edited) {
        return;
    }
    Renumbering renumbering;
    std::optional<analysis::Usage> usage;
    if (cleanup.sweep != Sweep::nothing) {
        usage = usage_of_events(world, trace, cleanup);
        if (world.is_root()) {
            renumbering = keep_only(trace.definitions, needed(trace.definitions, *usage, cleanup.sweep));
        }
    }
    if (world.is_root()) {
        renumbering.then(unify::unify_again(trace.definitions));
        renumbering.then(unify::arrange(trace.definitions));
    }
    renumber_streams(world, trace, std::move(renumbering), usage);
}

void renumber_streams(parallel::World& world, Trace& trace, Renumbering renumbering,
                      const std::optional<analysis::Usage>& used) {
    const bool changes_events = world.any(world.is_root() && moves_any(renumbering, used));
    for (std::size_t kind = 0; kind < all_kinds; ++kind) {
        if (kind >= event_kinds || (!changes_events && kind != index_of(Kind::location))) {
            renumbering.ids[kind].clear();
        }
    }
    const auto shared = std::make_shared<const Renumbering>(world.broadcast(std::move(renumbering)));
    if (changes_events) {
        trace.add_stage([shared](const Stream&, EventSink& next, Findings&) {
            return std::make_unique<RenumberingStage>(*shared, next);
        });
    }
    for (Stream& stream : trace.streams) {
        stream.location = (*shared)(stream.location);
    }
    std::erase_if(trace.streams, [](const Stream& stream) { return !stream.location.defined(); });
    std::sort(trace.streams.begin(), trace.streams.end(),
              [](const Stream& a, const Stream& b) { return a.location < b.location; });
}

} // namespace froom::operators
