#pragma once

#include "analysis/notes.hpp"
#include "analysis/sync/task_pauses.hpp"

namespace froom::operators {

/// A new event without values or attributes, which goes before the one at `place`.
struct Insertion {
    Insertion() = default;
    Insertion(const EventPlace& before, std::uint64_t turn, const Event& event)
        : place(before), order(turn), time(event.time), fields(event.fields), type(event.type) {}

    [[nodiscard]] Event event() const {
        Event made(type, time);
        made.fields = fields;
        return made;
    }
    friend bool operator<(const Insertion& a, const Insertion& b) {
        return std::tie(a.place, a.order) < std::tie(b.place, b.order);
    }

    EventPlace place;
    /// Among those of one place.
    std::uint64_t order = 0;
    Ticks time = 0;
    std::array<std::uint64_t, max_event_fields> fields{};
    EventType type{};
};

using Insertions = analysis::Notes<Insertion>;

/// Adds the stage that inserts what has been delivered. If there is an `amend`, it is called for each new event. An
/// Enter or a Leave repeats the metrics that each must have.
void insert_events(Trace& trace, std::shared_ptr<const Insertions> insertions, MetricModes metrics,
                   std::function<void(Event&)> amend = {});

/// Collective: for each pause that is `chosen`, the task leaves its calls before the pause and enters them again after
/// it, so that either part can stay without the other. Says whether any was. `survey` is one of `trace`.
bool split_task_calls(analysis::Survey& survey, Trace& trace,
                      const std::function<bool(const analysis::TaskPause&)>& chosen);

} // namespace froom::operators
