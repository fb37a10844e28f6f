#pragma once

#include "froom/transform.hpp"
#include "model/event.hpp"
#include "operators/transform/vocabulary.hpp"

namespace froom::transform {

struct Event::State {
    froom::Event record;
    Vocabulary* vocabulary = nullptr;
};

/// The inside of the public Event.
struct Access {
    static Event make(Vocabulary& vocabulary) {
        Event event;
        event.state_->vocabulary = &vocabulary;
        return event;
    }
    static froom::Event& record(const Event& event) { return event.state_->record; }
    static const Vocabulary* vocabulary(const Event& event) { return event.state_->vocabulary; }
};

} // namespace froom::transform
