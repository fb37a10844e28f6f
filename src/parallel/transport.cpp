#include "parallel/transport.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace froom::parallel {
namespace {

/// Calls `call(offset, count)` for pieces whose size fits MPI's int.
template <class Call>
void in_pieces(std::size_t size, Call call) {
    constexpr std::size_t piece = std::size_t{1} << 30U;
    for (std::size_t offset = 0; offset < size; offset += piece) {
        call(offset, static_cast<int>(std::min(piece, size - offset)));
    }
}

bool has_finished(MPI_Request& request) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
}

/// MPI_Wait spins, which takes the core from a rank that still works when there are more ranks than cores.
void wait_for(MPI_Request& request) {
    constexpr int eager_tries = 200;
    for (int tries = 0; !has_finished(request); tries = std::min(tries + 1, eager_tries)) {
        if (tries < eager_tries) {
            std::this_thread::yield();
        } else {
            std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
    }
}

} // namespace

Transport::Transport(MPI_Comm communicator) {
    MPI_Comm_dup(communicator, &communicator_);
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
}

Transport::~Transport() {
    MPI_Comm_free(&communicator_);
}

int Transport::rank() const {
    int rank = 0;
    MPI_Comm_rank(communicator_, &rank);
    return rank;
}

int Transport::size() const {
    int size = 0;
    MPI_Comm_size(communicator_, &size);
    return size;
}

void Transport::start_sum(const Tally& tally) {
    tally_ = tally;
    MPI_Iallreduce(MPI_IN_PLACE, tally_.data(), std::tuple_size_v<Tally>, MPI_UINT64_T, MPI_SUM, communicator_,
                   &sum_request_);
}

const Transport::Tally* Transport::finish_sum(bool wait) {
    if (wait) {
        wait_for(sum_request_);
    }
    return has_finished(sum_request_) ? &tally_ : nullptr;
}

int Transport::minimum(int value) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, communicator_);
    return value;
}

std::map<int, Bytes> Transport::announce(const std::map<int, Bytes>& outbox) {
    // One more than the size, so that an empty message differs from none.
    std::vector<std::uint64_t> sending(static_cast<std::size_t>(size()));
    std::vector<std::uint64_t> coming(sending.size());
    for (const auto& [to, bytes] : outbox) {
        sending.at(static_cast<std::size_t>(to)) = bytes.size() + 1;
    }
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ialltoall(sending.data(), 1, MPI_UINT64_T, coming.data(), 1, MPI_UINT64_T, communicator_, &request);
    wait_for(request);
    std::map<int, Bytes> inbox;
    for (std::size_t from = 0; from < coming.size(); ++from) {
        if (coming[from] != 0) {
            inbox[static_cast<int>(from)].resize(coming[from] - 1);
        }
    }
    return inbox;
}

void Transport::deliver(const std::map<int, Bytes>& outbox, std::map<int, Bytes>& inbox) {
    std::vector<MPI_Request> requests;
    for (auto& message : inbox) {
        in_pieces(message.second.size(), [&](std::size_t offset, int count) {
            MPI_Irecv(message.second.data() + offset, count, MPI_BYTE, message.first, 0, communicator_,
                      &requests.emplace_back());
        });
    }
    for (const auto& message : outbox) {
        in_pieces(message.second.size(), [&](std::size_t offset, int count) {
            MPI_Isend(message.second.data() + offset, count, MPI_BYTE, message.first, 0, communicator_,
                      &requests.emplace_back());
        });
    }
    std::for_each(requests.begin(), requests.end(), wait_for);
}

std::uint64_t Transport::broadcast_size(std::uint64_t size, int from) {
    Bytes bytes = to_bytes(size);
    broadcast(bytes, from);
    return from_bytes<std::uint64_t>(bytes);
}

void Transport::broadcast(Bytes& bytes, int from) {
    in_pieces(bytes.size(), [&](std::size_t offset, int count) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Ibcast(bytes.data() + offset, count, MPI_BYTE, from, communicator_, &request);
        wait_for(request);
    });
}

} // namespace froom::parallel
