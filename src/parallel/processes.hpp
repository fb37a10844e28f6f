#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace froom::parallel {

using Tally = std::array<std::uint64_t, 3>;

/// What one rank has for another. Their processes follow from the ranks, since each process has equally many.
struct Envelope {
    int from = 0;
    int to = 0;
    std::uint64_t size = 0;
};

/// The MPI calls, on a private copy of a communicator. One thread of each process makes them.
class Processes {
public:
    /// Bytes that go to another process, or the room for those that come from it.
    template <class Byte>
    struct Transfer {
        int process = 0;
        std::span<Byte> bytes;
    };

    explicit Processes(MPI_Comm communicator);
    Processes(const Processes&) = delete;
    Processes& operator=(const Processes&) = delete;
    ~Processes();

    [[nodiscard]] int rank() const { return rank_; }
    [[nodiscard]] int size() const { return size_; }
    /// Whether MPI was initialised so that the process may have other threads.
    static bool allow_threads();

    /// One sum is in flight at a time.
    void start_sum(const Tally& tally);
    /// The sum, or null if it has not arrived and `wait` is false.
    const Tally* finish_sum(bool wait);

    int minimum(int value);
    /// Returns the envelopes for this process. The cost follows their number, and the logarithm of the processes.
    /// Another collective must come between two calls.
    std::vector<Envelope> announce(const std::vector<Envelope>& going, int ranks_per_process);
    /// Between two processes, both lists have the same order.
    void deliver(const std::vector<Transfer<const char>>& going, const std::vector<Transfer<char>>& coming);
    /// `bytes` has the same size in all processes.
    void broadcast(std::span<char> bytes, int from);

private:
    MPI_Comm communicator_ = MPI_COMM_NULL;
    MPI_Request sum_request_ = MPI_REQUEST_NULL;
    Tally tally_{};
    int rank_ = 0;
    int size_ = 1;
};

} // namespace froom::parallel
