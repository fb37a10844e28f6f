#pragma once

#include "model/serial.hpp"
#include "parallel/processes.hpp"

#include <functional>
#include <map>
#include <memory>

namespace froom::parallel {

/// One rank's way to the others, under a World. It knows nothing of failures.
///
/// The ranks are the threads of the first process, then those of the second, and so on. Threads meet in memory, and
/// sleep while they wait. The first thread of each process makes the MPI calls for all of them.
class Transport {
public:
    /// One for each thread of this process. `processes` outlives them, and is null if there is no other process.
    static std::vector<std::unique_ptr<Transport>> for_threads(Processes* processes, int threads);

    struct Team;
    Transport(std::shared_ptr<Team> team, int thread) : team_(std::move(team)), thread_(thread) {}

    [[nodiscard]] int rank() const;
    [[nodiscard]] int size() const;

    /// Starts summing over all ranks. One sum is in flight at a time.
    void start_sum(const Tally& tally);
    /// The sum, or null if it has not arrived and `wait` is false. It is valid until the next `start_sum`.
    const Tally* finish_sum(bool wait);

    int minimum(int value);
    /// Tells each rank what to expect, and returns empty messages of the right sizes, by sender.
    std::map<int, Bytes> announce(const std::map<int, Bytes>& outbox);
    void deliver(const std::map<int, Bytes>& outbox, std::map<int, Bytes>& inbox);
    std::uint64_t broadcast_size(std::uint64_t size, int from);
    /// `bytes` has the same size on all ranks.
    void broadcast(Bytes& bytes, int from);

private:
    /// Waits for all threads of the process. The first then calls `act`, while the others still wait.
    void meet(const std::function<void()>& act) noexcept;

    std::shared_ptr<Team> team_;
    int thread_;
    std::uint64_t sums_started_ = 0;
};

} // namespace froom::parallel
