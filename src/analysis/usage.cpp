#include "analysis/usage.hpp"

namespace froom::analysis {

[[gnu::noinline]] void Usage::add_beyond_end(Kind kind, std::uint64_t id) {
    if (id < undefined32) {
        marks_[index_of(kind)].resize(id + 1);
        marks_[index_of(kind)][id] = Mark::used;
    }
}

[[gnu::noinline]] void Usage::add_references(Event& event) {
    map_event_refs(event, [&](Kind kind, std::uint64_t id) {
        add(kind, id);
        return id;
    });
}

void Usage::add(const Usage& other) {
    for (std::size_t kind = 0; kind < all_kinds; ++kind) {
        marks_[kind].resize(std::max(marks_[kind].size(), other.marks_[kind].size()));
        for (std::size_t id = 0; id < other.marks_[kind].size(); ++id) {
            marks_[kind][id] = std::max(marks_[kind][id], other.marks_[kind][id]);
        }
    }
}

bool Usage::includes(const Usage& other) const {
    for (std::size_t kind = 0; kind < all_kinds; ++kind) {
        for (std::size_t id = 0; id < other.marks_[kind].size(); ++id) {
            if (other.marks_[kind][id] == Mark::used && !has(static_cast<Kind>(kind), id)) {
                return false;
            }
        }
    }
    return true;
}

Usage survey_usage(parallel::World& world, const Trace& trace, bool beginnings_only) {
    struct Collector final : EventSink {
        void put(Event& event) override { usage.add(event); }
        void put_run(std::span<RegionEvent> run) override { usage.add(run); }
        [[nodiscard]] bool satisfied() const override { return is_hasty; }
        Usage usage;
        bool is_hasty = false;
    } collector;
    collector.is_hasty = beginnings_only;
    Pass pass = world.pass();
    for (const Stream& stream : trace.streams) {
        stream.events->read(collector, pass);
        pass.advance(0);
    }
    return std::move(collector.usage);
}

Usage unite(parallel::World& world, Usage usage) {
    return world.reduce(std::move(usage), [](Usage& into, const Usage& next) { into.add(next); });
}

} // namespace froom::analysis
