#include "analysis/diagnosis/critical_path.hpp"

#include "analysis/diagnosis/shares.hpp"

#include <set>

namespace froom::analysis::diagnosing {

CriticalPath::CriticalPath(const Setting& setting, const std::vector<LocationFacts>& locations,
                           const Diagnosis& diagnosis)
    : setting_(setting), locations_(locations), diagnosis_(diagnosis), runs_(diagnosis.runs.size()),
      stretches_(setting.world), finest_(diagnosis.span().length() / 2048) {
    // A helper that outlasts its master, as a watchdog does, holds nobody up.
    std::set<Ref<LocationGroup>> led;
    for (std::size_t id = 0; id < locations.size(); ++id) {
        if (const Standing& standing = diagnosis.layout.locations[id]; standing.is_master && locations[id].has_calls) {
            led.insert(standing.process);
        }
    }
    std::vector<std::tuple<bool, bool, Ticks>> latest(runs_.size());
    for (std::uint32_t id = 0; id < locations.size(); ++id) {
        const LocationFacts& facts = locations[id];
        const Standing& standing = diagnosis.layout.locations[id];
        const std::uint32_t run = standing.run;
        const bool helps = standing.role == LocationRole::worker && !facts.in_team && led.contains(standing.process);
        const bool finalizes = facts.finalize_enter.reached();
        const Ticks time = finalizes ? facts.finalize_enter.time : facts.span.last;
        const std::tuple end(finalizes, !helps, time);
        if (facts.has_calls && (runs_[run].span.empty() || end > latest[run])) {
            latest[run] = end;
            runs_[run] = {diagnosis.runs[run].span, {id, time}};
        }
    }
    std::erase_if(runs_, [](const RunEnd& run) { return run.span.empty(); });
    std::stable_sort(runs_.begin(), runs_.end(), [](auto& a, auto& b) { return a.span.last < b.span.last; });
    enter_last_run();
}

Ticks CriticalPath::start_of(std::uint32_t location) const {
    const LocationFacts& facts = locations_[location];
    return facts.init_enter.reached() ? facts.init_enter.time : facts.span.first;
}

void CriticalPath::go_back_to(Ticks time, Ticks counted_from) {
    if (counted_from < at_.time) {
        stretches_.add({setting_.place(at_.location, counted_from), at_.time});
    }
    if (time >= at_.time) {
        return;
    }
    const PathStretch stretch{Ref<Location>(at_.location), {time, drawn_from_}};
    at_.time = drawn_from_ = time;
    if (route.empty() || route.back().span.first != stretch.span.last || route.back().span.last - time > finest_) {
        route.push_back(stretch);
        longest_joined_ = 0;
    }
    route.back().span.first = time;
    if (stretch.span.length() > longest_joined_) {
        longest_joined_ = stretch.span.length();
        route.back().location = stretch.location;
    }
}

void CriticalPath::leave_run() {
    go_back_to(start_of(at_.location), start_of(at_.location));
    const Ticks start = diagnosis_.runs[diagnosis_.layout.locations[at_.location].run].span.first;
    while (!runs_.empty() && runs_.back().span.last > start) {
        runs_.pop_back();
    }
    enter_last_run();
}

void CriticalPath::enter_last_run() {
    at_ = {};
    if (!runs_.empty()) {
        at_ = runs_.back().point;
        drawn_from_ = at_.time;
        runs_.pop_back();
    }
}

void CriticalPath::follow(std::span<const Link> links) {
    const Ticks time = links.front().wait.end;
    // Only waits that end at the very same tick could lead round in a circle.
    for (int moves = 0; moves < 16; ++moves) {
        while (at_.location != undefined32 && time < start_of(at_.location)) {
            leave_run();
        }
        if (at_.location == undefined32 || time > at_.time) {
            return;
        }
        const auto link = std::find_if(links.begin(), links.end(), [&](const Link& one) {
            const Wait& wait = one.wait;
            const bool stood_still = wait.helper == undefined32 || wait.blocked != 0;
            return wait.helper == at_.location || (wait.waiter == at_.location && stood_still);
        });
        if (link == links.end() || link->wait.cause == at_.location) {
            return;
        }
        const Wait& wait = link->wait;
        go_back_to(time, wait.lead_in == 0 ? time : wait.start - wait.lead_in);
        at_ = {wait.helper == at_.location ? wait.helpers_cause : wait.cause, time - wait.causes_lead_in};
    }
}

std::vector<Share> CriticalPath::finish(SecondReading& reading, const Trace& trace) {
    while (at_.location != undefined32) {
        leave_run();
    }
    std::reverse(route.begin(), route.end());
    stretches_.deliver();
    ShareSums sums(reading);
    Tally tally(reading.slots());
    for (const Stream& stream : trace.streams) {
        for (stretches_.turn_to(stream.location); !stretches_.empty();) {
            const Stretch stretch = stretches_.take();
            const Span when{stretch.place.position, stretch.end};
            reading.log.sum(stream.location, when, tally);
            tally.drain([&](Tally::Entry entry) { sums.add(entry.slot, static_cast<double>(entry.time), when); });
        }
        sums.end(stream.location);
    }
    return std::move(sums.shares);
}

} // namespace froom::analysis::diagnosing
