#include "analysis/diagnosis/blame.hpp"

#include "analysis/diagnosis/shares.hpp"

#include <queue>

namespace froom::analysis::diagnosing {
namespace {

/// Takes the waiters' profiles to the causes, in rounds of a fixed size.
class Comparison {
public:
    Comparison(const Setting& setting, SecondReading& reading, EntryStore& excesses, parallel::Shuffle<Link>& links)
        : setting_(setting), reading_(reading), excesses_(excesses), links_(links), own_(reading.slots()),
          others_(reading.peer_slots()), others_by_region_(2 * setting.region_count() + 2) {}

    void run() {
        // All may ask one rank.
        const std::size_t budget = std::max(1U << 10U, (1U << 16U) / static_cast<unsigned>(setting_.world.size()));
        for (std::uint64_t next = 0; setting_.world.any(next < reading_.waits.size());) {
            std::map<int, Batch> outbox;
            for (std::size_t filled = 0; filled < budget && next < reading_.waits.size(); ++next) {
                const Wait wait = reading_.waits.get(next);
                Batch& batch = outbox[setting_.reader(wait.cause)];
                batch.times.reserve(budget + reading_.slots());
                filled += 5 + ask(wait, batch);
            }
            for (auto& [sender, batch] : setting_.world.exchange(std::move(outbox))) {
                // The log is then read nearly in order, and the waiters of one collective follow each other.
                std::sort(batch.questions.begin(), batch.questions.end(),
                          [](const Question& a, const Question& b) { return subject_of(a.wait) < subject_of(b.wait); });
                for (const auto& [wait, first, count] : batch.questions) {
                    answer(wait, std::span(batch.times).subspan(first, count));
                }
            }
        }
    }

private:
    struct Time {
        Ticks time = 0;
        SecondReading::Likeness like;
    };
    /// A wait, and the waiter's stretch of its batch's times.
    struct Question {
        Wait wait;
        std::uint32_t first = 0;
        std::uint32_t count = 0;
    };
    struct Batch {
        std::vector<Question> questions;
        std::vector<Time> times;
        FROOM_FIELDS(questions, times)
    };
    using Subject = std::tuple<std::uint32_t, Ticks, Ticks>;

    static Subject subject_of(const Wait& wait) { return {wait.cause, wait.end, wait.since}; }

    std::size_t ask(const Wait& wait, Batch& batch) {
        if (wait.cause != wait.waiter) {
            reading_.log.sum(Ref<Location>(wait.waiter), {wait.since, wait.start}, own_);
        }
        const Question question{wait, static_cast<std::uint32_t>(batch.times.size()),
                                static_cast<std::uint32_t>(own_.size())};
        batch.questions.push_back(question);
        batch.times.resize(batch.times.size() + question.count);
        own_.drain([&, next = batch.times.data() + question.first](Tally::Entry entry) mutable {
            *next++ = {entry.time, reading_.likeness(entry.slot)};
        });
        return question.count;
    }

    void answer(const Wait& wait, std::span<const Time> waiters) {
        Link link{wait, 0, 0, excesses_.end()};
        if ((wait.cost | wait.blocked) != 0) {
            look_up(wait);
            link.wait.since = interval_.from;
            link.waited = interval_.waited;
            link.excess = compare(waiters);
            if ((link.excess | link.waited) == 0) {
                link.excess = compare({});
            }
            if ((link.excess | link.waited) == 0) { // the trace has nothing of the cause for that time
                excesses_.append(1, [&](auto store) { store({link.excess = 1, 1}); });
            }
        }
        link.entries = static_cast<std::uint32_t>(excesses_.end() - link.first_entry);
        links_.add(0, link);
    }

    /// Finds what the cause did meanwhile, unless the wait before asked the same.
    void look_up(const Wait& wait) {
        if (std::exchange(subject_, subject_of(wait)) == subject_of(wait)) {
            return;
        }
        interval_ = reading_.log.sum(Ref<Location>(wait.cause), {wait.since, wait.end}, own_);
        own_.add(0, interval_.absent); // a late start is time outside all regions
        causes_.resize(own_.size());
        own_.drain([next = causes_.data()](Tally::Entry entry) mutable { *next++ = entry; });
    }

    /// Stores the cause's excess, and returns its sum. The regions decide how much it is, and the paths where it lies.
    Ticks compare(std::span<const Time> waiters) {
        for (const auto [time, like] : waiters) {
            others_by_region_.add(like.region_slot, time);
        }
        const std::span beyond = reading_.has_paths() ? beyond_same_paths(waiters) : causes_;
        Ticks sum = 0;
        excesses_.append(causes_.size(), [&](auto store) {
            for (const auto [time, slot] : beyond) {
                const Ticks excess = time - others_by_region_.take(reading_.likeness(slot).region_slot, time);
                store({excess, slot});
                sum += excess;
            }
        });
        others_by_region_.clear();
        return sum;
    }

    /// The cause's times, less what the waiter spent in the same call paths.
    std::vector<Tally::Entry>& beyond_same_paths(std::span<const Time> waiters) {
        for (const auto [time, like] : waiters) {
            others_.add(like.peer_slot, time);
        }
        beyond_ = causes_;
        for (auto& [time, slot] : beyond_) {
            const auto like = reading_.likeness(slot);
            const Ticks same = others_.take(like.peer_slot, time);
            others_by_region_.take(like.region_slot, same);
            time -= same;
        }
        others_.clear();
        return beyond_;
    }

    const Setting& setting_;
    SecondReading& reading_;
    EntryStore& excesses_;
    parallel::Shuffle<Link>& links_;
    Tally own_;
    Tally others_;
    Tally others_by_region_;
    std::optional<Subject> subject_;
    ProfileLog::Interval interval_;
    std::vector<Tally::Entry> causes_;
    std::vector<Tally::Entry> beyond_;
};

/// The blame that each tick of a location's waiting gets from later waits, as the sweep goes back in time.
class PassedOn {
public:
    /// For the waits that end after `since`.
    void add(Ticks since, double rate) {
        debts_.emplace(since, rate);
        rate_ += rate;
    }

    double at(Ticks end) {
        for (; !debts_.empty() && debts_.top().first >= end; debts_.pop()) {
            rate_ -= debts_.top().second;
        }
        rate_ = debts_.empty() ? 0 : std::max(rate_, 0.0);
        return rate_;
    }

private:
    std::priority_queue<std::pair<Ticks, double>> debts_;
    double rate_ = 0;
};

/// Each of these entries of a cause gets its time multiplied by `rate`.
struct Charge {
    /// Its position is that of the first entry, so the store is read in order.
    EventPlace place;
    double rate = 0;
    Span when;
    std::uint32_t entries = 0;

    [[nodiscard]] std::uint64_t bucket() const {
        return std::uint64_t{place.location} << 32U | std::min<std::uint64_t>(place.position, undefined32);
    }
    friend bool operator<(const Charge& a, const Charge& b) { return a.place < b.place; }
};

void sweep_links(const Setting& setting, parallel::Shuffle<Link>& links, std::size_t locations, Mail<Charge>& charges,
                 const std::function<void(std::span<const Link>)>& visit) {
    std::vector<PassedOn> passed(locations);
    std::vector<Link> group;
    std::vector<double> rates;
    for (auto next = links.next(); next; group.clear(), rates.clear()) {
        for (const Ticks end = next->wait.end; next && next->wait.end == end; next = links.next()) {
            const Wait& wait = group.emplace_back(*next).wait;
            const double by_helper = wait.helper == undefined32 ? 0 : passed[wait.helper].at(end);
            const double amount = static_cast<double>(wait.cost) * (1 + by_helper) +
                                  static_cast<double>(wait.blocked) * passed[wait.waiter].at(end);
            rates.push_back(amount == 0 ? 0 : amount / static_cast<double>(next->excess + next->waited));
        }
        for (std::size_t at = 0; at < group.size(); ++at) {
            const auto& [wait, excess, waited, first_entry, entries] = group[at];
            if (rates[at] != 0 && waited != 0) {
                passed[wait.cause].add(wait.since, rates[at]);
            }
            if (rates[at] != 0 && entries != 0) {
                charges.add({setting.place(wait.cause, first_entry), rates[at], {wait.since, wait.end}, entries});
            }
            setting.world.step();
        }
        visit(group);
    }
}

} // namespace

std::vector<Share> assign_blame(const Setting& setting, SecondReading& reading, const Trace& trace,
                                const std::function<void(std::span<const Link>)>& visit) {
    EntryStore excesses;
    Mail<Charge> charges(setting.world);
    {
        parallel::Shuffle<Link> links(setting.world);
        Comparison(setting, reading, excesses, links).run();
        links.deliver();
        sweep_links(setting, links, trace.definitions.locations.size(), charges, visit);
    }
    charges.deliver();

    ShareSums sums(reading);
    for (const Stream& stream : trace.streams) {
        FineTime untraced;
        for (charges.turn_to(stream.location); !charges.empty();) {
            const Charge charge = charges.take();
            excesses.read(charge.place.position, charge.place.position + charge.entries, [&](Tally::Entry entry) {
                const double time = charge.rate * static_cast<double>(entry.time);
                if (entry.slot % 2 == 0) {
                    sums.add(entry.slot, time, charge.when);
                } else {
                    untraced.add(time);
                }
            });
        }
        sums.end(stream.location);
        if (untraced.ticks() != 0) {
            sums.shares.push_back({{stream.location, undefined32}, untraced.ticks()});
        }
    }
    return std::move(sums.shares);
}

} // namespace froom::analysis::diagnosing
