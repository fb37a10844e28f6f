#include "sources/log/ordered_track.hpp"

namespace froom::sources::logs {

std::size_t OrderedTrack::depth_of(std::uint64_t kind) const {
    // Stray exits under a stack that only grows must not cost quadratic time.
    constexpr std::size_t most_searched = 256;
    for (std::size_t at = depth(); at != 0 && at + most_searched > depth(); --at) {
        if (open_[at - 1].kind == kind) {
            return at;
        }
    }
    return 0;
}

bool OrderedTrack::begin_collective(Nanoseconds time, const Collective& collective) {
    if (collective_depth_ != 0 || open_.empty()) {
        return false;
    }
    put(time, EventType::MpiCollectiveBegin, {});
    collective_ = collective;
    collective_depth_ = depth();
    return true;
}

void OrderedTrack::leave(Nanoseconds time, std::size_t call_depth) {
    if (call_depth == 0) {
        ++stray_;
        return;
    }
    overtaken_ += depth() - call_depth;
    while (depth() >= call_depth) {
        leave_innermost(time);
    }
}

void OrderedTrack::leave_innermost(Nanoseconds time) {
    if (const Collective* ending = collective()) {
        put(time, EventType::MpiCollectiveEnd,
            {ending->op, ending->comm.id, ending->root, ending->sent, ending->received});
        collective_depth_ = 0;
    }
    put(time, EventType::Leave, {open_.back().region.id});
    open_.pop_back();
}

void OrderedTrack::finish(Nanoseconds time) {
    log_.count(Severity::warning, "calls still open at the end of their thread, ended there", depth());
    while (!open_.empty()) {
        leave_innermost(std::max(time, now_));
    }
    log_.count(Severity::warning, "exits without an entry, skipped", stray_);
    log_.count(Severity::warning, "calls that outlast their caller, ended with it", overtaken_);
    log_.count(Severity::warning, "events earlier than the one before on their thread, moved to its time", late_);
}

} // namespace froom::sources::logs
