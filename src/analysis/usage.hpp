#pragma once

#include "analysis/context.hpp"

namespace froom::analysis {

/// A set of definitions.
class Usage {
public:
    void add(Kind kind, std::uint64_t id) {
        auto& marks = marks_[index_of(kind)];
        if (id < marks.size()) {
            marks[id] = Mark::used;
        } else {
            add_beyond_end(kind, id);
        }
    }
    /// Adds all that an event refers to, and leaves the event as it is.
    void add(Event& event) {
        if (is_plain_call(event)) {
            add(Kind::region, event.fields[0]);
        } else {
            add_references(event);
        }
    }
    void add(std::span<const RegionEvent> run) {
        std::span<Mark> marks = marks_[index_of(Kind::region)];
        for (const RegionEvent& event : run) {
            if (event.region < marks.size()) [[likely]] {
                marks[event.region] = Mark::used;
            } else {
                add_beyond_end(Kind::region, event.region);
                marks = marks_[index_of(Kind::region)];
            }
        }
    }
    void add(const Usage& other);
    void clear(Kind kind) { marks_[index_of(kind)].clear(); }

    [[nodiscard]] bool has(Kind kind, std::uint64_t id) const {
        const auto& marks = marks_[index_of(kind)];
        return id < marks.size() && marks[id] == Mark::used;
    }
    template <class T>
    [[nodiscard]] bool has(Ref<T> ref) const {
        return has(T::kind, ref.id);
    }
    [[nodiscard]] bool includes(const Usage& other) const;

    /// Most events are an Enter or a Leave whose only reference is the region in their first field.
    static bool is_plain_call(const Event& event) { return is_on_region(event.type) && event.attributes.empty(); }

    FROOM_FIELDS(marks_)

private:
    /// Not a character type, whose stores would make the compiler load everything again.
    enum class Mark : std::uint8_t { unused, used };

    void add_beyond_end(Kind kind, std::uint64_t id);
    void add_references(Event& event);

    std::array<std::vector<Mark>, all_kinds> marks_;
};

/// What the events on this rank refer to. It reads them all, or the first few of each location.
Usage survey_usage(parallel::World& world, const Trace& trace, bool beginnings_only = false);

/// Collective: the union over the ranks, on the root.
Usage unite(parallel::World& world, Usage usage);

} // namespace froom::analysis
