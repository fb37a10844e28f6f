#include "operators/cleanup/cleanup.hpp"

#include "model/translation.hpp"
#include "operators/cleanup/needed.hpp"
#include "parallel/shared_array.hpp"
#include "unify/arrange.hpp"
#include "unify/unifier.hpp"

namespace froom::operators {
namespace {

/// The root's renumbering of what events refer to. Strings, locations and communicators grow with the whole trace.
class SharedRenumbering {
public:
    /// Collective.
    SharedRenumbering(parallel::World& world, Renumbering renumbering) {
        for (std::size_t kind = 0; kind < event_kinds; ++kind) {
            ids_[kind] = {world, std::move(renumbering.ids[kind])};
        }
    }

    std::span<const std::uint32_t> operator[](Kind kind) const {
        return index_of(kind) < event_kinds ? ids_[index_of(kind)].all() : std::span<const std::uint32_t>();
    }
    std::uint64_t operator()(Kind kind, std::uint64_t id) const {
        const std::span list = (*this)[kind];
        return list.empty() ? id : id < list.size() && list[id] != undefined32 ? list[id] : undefined64;
    }

private:
    std::array<parallel::SharedArray<std::uint32_t>, event_kinds> ids_;
};

class RenumberingStage final : public Stage {
public:
    RenumberingStage(const SharedRenumbering& renumbering, EventSink& next)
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

    const SharedRenumbering& renumbering_;
    std::span<const std::uint32_t> regions_;
    EventSink& next_;
};

/// Whether `test(id, new_id)` holds for any id that events may use.
template <class Test>
bool any_used(const Renumbering& renumbering, const std::optional<analysis::Usage>& used, Test test) {
    for (std::size_t kind = 0; kind < event_kinds; ++kind) {
        for (std::size_t id = 0; id < renumbering.ids[kind].size(); ++id) {
            if (test(id, renumbering.ids[kind][id]) && (!used || used->has(static_cast<Kind>(kind), id))) {
                return true;
            }
        }
    }
    return false;
}

std::shared_ptr<const Translation> followed_by(Translation translation, const SharedRenumbering& renumbering) {
    for (std::size_t kind = 0; kind < event_kinds; ++kind) {
        std::vector<std::uint64_t> keys;
        std::vector<std::uint32_t> values;
        translation.ids[kind].for_each([&](std::uint64_t from, std::uint64_t to) {
            keys.push_back(from);
            values.push_back(static_cast<std::uint32_t>(renumbering(static_cast<Kind>(kind), to)));
        });
        translation.ids[kind] = IdMap(keys, std::move(values));
    }
    return std::make_shared<const Translation>(std::move(translation));
}

/// A translation costs nothing more for it, but cannot drop attributes as the stage does.
void renumber_events(Trace& trace, const std::shared_ptr<const SharedRenumbering>& renumbering, bool by_translation) {
    std::map<std::shared_ptr<const Translation>, std::shared_ptr<const Translation>> composed;
    const Retranslate compose = [&](const std::shared_ptr<const Translation>& old) {
        auto& known = composed[old];
        return known ? known : known = followed_by(*old, *renumbering);
    };
    const MakeStage stage = [renumbering](EventSink& next, Findings&) {
        return std::make_unique<RenumberingStage>(*renumbering, next);
    };
    for (Stream& stream : trace.streams) {
        auto changed = by_translation ? stream.events->retranslated(compose) : nullptr;
        stream.events = changed ? std::move(changed) : through(stream.events, stage);
    }
}

/// Collective. Beyond a location's ProgramBegin, only a parameter or an attribute lets an event name a string.
bool names_strings_only_at_first(parallel::World& world, const Trace& trace) {
    const Definitions& definitions = trace.definitions;
    const auto is_text = [](const Attribute& attribute) { return attribute.type == OTF2_TYPE_STRING; };
    const auto is_changed = [](const Stream& stream) { return stream.events->stored() == nullptr; };
    return !world.any(definitions.parameters.size() != 0 ||
                      std::any_of(definitions.attributes.begin(), definitions.attributes.end(), is_text) ||
                      std::any_of(trace.streams.begin(), trace.streams.end(), is_changed));
}

analysis::Usage all_but(const analysis::Usage& excepted, const Definitions& definitions) {
    analysis::Usage usage;
    for (std::size_t index = 0; index < event_kinds; ++index) {
        const auto kind = static_cast<Kind>(index);
        for (std::size_t id = definitions.count(kind); id-- != 0;) {
            if (!excepted.has(kind, id)) {
                usage.add(kind, id);
            }
        }
    }
    return usage;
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
    const bool spares_reading = cleanup.sweep == Sweep::strings && names_strings_only_at_first(world, trace);
    analysis::Usage usage = analysis::unite(world, analysis::survey_usage(world, trace, spares_reading));
    if (spares_reading) {
        usage.add(all_but(cleanup.old_names, trace.definitions));
    }
    return usage;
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
    const bool changes_events = world.any(world.is_root() && any_used(renumbering, used, std::not_equal_to<>()));
    const auto is_lost = [](std::size_t /*id*/, std::uint32_t new_id) { return new_id == undefined32; };
    const bool loses_any = world.any(world.is_root() && any_used(renumbering, used, is_lost));
    for (std::size_t kind = 0; kind < all_kinds; ++kind) {
        if (kind >= event_kinds || (!changes_events && kind != index_of(Kind::location))) {
            renumbering.ids[kind].clear();
        }
    }
    const auto shared = std::make_shared<const SharedRenumbering>(world, std::move(renumbering));
    if (changes_events) {
        renumber_events(trace, shared, !loses_any);
    }
    for (Stream& stream : trace.streams) {
        stream.location = Ref<Location>((*shared)(Kind::location, stream.location.id));
    }
    std::erase_if(trace.streams, [](const Stream& stream) { return !stream.location.defined(); });
    std::sort(trace.streams.begin(), trace.streams.end(),
              [](const Stream& a, const Stream& b) { return a.location < b.location; });
}

} // namespace froom::operators
