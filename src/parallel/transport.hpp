#pragma once

#include "model/serial.hpp"

#include <mpi.h>

#include <array>
#include <map>
#include <vector>

namespace froom::parallel {

/// The MPI calls under a World, on a private copy of a communicator. It knows nothing of failures.
class Transport {
public:
    using Tally = std::array<std::uint64_t, 3>;

    explicit Transport(MPI_Comm communicator);
    Transport(const Transport&) = delete;
    Transport& operator=(const Transport&) = delete;
    ~Transport();

    [[nodiscard]] int rank() const;
    [[nodiscard]] int size() const;

    /// Starts summing over all ranks. One sum is in flight at a time.
    void start_sum(const Tally& tally);
    /// The sum, or null if it has not arrived and `wait` is false.
    const Tally* finish_sum(bool wait);

    int minimum(int value);
    /// Tells each rank what to expect, and returns empty messages of the right sizes, by sender.
    std::map<int, Bytes> announce(const std::map<int, Bytes>& outbox);
    void deliver(const std::map<int, Bytes>& outbox, std::map<int, Bytes>& inbox);
    std::uint64_t broadcast_size(std::uint64_t size, int from);
    /// `bytes` has the same size on all ranks.
    void broadcast(Bytes& bytes, int from);

private:
    MPI_Comm communicator_ = MPI_COMM_NULL;
    MPI_Request sum_request_ = MPI_REQUEST_NULL;
    Tally tally_{};
};

} // namespace froom::parallel
