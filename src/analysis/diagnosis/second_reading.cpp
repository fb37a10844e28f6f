#include "analysis/diagnosis/second_reading.hpp"

namespace froom::analysis::diagnosing {

SecondReading::SecondReading(const Survey& survey, const Setting& setting, Cues& cues, Detail detail)
    : StackObserver(survey), trace_(survey.trace), setting_(setting), cues_(cues),
      parent_mask_(detail == Detail::call_paths ? undefined32 : 0), marks_(setting.region_count()) {
    log.reserve(slots());
}

void SecondReading::add_path(std::uint64_t parent, Ref<Region> region) {
    const RegionFacts facts = setting_[region];
    const bool labels = facts.kind.activity == Activity::annotation;
    const std::uint32_t caller = facts_[parent].peer;
    if (!has_paths() && !labels && region.id < marks_.size()) {
        marks_[region.id] = facts_.size() << 32U | facts_.size();
    }
    facts_.push_back({labels ? caller : peer_paths_.child(facts.call == Call::parallel ? 0 : caller, region), labels});
    log.reserve(slots());
}

void SecondReading::begin(const Stream& stream) {
    stream_ = &stream;
    ranks_in_run_ = setting_.seat(stream.location).ranks_in_run;
    cues_.turn_to(stream.location);
    quiet_until_ = met_all_ = 0;
    first_event_.reset();
    met_location_ = {};
    met_comm_ = {};
    log.begin(stream.location);
}

void SecondReading::run(std::span<const RegionEvent> run, const EventPlace& place) {
    skim(run, place,
         [this, marks = std::span<const std::uint64_t>(marks_)](const RegionEvent& event, const OpenCall& innermost,
                                                                Ticks elapsed, std::uint64_t& mark) {
             if (event.time >= quiet_until_ || event.region >= marks.size() || (mark = marks[event.region]) == 0) {
                 return false;
             }
             log.add((innermost.mark >> 32U) * 2, elapsed);
             return true;
         });
}

void SecondReading::end(const EventPlace& place) {
    StackObserver::end(place);
    pass_cues(undefined64 - 1);
    log.end(first_event_.value_or(0));
    for (const auto& [key, total] : std::exchange(totals_, {})) {
        sums.push_back({{place.on(), key.first}, key.second, total.first, total.second});
    }
    flaws_.report(findings, trace_.labels.at(index_of(stream_->input)));
}

Ticks SecondReading::next_cue() const {
    Ticks next = cues_.position();
    for (const OpenWait& wait : open_) {
        next = std::min(next, wait.cue.end);
    }
    return next;
}

void SecondReading::pass_cues(Ticks until) {
    for (Ticks time = next_cue(); time <= until; time = next_cue()) {
        log.cut(time);
        std::erase_if(open_, [&](const OpenWait& wait) {
            if (wait.cue.end == time) {
                close(wait);
            }
            return wait.cue.end == time;
        });
        while (cues_.position() == time) {
            take(cues_.take());
        }
    }
}

void SecondReading::take(const Cue& cue) {
    const auto met = [](const auto& meetings, std::uint32_t key) {
        const auto found = meetings.find(key);
        return found == meetings.end() ? 0 : found->second;
    };
    if (cue.type == Cue::Type::meets_other) {
        met_location_[cue.other] = cue.time();
    } else if (cue.type == Cue::Type::meets_all ||
               (cue.type == Cue::Type::meets_comm && cue.other == ranks_in_run_ && ranks_in_run_ != 0)) {
        met_all_ = cue.time();
    } else if (cue.type == Cue::Type::meets_comm) {
        met_comm_[cue.comm.id] = cue.time();
    } else if (cue.type != Cue::Type::cuts) {
        const Ticks in_comm = cue.comm.defined() ? met(met_comm_, cue.comm.id) : 0;
        open_.push_back({cue, std::max({first_event_.value_or(0), met_all_, met(met_location_, cue.other), in_comm})});
    }
}

/// `whole` is all the time between two changes of the stack.
bool SecondReading::blocks(const OpenWait& wait, std::uint32_t path, Span whole) const {
    const Cue& cue = wait.cue;
    if (cue.type == Cue::Type::masters_wait) {
        // No call shows that it waits. It does if it is silent until the collective is done, and then soon goes on.
        return whole.last >= cue.done && whole.last - cue.done <= cue.end - whole.first &&
               std::all_of(open_.begin(), open_.end(),
                           [&](const OpenWait& other) { return other.cue.type == cue.type; });
    }
    return cue.kind != WaitKind::thread_barrier || setting_[paths_[path].region].call == Call::thread_barrier;
}

void SecondReading::spend_among_cues(std::uint32_t path, Span whole) {
    first_event_ = first_event_.value_or(whole.first);
    for (Ticks time = whole.first; time < whole.last;) {
        pass_cues(time);
        const Ticks piece = std::min(whole.last, next_cue()) - time;
        time += piece;
        const auto wait =
            std::find_if(open_.rbegin(), open_.rend(), [&](const OpenWait& one) { return blocks(one, path, whole); });
        if (wait == open_.rend()) {
            log.add(std::uint64_t{path} * 2, piece);
            continue;
        }
        wait->path = wait->blocked == 0 ? path : wait->path;
        wait->blocked += piece;
        if (wait->cue.kind == WaitKind::unknown) {
            log.add(std::uint64_t{path} * 2 + 1, piece);
        }
    }
    quiet_until_ = open_.empty() ? cues_.position() : 0;
}

void SecondReading::close(const OpenWait& wait) {
    using enum Cue::Type;
    const Cue& cue = wait.cue;
    const Ticks length = cue.end - cue.time();
    const Ticks cost = cue.type == idles ? 0 : cue.type == Cue::Type::waits ? wait.blocked : length;
    if (cost != 0 && cue.type != masters_wait) {
        auto& [count, time] = totals_[{wait.path, cue.kind}];
        ++count;
        time += cost;
    }
    if (cue.type == waits_for_master) {
        return log.add_waited(length);
    }
    if (cost != 0 && (waiters.empty() || waiters.back() != stream_->location)) {
        waiters.push_back(stream_->location);
    }
    if (cue.other != undefined32 && (cost != 0 || cue.type == idles)) {
        met_location_[cue.other] = cue.end;
        log.add_waited(wait.blocked);
        this->waits.push_back({cue.place.location, cue.other, cue.helper, cue.helpers_cause, cue.lead_in,
                               cue.causes_lead_in, wait.since, cue.time(), cue.end, cost, wait.blocked});
    }
}

void SecondReading::unite(std::vector<CallPaths::Node>& callpaths) {
    std::vector<CallPaths::Node> all_peers;
    path_ids_ = paths_.unite(setting_.world, callpaths);
    const std::vector<std::uint32_t> peer_ids = peer_paths_.unite(setting_.world, all_peers);
    for (std::uint32_t slot = 0; slot < slots(); ++slot) {
        const auto regions = static_cast<std::uint32_t>(setting_.region_count());
        likenesses_.push_back({peer_ids[facts_[slot / 2].peer] * 2 + slot % 2,
                               std::min(paths_[slot / 2].region.id, regions) * 2 + slot % 2});
    }
    peer_slots_ = setting_.world.broadcast(2 * all_peers.size());
    for (WaitSum& sum : sums) {
        sum.site = site(sum.site.location, std::uint64_t{sum.site.path} * 2);
    }
}

} // namespace froom::analysis::diagnosing
