#include "operators/edits/marks.hpp"

namespace froom::operators {

Marks::Marks(parallel::World& world) : world_(world), far_(std::in_place, world), conditions_(std::in_place, world) {}

Marks::Track Marks::begin(Ref<Location> location) {
    first_words_[location] = used_words_;
    current_ = static_cast<std::uint32_t>(location.id);
    return current_track_ = of(location);
}

void Marks::end(std::uint64_t events) {
    used_words_ += events / 64 + 1;
    current_ = undefined32;
}

void Marks::mark_if(const EventPlace& leader, const EventPlace& follower, bool unless) {
    conditions_->add(leader.reader, {leader, follower, unless});
}

void Marks::take_far_marks() {
    far_->deliver();
    while (const auto place = far_->next()) {
        of(place->on()).mark(place->position);
    }
}

void Marks::settle() {
    take_far_marks();
    far_.emplace(world_);
    conditions_->deliver();
    while (const auto condition = conditions_->next()) {
        if (of(condition->leader.on()).has(condition->leader.position) != condition->unless) {
            mark(condition->follower);
        }
    }
    take_far_marks();
    far_.reset();
    conditions_.reset();
}

} // namespace froom::operators
