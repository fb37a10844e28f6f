#include "analysis/sync/requests.hpp"

namespace froom::analysis {
namespace {

constexpr unsigned request_slot_bits = 11;

} // namespace

/// Goes through the records of one id in one process. Threads may record the events of one tick in any order, so
/// nothing is given up before the time has moved on.
class Requests::Sweep {
public:
    explicit Sweep(Requests& requests) : requests_(requests) {}

    void run(parallel::Shuffle<Record>& records) {
        records.deliver();
        while (const auto record = records.next()) {
            const bool same_id = record->process == latest_.process && record->id == latest_.id;
            if (!same_id || record->event.done.time != latest_.event.done.time) {
                give_up(!same_id);
            }
            latest_ = *record;
            record->verb == Verb::posts ? post(record->event) : follow(*record);
            requests_.world_.step();
        }
        give_up(true);
    }

private:
    struct Open {
        Operation post;
        /// Its thread has used the id again.
        bool replaced = false;
    };

    void post(const Operation& event) {
        for (Open& open : open_) {
            open.replaced = open.replaced || open.post.done.place.location == event.done.place.location;
        }
        open_.push_back({event});
        const auto elsewhere = std::stable_partition(early_.begin(), early_.end(), [&](const Record& record) {
            return record.event.done.place.location == event.done.place.location;
        });
        const std::vector<Record> retried(elsewhere, early_.end());
        early_.erase(elsewhere, early_.end());
        std::for_each(retried.begin(), retried.end(), [&](const Record& record) { follow(record); });
    }

    void follow(const Record& record) {
        const auto is_own = [&](const Open& open) {
            return open.post.done.place.location == record.event.done.place.location;
        };
        auto found =
            std::find_if(open_.begin(), open_.end(), [&](auto& open) { return is_own(open) && !open.replaced; });
        found = found != open_.end() ? found : std::find_if_not(open_.begin(), open_.end(), is_own);
        if (found != open_.end()) {
            requests_.join(found->post, record.event, record.verb, record.process);
            open_.erase(found, found + (record.verb == Verb::tests ? 0 : 1));
        } else if (constexpr std::size_t most_early = 64; early_.size() < most_early) {
            early_.push_back(record);
        } else {
            requests_.leave_unposted(record);
        }
    }

    void give_up(bool all) {
        std::erase_if(open_, [&](const Open& open) {
            if (all || open.replaced) {
                requests_.leave_open(open.post);
            }
            return all || open.replaced;
        });
        for (const Record& record : std::exchange(early_, {})) {
            requests_.leave_unposted(record);
        }
    }

    Requests& requests_;
    Record latest_;
    std::vector<Open> open_;
    /// Those of this tick that have found no post so far.
    std::vector<Record> early_;
};

Requests::Requests(parallel::World& world, SyncListener& listener, Resolved resolved)
    : world_(world), listener_(listener), resolved_(std::move(resolved)), requests_(world), messages_(world) {}

void Requests::begin(Ref<Location> location, Survey::Process process) {
    has_threads_ = process.has_threads;
    process_ = has_threads_ ? process.group.id : location.id | std::uint64_t{1} << 32U;
}

void Requests::add(Verb verb, const Operation& event) {
    if (has_threads_) {
        return defer(requests_, {process_, event.request, event, verb});
    }
    slots_.resize(std::size_t{1} << request_slot_bits);
    // Ids that count up take neighbouring slots, and addresses are scattered.
    const std::uint64_t start =
        ((event.request >> request_slot_bits) * 0x9E3779B97F4A7C15U) >> (64 - request_slot_bits);
    Slot& slot = slots_[(start + event.request) % (1U << request_slot_bits)];
    const bool hit = slot.is_open && slot.post.request == event.request;
    if (verb == Verb::posts) {
        if (hit) {
            leave_open(slot.post);
        } else if (slot.is_open) {
            defer(requests_, {process_, slot.post.request, slot.post, Verb::posts});
        } else if (!slot.is_listed) {
            listed_.push_back(&slot);
        }
        slot.post = event;
        slot.is_open = slot.is_listed = true;
    } else if (hit) {
        join(slot.post, event, verb, process_);
        slot.is_open = verb == Verb::tests;
    } else {
        defer(requests_, {process_, event.request, event, verb});
    }
}

void Requests::add_for_message(Verb verb, std::uint64_t message, const Operation& event) {
    defer(messages_, {process_, message, event, verb});
}

void Requests::end() {
    for (Slot* slot : listed_) {
        if (slot->is_open) {
            leave_open(slot->post);
        }
        slot->is_open = slot->is_listed = false;
    }
    listed_.clear();
}

void Requests::finish() {
    Sweep(*this).run(messages_);
    Sweep(*this).run(requests_);
}

void Requests::defer(parallel::Shuffle<Record>& records, const Record& record) {
    records.add(world_.owner_of(record.process), record);
}

void Requests::join(const Operation& post, const Operation& event, Verb verb, std::uint64_t process) {
    if (verb == Verb::tests) {
        return listener_.follower(post.post, event.done, false);
    }
    if (event.role != post.role && !event.cancelled) {
        leave_open(post);
        return leave_unposted({process, event.request, event, verb});
    }
    Operation whole = verb == Verb::completes_and_names ? event : post;
    whole.post = post.post;
    whole.done = event.done;
    whole.bytes = std::max(post.bytes, event.bytes);
    whole.request = event.request;
    whole.has_request = event.has_request;
    whole.cancelled = event.cancelled;
    if (verb == Verb::relays) {
        listener_.follower(post.post, event.done, true);
        whole.relay = event.done.place.location;
        defer(requests_, {process, event.request, whole, Verb::posts});
    } else {
        resolved_(whole);
    }
}

void Requests::leave_open(Operation post) {
    post.done = {};
    resolved_(post);
}

void Requests::leave_unposted(const Record& record) {
    if (record.verb == Verb::relays) {
        defer(requests_, {record.process, record.event.request, record.event, Verb::posts});
    } else if (record.verb != Verb::tests) {
        Operation lone = record.event;
        lone.unposted = true;
        resolved_(lone);
    }
}

} // namespace froom::analysis
