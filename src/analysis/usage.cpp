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

Usage survey_usage(parallel::World& world, const Trace& trace) {
    Usage usage;
    Pass pass = world.pass();
    for (const Stream& stream : trace.streams) {
        for_each_event(*stream.events, pass, [&](Event& event) { usage.add(event); });
    }
    return usage;
}

Usage unite(parallel::World& world, Usage usage) {
    return world.reduce(std::move(usage), [](Usage& into, const Usage& next) { into.add(next); });
}

} // namespace froom::analysis
