#include "analysis/clocks/precedences.hpp"

#include "analysis/sync/awaiting.hpp"
#include "analysis/sync/sync.hpp"

namespace froom::analysis::clocks {

/// The mark of an end is its clock.
class Precedences::Collector final : public Observer, public SyncListener {
public:
    Collector(Precedences& result, const Survey& survey, const std::map<Ref<Location>, ClockIndex>& clock_of)
        : result_(result), clock_of_(clock_of), communicators_(Communicators::share(survey.world, survey.trace)),
          sync(survey, communicators_, *this) {}

    void begin(const Stream& stream) override {
        clock_ = clock_of_.at(stream.location);
        sync.begin(stream);
    }
    void event(Event& event, const EventPlace& place) override {
        note_if_first(event.time, place);
        if (Sync::wants(event.type)) {
            sync.add(event, {place, event.time, event.time, clock_});
        }
    }
    void run(std::span<const RegionEvent> run, const EventPlace& place) override {
        note_if_first(run.front().time, place);
    }
    void end(const EventPlace& /*place*/) override { sync.end(); }

    bool operation(const Operation& operation) override {
        return operation.role != Role::team && operation.role != Role::rma_collective;
    }

    void message(const Operation* send, const Operation* receive, const Operation* probe) override {
        if (send == nullptr || receive == nullptr) {
            return;
        }
        const End& arrival = receive->named();
        if (arrival.mark == send->post.mark) {
            result_.reversed_within_clocks += arrival.time < send->post.time ? 1U : 0U;
            return;
        }
        add(send->post, false);
        if (probe != nullptr && probe->done.time <= arrival.time) {
            add(probe->done, true);
        }
        add(arrival, true);
        finish_list(false);
    }

    void instance(std::span<const Operation> parts) override {
        const auto find = [&](const auto& wanted) { return std::find_if(parts.begin(), parts.end(), wanted); };
        const Pattern pattern = pattern_of(parts.front());
        // Binding asks one thing of the waiter and another of the cause, so one bound pair can vouch for all.
        auto sender = find([&](const Operation& part) { return is_awaited(part) && part.bytes != 0; });
        sender = sender != parts.end() ? sender : find(is_awaited);
        const auto waits = [&](const Operation& part) {
            return pattern_of(part) == pattern && part.completes() && awaits(part) && is_binding(part, *sender);
        };
        const auto receiver = sender == parts.end() ? sender : find(waits);
        if (receiver == parts.end()) {
            return;
        }
        const auto causes = [&](const Operation& part) {
            return pattern_of(part) == pattern && !part.unposted && is_awaited(part) && is_binding(*receiver, part);
        };
        if (pattern == Pattern::prefix) {
            for (const Operation& part : parts) {
                add_if(causes(part), part.post, false);
                add_if(waits(part), part.done, true);
            }
            return finish_list(false);
        }
        // Where a request completes tells when the program asked, and not when the operation ended.
        const bool is_mutual = std::all_of(parts.begin(), parts.end(), [&](const Operation& part) {
            return part.side == 0 && !part.has_request && causes(part) && waits(part);
        });
        for (const auto& [from, to] : {std::pair(0, 0), std::pair(1, 2), std::pair(2, 1)}) {
            for (const Operation& part : parts) {
                add_if(part.side == from && causes(part), part.post, false);
            }
            for (const Operation& part : parts) {
                add_if(part.side == to && waits(part), part.done, true);
            }
            finish_list(is_mutual);
        }
    }

private:
    void note_if_first(Ticks time, const EventPlace& place) {
        if (place.position == 0) {
            Ticks& first = result_.first_times.try_emplace(clock_, time).first->second;
            first = std::min(first, time);
        }
    }

    void add(const End& end, bool waits) {
        if (!waits || !list_.empty()) {
            list_.push_back(
                {end.time, end.place.position, end.place.location, static_cast<ClockIndex>(end.mark), waits});
        }
    }
    void add_if(bool wanted, const End& end, bool waits) {
        if (wanted) {
            add(end, waits);
        }
    }

    void finish_list(bool is_mutual) {
        while (!list_.empty() && !list_.back().waits) {
            list_.pop_back();
        }
        if (std::any_of(list_.begin(), list_.end(), [&](const Endpoint& end) { return end.clock != list_[0].clock; })) {
            list_.back().ends_list = true;
            for (Endpoint& endpoint : list_) {
                endpoint.is_mutual = is_mutual;
                result_.endpoints_.push_back(endpoint);
            }
        }
        list_.clear();
    }

    Precedences& result_;
    const std::map<Ref<Location>, ClockIndex>& clock_of_;
    Communicators communicators_;
    ClockIndex clock_ = 0;
    std::vector<Endpoint> list_;

public:
    Sync sync;
};

Precedences::Precedences(Survey& survey, const std::map<Ref<Location>, ClockIndex>& clock_of) : world(survey.world) {
    Collector collector(*this, survey, clock_of);
    survey.read_flat({&collector});
    collector.sync.finish();
}

void Precedences::for_each(const std::function<void(std::span<const Endpoint>)>& visit) const {
    std::vector<Endpoint> list;
    for (std::uint64_t at = 0; at < endpoints_.size(); ++at) {
        if (list.emplace_back(endpoints_.get(at)).ends_list) {
            visit(list);
            list.clear();
        }
        world.step();
    }
}

std::uint64_t Violations::total() const {
    std::uint64_t sum = 0;
    for (const auto& [clock, found] : by_clock) {
        sum += found.lists;
    }
    return sum;
}

Violations find_violations(const Precedences& precedences, const std::vector<Line>& lines) {
    const auto include = [](Violations::OfClock& into, const Violations::OfClock& next) {
        into = {into.lists + next.lists, std::max(into.worst, next.worst)};
    };
    const auto time_of = [&](const Endpoint& end) {
        return lines.empty() ? Wide{end.time} : lines[end.clock](end.time);
    };
    Violations own;
    precedences.for_each([&](std::span<const Endpoint> list) {
        Wide latest = time_of(list.front());
        std::uint64_t uncounted = 1;
        for (const Endpoint& end : list.subspan(1)) {
            if (const Wide time = time_of(end); !end.waits) {
                latest = std::max(latest, time);
            } else if (time < latest) {
                include(own.by_clock[end.clock], {std::exchange(uncounted, 0), as_timestamp(latest - time)});
            }
        }
    });
    return precedences.world.all_reduce(std::move(own), [&](Violations& into, const Violations& next) {
        for (const auto& [clock, found] : next.by_clock) {
            include(into.by_clock[clock], found);
        }
    });
}

} // namespace froom::analysis::clocks
