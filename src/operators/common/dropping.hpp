#pragma once

#include "analysis/context.hpp"
#include "operators/common/verdicts.hpp"

namespace froom::operators {

/// Collective: adds the stage that drops the condemned events and the rest of their links. A notice counts them under
/// `topic`.
void drop_condemned(parallel::World& world, Trace& trace, std::shared_ptr<Verdicts> verdicts, std::string topic);

/// Adds a stage that calls `edit(location, event)`, which may change the event, for each event.
template <class Edit>
void edit_events(Trace& trace, Edit edit) {
    class Editing final : public Stage {
    public:
        Editing(const Edit& function, Ref<Location> location, EventSink& next)
            : edit_(function), location_(location), next_(next) {}
        void put(Event& event) override {
            edit_(location_, event);
            next_.put(event);
        }
        [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }

    private:
        const Edit& edit_;
        Ref<Location> location_;
        EventSink& next_;
    };
    trace.add_stage([kept = std::move(edit)](const Stream& stream, EventSink& next, Findings&) {
        return std::make_unique<Editing>(kept, stream.location, next);
    });
}

} // namespace froom::operators
