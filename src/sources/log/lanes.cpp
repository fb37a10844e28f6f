#include "sources/log/lanes.hpp"

namespace froom::sources::logs {

namespace {

bool nests_by_time(const Item& item) {
    return item.lasts() && item.family == Family::none;
}

} // namespace

Lanes::Lanes(Notes& notes, Nanoseconds origin, Nanoseconds rounding, Ref<Comm> flows)
    : notes_(notes), origin_(origin), rounding_(rounding), flows_(flows), lanes_(1), by_end_{{never, 0}} {}

template <class Wanted>
void Lanes::place_waiting(Wanted wanted) {
    for (; placed_ < waiting_.size() && wanted(waiting_[placed_]); ++placed_) {
        const Item& item = waiting_[placed_];
        for (; !fleeting_.empty() && lanes_[fleeting_.back()].open.back().end_note() < item.note;
             fleeting_.pop_back()) {
            leave(fleeting_.back());
        }
        place(item);
    }
    for (; !fleeting_.empty(); fleeting_.pop_back()) {
        leave(fleeting_.back());
    }
}

void Lanes::add(const Item& item) {
    constexpr std::size_t most_held = 16;
    auto kept = held_.begin();
    for (; kept != held_.end() && (kept->time < item.time - rounding_ || held_.size() == most_held); ++kept) {
        take(*kept);
    }
    held_.erase(held_.begin(), kept);
    for (auto early = held_.begin(); nests_by_time(item) && early != held_.end() && early->time < item.time;) {
        if (nests_by_time(*early) && early->end > item.time + rounding_ && early->end < item.end - rounding_ &&
            !item.is_kernel) {
            Item callee = *early;
            callee.time = item.time;
            held_.erase(early);
            hold(callee);
            early = held_.begin();
            ++trimmed_;
        } else {
            ++early;
        }
    }
    hold(item);
}

void Lanes::hold(const Item& item) {
    held_.insert(std::upper_bound(held_.begin(), held_.end(), item), item);
}

/// Ends the slices of the first lane that run a little into this one, or ends this one with its caller.
void Lanes::trim_overlap(Item& slice) {
    Lane& lane = lanes_[0];
    const Nanoseconds old_end = lane.next_end();
    for (auto open = lane.open.rbegin(); open != lane.open.rend() && open->end < slice.end; ++open) {
        const Nanoseconds shared = open->end - now_;
        const Nanoseconds beyond = slice.end - open->end;
        if (open->family != Family::none || std::min(shared, beyond) > rounding_) {
            break;
        }
        if (beyond <= shared && !(slice.is_kernel && open->is_kernel)) {
            slice.end = open->end;
        } else if (shared <= rounding_) {
            open->end = now_;
        } else {
            break;
        }
        ++trimmed_;
    }
    if (lane.next_end() != old_end) {
        reindex(0, old_end);
    }
}

void Lanes::take(Item item) {
    if (item.time != now_) {
        end_moment();
        now_ = item.time;
        leave_before(now_);
    }
    if (!item.lasts()) {
        waiting_.push_back(item);
        return;
    }
    leave_ending_now(true);
    if (item.family == Family::none && lanes_[0].next_end() < item.end) {
        trim_overlap(item);
        leave_ending_now(true);
    }
    // A record that holds a whole slice may stand anywhere in the file, so the events at its start belong inside it.
    place_waiting([&](const Item& other) {
        return other.note < item.note && (other.kind == Item::Kind::slice || item.end_note() != Note::none);
    });
    enter(item);
}

std::vector<std::shared_ptr<Spool>> Lanes::finish() {
    for (const Item& item : held_) {
        take(item);
    }
    end_moment();
    leave_before(never);
    std::vector<std::shared_ptr<Spool>> spools;
    for (const Lane& lane : lanes_) {
        spools.emplace_back(lane.spool)->finish();
    }
    return spools;
}

void Lanes::end_moment() {
    leave_ending_now(false);
    place_waiting([](const Item&) { return true; });
    waiting_.clear();
    placed_ = 0;
}

void Lanes::leave_before(Nanoseconds time) {
    while (by_end_.begin()->first < time) {
        leave(by_end_.begin()->second);
    }
}

void Lanes::leave_ending_now(bool slice_begins) {
    while (by_end_.begin()->first == now_) {
        const std::size_t lane = by_end_.begin()->second;
        const Note end = lanes_[lane].open.back().end_note();
        place_waiting([&](const Item& item) {
            return end != Note::none ? item.note < end : item.kind >= Item::Kind::other && !slice_begins;
        });
        leave(lane);
    }
}

void Lanes::place(const Item& item) {
    if (item.kind == Item::Kind::slice) {
        fleeting_.push_back(enter(item));
    } else if (item.kind == Item::Kind::other) {
        put_other(0, static_cast<EventType>(item.subject), item.time, item.note);
    } else if (item.is_message()) {
        put(0, item.kind == Item::Kind::send ? EventType::MpiSend : EventType::MpiRecv, item.time,
            {item.subject, flows_.id, static_cast<std::uint32_t>(item.family), item.detail}, item.note);
    } else {
        const auto family = lane_of_family_.find(item.family);
        const std::size_t lane = family == lane_of_family_.end() ? 0 : family->second;
        if (item.kind == Item::Kind::instant) {
            put(lane, EventType::ParameterString, item.time, {item.subject, item.detail}, item.note);
        } else {
            put(lane, EventType::Metric, item.time, {item.subject}, item.note);
        }
    }
}

std::size_t Lanes::lane_for(const Item& item) {
    if (const auto family = lane_of_family_.find(item.family);
        family != lane_of_family_.end() && lanes_[family->second].next_end() >= item.end) {
        return family->second;
    }
    auto fitting = by_end_.lower_bound({item.family == Family::none ? item.end : never, 0});
    constexpr int most_tried = 64;
    for (int tried = 1;
         item.is_kernel && item.lasts() && fitting != by_end_.end() && lanes_[fitting->second].open_kernels != 0;
         ++tried) {
        fitting = tried < most_tried ? std::next(fitting) : by_end_.lower_bound({never, 0});
    }
    if (fitting != by_end_.end()) {
        return fitting->second;
    }
    by_end_.emplace(never, lanes_.size());
    lanes_.emplace_back();
    return lanes_.size() - 1;
}

std::size_t Lanes::enter(const Item& slice) {
    const std::size_t lane = lane_for(slice);
    if (slice.family != Family::none) {
        lane_of_family_[slice.family] = lane;
    } else if (lane != 0) {
        ++moved_;
    }
    put(lane, EventType::Enter, slice.time, {slice.subject}, slice.note);
    if (slice.transfer && slice.transfer != EventType::MpiRecv) {
        put_other(lane, slice.transfer == EventType::MpiSend ? EventType::MpiSend : EventType::MpiCollectiveBegin,
                  slice.time, Note{slice.detail});
    }
    const Nanoseconds old_end = lanes_[lane].next_end();
    lanes_[lane].open.push_back(slice);
    lanes_[lane].open_kernels += slice.is_kernel ? 1 : 0;
    reindex(lane, old_end);
    return lane;
}

void Lanes::leave(std::size_t lane) {
    const Item slice = lanes_[lane].open.back();
    if (slice.transfer && slice.transfer != EventType::MpiSend) {
        put_other(lane, *slice.transfer, slice.end, Note{slice.detail});
    }
    put(lane, EventType::Leave, slice.end, {slice.subject}, slice.end_note());
    lanes_[lane].open.pop_back();
    lanes_[lane].open_kernels -= slice.is_kernel ? 1 : 0;
    reindex(lane, slice.end);
    if (slice.family != Family::none && lanes_[lane].open.empty()) {
        lane_of_family_.erase(slice.family);
    }
}

void Lanes::put_other(std::size_t lane, EventType type, Nanoseconds time, Note note) {
    lanes_[lane].spool->put_other(type, static_cast<Ticks>(time - origin_), notes_.packed(note));
}

void Lanes::reindex(std::size_t lane, Nanoseconds old_end) {
    auto entry = by_end_.extract({old_end, lane});
    entry.value().first = lanes_[lane].next_end();
    by_end_.insert(std::move(entry));
}

void Lanes::put(std::size_t lane, EventType type, Nanoseconds time, std::initializer_list<std::uint64_t> fields,
                Note note) {
    lanes_[lane].spool->put(type, static_cast<Ticks>(time - origin_), fields, notes_.packed(note));
}

} // namespace froom::sources::logs
