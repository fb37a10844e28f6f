#include "parallel/transport.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <utility>

namespace froom::parallel {

/// What the threads of one process share.
struct Transport::Team {
    /// What a thread brings to a meeting, and takes from it.
    struct Seat {
        int number = 0;
        Bytes* bytes = nullptr;
        const std::map<int, Bytes>* outbox = nullptr;
        std::map<int, Bytes>* inbox = nullptr;
        std::vector<Envelope> expected;
    };

    Team(Processes* others, int count)
        : processes(others), threads(count), first(others != nullptr ? others->rank() * count : 0),
          seats(static_cast<std::size_t>(count)) {}

    [[nodiscard]] bool holds(int rank) const { return rank >= first && rank < first + threads; }
    Seat& seat(int rank) { return seats.at(static_cast<std::size_t>(rank - first)); }

    void publish_sum(const Tally& tally) {
        sum = tally;
        ++sums_done;
        changed.notify_all();
    }

    /// For the first thread: hands the threads' sum to MPI once it is whole.
    void forward_sum() {
        if (contributed == threads) {
            contributed = 0;
            forwarded = true;
            processes->start_sum(std::exchange(partial, {}));
        }
    }

    Processes* const processes;
    const int threads;
    const int first;
    std::vector<Seat> seats;

    std::mutex mutex;
    std::condition_variable changed;
    /// The first thread alone waits for this: the last thread has come, to a meeting or to a sum.
    std::condition_variable complete;
    int present = 0;
    std::uint64_t meetings = 0;

    // A thread adds to the next sum only after it has read this one, so `sum` lasts until all have.
    Tally partial{};
    Tally sum{};
    int contributed = 0;
    bool forwarded = false;
    std::uint64_t sums_done = 0;
};

std::vector<std::unique_ptr<Transport>> Transport::for_threads(Processes* processes, int threads) {
    const auto team = std::make_shared<Team>(processes, threads);
    std::vector<std::unique_ptr<Transport>> transports;
    transports.reserve(team->seats.size());
    for (int thread = 0; thread < threads; ++thread) {
        transports.push_back(std::make_unique<Transport>(team, thread));
    }
    return transports;
}

int Transport::rank() const {
    return team_->first + thread_;
}

int Transport::size() const {
    return team_->threads * (team_->processes != nullptr ? team_->processes->size() : 1);
}

void Transport::meet(const std::function<void()>& act) noexcept {
    Team& team = *team_;
    std::unique_lock lock(team.mutex);
    if (++team.present == team.threads) {
        team.complete.notify_one();
    }
    if (thread_ != 0) {
        team.changed.wait(lock, [&, meeting = team.meetings] { return team.meetings != meeting; });
        return;
    }
    team.complete.wait(lock, [&] { return team.present == team.threads; });
    act();
    team.present = 0;
    ++team.meetings;
    team.changed.notify_all();
}

void Transport::start_sum(const Tally& tally) {
    Team& team = *team_;
    const std::lock_guard lock(team.mutex);
    ++sums_started_;
    std::transform(tally.begin(), tally.end(), team.partial.begin(), team.partial.begin(), std::plus<>());
    if (++team.contributed != team.threads) {
        return;
    }
    if (team.processes == nullptr) {
        team.contributed = 0;
        team.publish_sum(std::exchange(team.partial, {}));
    } else if (thread_ == 0) {
        team.forward_sum();
    } else {
        team.complete.notify_one();
    }
}

const Tally* Transport::finish_sum(bool wait) {
    Team& team = *team_;
    std::unique_lock lock(team.mutex);
    const auto done = [&] { return team.sums_done == sums_started_; };
    if (thread_ == 0 && team.processes != nullptr && !done()) {
        team.complete.wait(lock, [&] { return !wait || team.forwarded || team.contributed == team.threads; });
        team.forward_sum();
        if (team.forwarded) {
            lock.unlock(); // the other threads may still be working, and polling
            const Tally* total = team.processes->finish_sum(wait);
            lock.lock();
            if (total != nullptr) {
                team.forwarded = false;
                team.publish_sum(*total);
            }
        }
    }
    team.changed.wait(lock, [&] { return !wait || done(); });
    return done() ? &team.sum : nullptr;
}

int Transport::minimum(int value) {
    Team& team = *team_;
    team.seat(rank()).number = value;
    meet([&] {
        for (const Team::Seat& seat : team.seats) {
            value = std::min(value, seat.number);
        }
        value = team.processes != nullptr ? team.processes->minimum(value) : value;
        for (Team::Seat& seat : team.seats) {
            seat.number = value;
        }
    });
    return team.seat(rank()).number;
}

std::map<int, Bytes> Transport::announce(const std::map<int, Bytes>& outbox) {
    Team& team = *team_;
    team.seat(rank()).outbox = &outbox;
    meet([&] {
        std::vector<Envelope> going;
        for (int from = team.first; team.holds(from); ++from) {
            for (const auto& [to, bytes] : *team.seat(from).outbox) {
                (team.holds(to) ? team.seat(to).expected : going).push_back({from, to, bytes.size()});
            }
        }
        if (team.processes != nullptr) {
            for (const Envelope& envelope : team.processes->announce(going, team.threads)) {
                team.seat(envelope.to).expected.push_back(envelope);
            }
        }
    });
    std::map<int, Bytes> inbox;
    for (const Envelope& envelope : std::exchange(team.seat(rank()).expected, {})) {
        inbox[envelope.from].resize(envelope.size);
    }
    return inbox;
}

void Transport::deliver(const std::map<int, Bytes>& outbox, std::map<int, Bytes>& inbox) {
    Team& team = *team_;
    team.seat(rank()).outbox = &outbox;
    team.seat(rank()).inbox = &inbox;
    meet([&] {
        // Both ends list their messages by receiver, and then by sender.
        std::map<std::pair<int, int>, const Bytes*> leaving;
        std::vector<Processes::Transfer<char>> coming;
        for (int own = team.first; team.holds(own); ++own) {
            for (const auto& [to, bytes] : *team.seat(own).outbox) {
                if (!team.holds(to)) {
                    leaving[{to, own}] = &bytes;
                }
            }
            for (auto& [from, bytes] : *team.seat(own).inbox) {
                if (team.holds(from)) {
                    bytes = team.seat(from).outbox->at(own);
                } else {
                    coming.push_back({from / team.threads, bytes});
                }
            }
        }
        std::vector<Processes::Transfer<const char>> going;
        going.reserve(leaving.size());
        for (const auto& [ends, bytes] : leaving) {
            going.push_back({ends.first / team.threads, *bytes});
        }
        if (team.processes != nullptr) {
            team.processes->deliver(going, coming);
        }
    });
}

std::uint64_t Transport::broadcast_size(std::uint64_t size, int from) {
    Bytes bytes = to_bytes(size);
    broadcast(bytes, from);
    return from_bytes<std::uint64_t>(bytes);
}

void Transport::broadcast(Bytes& bytes, int from) {
    Team& team = *team_;
    team.seat(rank()).bytes = &bytes;
    meet([&] {
        Bytes& source = team.holds(from) ? *team.seat(from).bytes : bytes;
        if (team.processes != nullptr) {
            team.processes->broadcast(source, from / team.threads);
        }
        for (const Team::Seat& seat : team.seats) {
            *seat.bytes = source;
        }
    });
}

} // namespace froom::parallel
