#include "analysis/spans.hpp"

#include "model/patterns.hpp"

namespace froom::analysis {
namespace {

/// For each input, what `find(stream, pass)` gives for its streams, put together by `fold(into, next)`.
template <class T, class Find, class Fold>
std::vector<T> fold_by_input(parallel::World& world, const Trace& trace, Pass& pass, Find find, Fold fold) {
    std::vector<T> own(trace.labels.size());
    for (const Stream& stream : trace.streams) {
        fold(own.at(index_of(stream.input)), find(stream, pass));
        pass.advance(0);
    }
    return world.all_reduce(std::move(own), [&](std::vector<T>& into, const std::vector<T>& next) {
        for (std::size_t input = 0; input < into.size(); ++input) {
            fold(into[input], next[input]);
        }
    });
}

/// The earliest of the times that `find(stream, pass)` gives for the streams of each input.
template <class Find>
std::vector<std::optional<Ticks>> earliest_by_input(parallel::World& world, const Trace& trace, Find find) {
    const auto keep_earlier = [](std::optional<Ticks>& known, std::optional<Ticks> time) {
        known = time && (!known || *time < *known) ? time : known;
    };
    Pass pass = world.pass();
    return fold_by_input<std::optional<Ticks>>(world, trace, pass, find, keep_earlier);
}

/// The ids of the regions that match a glob, and of the calling contexts over them, both ascending.
struct Named {
    std::vector<Ref<Region>> regions;
    std::vector<Ref<CallingContext>> contexts;
    FROOM_FIELDS(regions, contexts)

    Named() = default;
    Named(const Definitions& definitions, const std::string& glob) {
        // A name such as "f(char*)" means itself, if a region has it.
        const Strings& strings = definitions.strings;
        const auto is_named = [&](const Region& region) {
            return strings[region.name] == glob || strings[region.canonical_name] == glob;
        };
        const bool is_name = std::any_of(definitions.regions.begin(), definitions.regions.end(), is_named);
        Globs globs({glob});
        for (std::size_t id = 0; id < definitions.regions.size(); ++id) {
            const Region& region = definitions.regions.rows[id];
            if (is_name ? is_named(region)
                        : globs.match(strings[region.name]) || globs.match(strings[region.canonical_name])) {
                regions.emplace_back(id);
            }
        }
        for (std::size_t id = 0; id < definitions.calling_contexts.size(); ++id) {
            if (std::binary_search(regions.begin(), regions.end(), definitions.calling_contexts.rows[id].region)) {
                contexts.emplace_back(id);
            }
        }
    }

    [[nodiscard]] bool is_left_by(const Event& event) const {
        if (event.type == EventType::Leave) {
            return std::binary_search(regions.begin(), regions.end(), event.ref<Region>());
        }
        return event.type == EventType::CallingContextLeave &&
               std::binary_search(contexts.begin(), contexts.end(), event.ref<CallingContext>());
    }
};

} // namespace

std::vector<Extent> extents_by_input(parallel::World& world, const Trace& trace, Pass& pass) {
    const auto extent_of = [](const Stream& stream, Pass& its_pass) { return stream.events->extent(its_pass); };
    const auto include = [](Extent& into, const Extent& next) { into.include(next); };
    return fold_by_input<Extent>(world, trace, pass, extent_of, include);
}

Span span_of(parallel::World& world, const Trace& trace) {
    Pass pass = world.pass();
    Span span;
    for (const Extent& extent : extents_by_input(world, trace, pass)) {
        span.include(extent.span);
    }
    return span;
}

std::vector<std::optional<Ticks>> starts_by_input(parallel::World& world, const Trace& trace) {
    return earliest_by_input(world, trace,
                             [](const Stream& stream, Pass& pass) { return stream.events->first_time(pass); });
}

std::vector<std::uint8_t> has_events_by_input(parallel::World& world, const Trace& trace) {
    constexpr std::uint64_t most_bytes_of_framing = 32;
    std::vector<bool> settled(trace.labels.size());
    const auto times = earliest_by_input(world, trace, [&](const Stream& stream, Pass& pass) {
        auto known = settled[index_of(stream.input)];
        known = known || stream.bytes > most_bytes_of_framing || stream.events->first_time(pass).has_value();
        return known ? std::optional<Ticks>(0) : std::nullopt;
    });
    std::vector<std::uint8_t> found(times.size());
    std::transform(times.begin(), times.end(), found.begin(), [](const auto& time) { return time ? 1 : 0; });
    return found;
}

std::vector<std::optional<Ticks>> first_leaves_by_input(parallel::World& world, const Trace& trace,
                                                        const std::string& glob) {
    struct FirstLeave final : EventSink {
        explicit FirstLeave(const Named& wanted) : named(wanted) {}
        void put(Event& event) override { time = !time && named.is_left_by(event) ? event.time : time; }
        [[nodiscard]] bool satisfied() const override { return time.has_value(); }
        const Named& named;
        std::optional<Ticks> time;
    };
    const Named named = world.broadcast(Named(trace.definitions, glob));
    return earliest_by_input(world, trace, [&](const Stream& stream, Pass& pass) {
        FirstLeave sink(named);
        if (!named.regions.empty()) {
            stream.events->read(sink, pass);
        }
        return sink.time;
    });
}

} // namespace froom::analysis
