#pragma once

#include "model/serial.hpp"
#include "model/stream.hpp"

#include <functional>
#include <map>
#include <memory>
#include <vector>

namespace froom::parallel {

class Transport;

/// The ranks of one job. Every call is collective unless it says otherwise, and takes whatever `to_bytes` takes, of
/// any size.
///
/// Code inside `together` may throw on any rank at any time. Each collective first agrees that no rank has failed,
/// so the others throw the same error from their next collective or `poll`, and none waits for ever. Never
/// swallow an Error that may have come from here: catch Damage, which does not.
class World {
public:
    /// One rank, without MPI.
    World();
    explicit World(std::unique_ptr<Transport> transport);
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World();

    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] bool is_root() const { return rank_ == 0; }
    /// The rank that is responsible for a hash. Not collective.
    [[nodiscard]] int owner_of(std::uint64_t hash) const {
        return static_cast<int>(hash % static_cast<std::uint64_t>(size_));
    }

    /// Returns on all ranks or throws on all, with the text of the lowest rank that failed. When it throws, every
    /// rank has left `work`, so objects made before it can clean up after all ranks. Calls may nest.
    void together(const std::function<void()>& work);

    /// Not collective. Call it often during long work, with the input bytes done since the last call. It throws if
    /// another rank has failed, or if a stop was requested.
    void poll(std::uint64_t bytes = 0);
    /// Not collective: polls at every few thousandth call, for loops whose steps are short.
    void step() {
        if (++steps_ % 4096 == 0) {
            poll();
        }
    }
    /// Not collective: a pass over streams that polls.
    Pass pass();
    /// Not collective: `observer` is told the bytes done by all ranks since the world was made.
    void on_progress(std::function<void(std::uint64_t)> observer) { observer_ = std::move(observer); }

    void barrier();

    /// Sends each value to the rank that is its key. Returns what came, by sender.
    template <class T>
    std::map<int, T> exchange(std::map<int, T> outbox) {
        std::map<int, T> inbox;
        inbox.insert(outbox.extract(rank_));
        std::map<int, Bytes> packed;
        for (; !outbox.empty(); outbox.erase(outbox.begin())) {
            packed[outbox.begin()->first] = to_bytes(outbox.begin()->second);
        }
        for (packed = exchange_bytes(packed); !packed.empty(); packed.erase(packed.begin())) {
            inbox[packed.begin()->first] = from_bytes<T>(packed.begin()->second);
        }
        return inbox;
    }

    /// The root's value, on every rank.
    template <class T>
    T broadcast(T value) {
        const Bytes bytes = broadcast_bytes(is_root() && size_ > 1 ? to_bytes(value) : Bytes());
        return is_root() ? std::move(value) : from_bytes<T>(bytes);
    }

    /// On the root, the value of each rank. Empty elsewhere.
    template <class T>
    std::vector<T> gather(T value) {
        std::map<int, T> outbox;
        outbox[0] = std::move(value);
        std::vector<T> all;
        for (auto& [sender, received] : exchange(std::move(outbox))) {
            all.push_back(std::move(received));
        }
        return all;
    }

    /// On the root, the lists of all ranks, one after the other. Empty elsewhere.
    template <class T>
    std::vector<T> concatenate(std::vector<T> list) {
        std::vector<T> all;
        for (auto& part : gather(std::move(list))) {
            all.insert(all.end(), std::make_move_iterator(part.begin()), std::make_move_iterator(part.end()));
        }
        return all;
    }

    /// On the root, the entries of all ranks, whose keys differ. Empty elsewhere.
    template <class Key, class T>
    std::map<Key, T> collect(std::map<Key, T> own) {
        std::map<Key, T> all;
        for (auto& part : gather(std::move(own))) {
            all.merge(part);
        }
        return all;
    }

    /// The root passes one value for each rank, and each rank gets its own.
    template <class T>
    T scatter(std::vector<T> values) {
        std::map<int, T> outbox;
        for (int to = 0; is_root() && to < size_; ++to) {
            outbox[to] = std::move(values.at(static_cast<std::size_t>(to)));
        }
        return std::move(exchange(std::move(outbox)).at(0));
    }

    /// Combines the values in rank order, up a tree, by `fold(T& into, T&& next)`. Only the root gets the result.
    template <class T, class Fold>
    T reduce(T value, Fold fold) {
        for (int step = 1; step < size_; step *= 2) {
            std::map<int, T> outbox;
            if (rank_ % (2 * step) == step) {
                outbox[rank_ - step] = std::exchange(value, T{});
            }
            for (auto& [sender, next] : exchange(std::move(outbox))) {
                fold(value, std::move(next));
            }
        }
        return value;
    }

    template <class T, class Fold>
    T all_reduce(T value, Fold fold) {
        return broadcast(reduce(std::move(value), fold));
    }

    std::uint64_t sum(std::uint64_t value);
    bool any(bool value) { return sum(value ? 1 : 0) != 0; }

    /// Not collective: the payload that this rank has sent and received.
    [[nodiscard]] std::uint64_t bytes_exchanged() const { return bytes_exchanged_; }

private:
    std::map<int, Bytes> exchange_bytes(const std::map<int, Bytes>& outbox);
    Bytes broadcast_bytes(Bytes bytes);

    struct Failure;
    struct Heartbeat;
    void run_or_agree(const std::function<void()>& work);
    /// Takes the outcome of the round in flight, if there is one. Throws if a rank has failed.
    bool finish_round(bool wait, const Failure& own);
    void start_round(bool arrived, bool failed);
    [[noreturn]] void agree_on(const Failure& own);

    std::unique_ptr<Transport> transport_; // null for one rank
    std::unique_ptr<Heartbeat> heartbeat_;
    int rank_ = 0;
    int size_ = 1;
    int depth_ = 0;
    unsigned steps_ = 0;
    std::uint64_t bytes_done_ = 0;
    std::uint64_t bytes_exchanged_ = 0;
    std::function<void(std::uint64_t)> observer_;
};

/// Makes the running job fail at its next poll or collective. Safe in a signal handler.
void request_stop() noexcept;

} // namespace froom::parallel
