#include "analysis/diagnosis/blame.hpp"

#include "analysis/diagnosis/shares.hpp"

#include <queue>

namespace froom::analysis::diagnosing {
namespace {

using Entries = io::ScratchArray<Tally::Entry>;

/// Takes the waiters' profiles to the causes, in rounds of a fixed size.
class Comparison {
public:
    Comparison(const Setting& setting, SecondReading& reading, Entries& excesses, parallel::Shuffle<Link>& links)
        : setting_(setting), reading_(reading), excesses_(excesses), links_(links) {
        own_.reserve(reading.slots());
        others_.reserve(reading.peer_slots());
        others_by_region_.reserve(2 * setting.region_count() + 2);
    }

    void run() {
        // All may ask one rank.
        const std::size_t budget = std::max(1U << 10U, (1U << 16U) / static_cast<unsigned>(setting_.world.size()));
        for (std::uint64_t next = 0; setting_.world.any(next < reading_.waits.size());) {
            std::map<int, Batch> outbox;
            for (std::size_t filled = 0; filled < budget && next < reading_.waits.size(); ++next) {
                const Wait wait = reading_.waits.get(next);
                filled += 4 + ask(wait, outbox[setting_.reader(wait.cause)]);
            }
            for (const auto& [sender, batch] : setting_.world.exchange(std::move(outbox))) {
                std::span<const Tally::Entry> entries = batch.entries;
                for (std::size_t at = 0; at < batch.waits.size(); ++at) {
                    answer(batch.waits[at], entries.first(batch.sizes[at]));
                    entries = entries.subspan(batch.sizes[at]);
                }
            }
        }
    }

private:
    struct Batch {
        std::vector<Wait> waits;
        std::vector<std::uint32_t> sizes;
        std::vector<Tally::Entry> entries;
        FROOM_FIELDS(waits, sizes, entries)
    };

    std::size_t ask(const Wait& wait, Batch& batch) {
        const std::size_t before = batch.entries.size();
        if (wait.cause != wait.waiter) {
            reading_.log.sum(Ref<Location>(wait.waiter), {wait.since, wait.start}, own_);
            own_.drain([&](Tally::Entry entry) {
                batch.entries.push_back(
                    {entry.time, reading_.peer_slot(entry.slot) << 32U | reading_.region_slot(entry.slot)});
            });
        }
        batch.waits.push_back(wait);
        return batch.sizes.emplace_back(batch.entries.size() - before);
    }

    void answer(const Wait& wait, std::span<const Tally::Entry> waiters) {
        Link link{wait, 0, 0, excesses_.size()};
        if ((wait.cost | wait.blocked) != 0) {
            compare(link, waiters);
            if ((link.excess | link.waited) == 0) {
                compare(link, {});
            }
            if ((link.excess | link.waited) == 0) { // the trace has nothing of the cause for that time
                excesses_.push_back({link.excess = 1, 1});
            }
        }
        link.entries = static_cast<std::uint32_t>(excesses_.size() - link.first_entry);
        links_.add(0, link);
    }

    void compare(Link& link, std::span<const Tally::Entry> waiters) {
        for (const Tally::Entry entry : waiters) {
            others_.add(entry.slot >> 32U, entry.time);
            others_by_region_.add(entry.slot & undefined32, entry.time);
        }
        const auto [from, waited, absent] =
            reading_.log.sum(Ref<Location>(link.wait.cause), {link.wait.since, link.wait.end}, own_);
        link.wait.since = from;
        link.waited = waited;
        if (absent != 0) { // it started late, which is time outside all regions
            own_.add(0, absent);
        }
        // The regions decide how much is in excess, and the paths where it lies.
        own_.drain([&](Tally::Entry entry) {
            const Ticks same = others_.take(reading_.peer_slot(entry.slot), entry.time);
            others_by_region_.take(reading_.region_slot(entry.slot), same);
            beyond_.push_back({entry.time - same, entry.slot});
        });
        for (const auto [time, slot] : beyond_) {
            if (const Ticks excess = time - others_by_region_.take(reading_.region_slot(slot), time)) {
                excesses_.push_back({excess, slot});
                link.excess += excess;
            }
        }
        beyond_.clear();
        others_.drain([](Tally::Entry /*left over*/) {});
        others_by_region_.drain([](Tally::Entry /*left over*/) {});
    }

    const Setting& setting_;
    SecondReading& reading_;
    Entries& excesses_;
    parallel::Shuffle<Link>& links_;
    Tally own_;
    Tally others_;
    Tally others_by_region_;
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
    EventPlace place;
    double rate = 0;
    Span when;
    std::uint64_t first_entry = 0;
    std::uint32_t entries = 0;

    friend bool operator<(const Charge& a, const Charge& b) { return a.place < b.place; }
};

void sweep_links(const Setting& setting, parallel::Shuffle<Link>& links, std::size_t locations, Notes<Charge>& charges,
                 const std::function<void(std::span<const Link>)>& visit) {
    std::vector<PassedOn> passed(locations);
    std::vector<Link> group;
    std::vector<double> rates;
    std::uint64_t done = 0;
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
                charges.add({setting.place(wait.cause, done), rates[at], {wait.since, wait.end}, first_entry, entries});
            }
            if (++done % (1U << 14U) == 0) {
                setting.world.poll();
            }
        }
        visit(group);
    }
}

} // namespace

std::vector<Share> assign_blame(const Setting& setting, SecondReading& reading, const Trace& trace,
                                const std::function<void(std::span<const Link>)>& visit) {
    constexpr std::size_t memory = std::size_t{16} << 20U;
    Entries excesses(memory / 2);
    Notes<Charge> charges(setting.world, memory / 2);
    {
        parallel::Shuffle<Link> links(setting.world, memory);
        Comparison(setting, reading, excesses, links).run();
        links.deliver();
        sweep_links(setting, links, trace.definitions.locations.size(), charges, visit);
    }
    charges.deliver();

    ShareSums sums(reading);
    for (const Stream& stream : trace.streams) {
        double untraced = 0;
        for (auto own = charges.of(stream.location); !own.empty();) {
            const Charge charge = own.take();
            for (std::uint64_t at = charge.first_entry; at < charge.first_entry + charge.entries; ++at) {
                const Tally::Entry entry = excesses.get(at);
                const double time = charge.rate * static_cast<double>(entry.time);
                if (entry.slot % 2 == 0) {
                    sums.add(entry.slot, time, charge.when);
                } else {
                    untraced += time;
                }
            }
        }
        sums.end(stream.location);
        if (untraced != 0) {
            sums.shares.push_back({{stream.location, undefined32}, untraced});
        }
    }
    return std::move(sums.shares);
}

} // namespace froom::analysis::diagnosing
