#pragma once

#include "analysis/context.hpp"
#include "operators/edits/marks.hpp"

namespace froom::operators {

/// Collective: adds the stage that drops the marked events and the rest of their links. A notice counts them under
/// `topic`. If there is a `shift_rank`, it is called for each event that stays and has a rank.
void drop_marked(parallel::World& world, Trace& trace, std::shared_ptr<Marks> marks, std::string topic,
                 std::function<void(Ref<Location>, Event&)> shift_rank = {});

/// Adds a stage that calls `edit(event)`, which may change the event. It must leave a RegionEvent as it is, since runs
/// of them pass unseen.
template <class Edit>
void edit_events(Trace& trace, Edit edit) {
    class Editing final : public Stage {
    public:
        Editing(const Edit& function, EventSink& next) : edit_(function), next_(next) {}
        void put(Event& event) override {
            edit_(event);
            next_.put(event);
        }
        void put_run(std::span<RegionEvent> run) override { next_.put_run(run); }
        [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }

    private:
        const Edit& edit_;
        EventSink& next_;
    };
    trace.add_stage([kept = std::move(edit)](const Stream&, EventSink& next, Findings&) {
        return std::make_unique<Editing>(kept, next);
    });
}

} // namespace froom::operators
