#include "parallel/processes.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

namespace froom::parallel {
namespace {

enum Tag { envelope_tag, content_tag };

/// Calls `call(data, count)` for pieces whose size fits MPI's int.
template <class Byte, class Call>
void in_pieces(std::span<Byte> bytes, Call call) {
    constexpr std::size_t piece = std::size_t{1} << 30U;
    for (std::size_t offset = 0; offset < bytes.size(); offset += piece) {
        call(bytes.data() + offset, static_cast<int>(std::min(piece, bytes.size() - offset)));
    }
}

bool has_finished(MPI_Request& request) {
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
}

/// MPI_Wait spins, which takes the core from a rank that still works when there are more ranks than cores.
template <class Done>
void wait_until(Done done) {
    constexpr int eager_tries = 200;
    for (int tries = 0; !done(); tries = std::min(tries + 1, eager_tries)) {
        if (tries < eager_tries) {
            std::this_thread::yield();
        } else {
            std::this_thread::sleep_for(std::chrono::microseconds(100));
        }
    }
}

void wait_for(MPI_Request& request) {
    wait_until([&] { return has_finished(request); });
}

} // namespace

Processes::Processes(MPI_Comm communicator) {
    MPI_Comm_dup(communicator, &communicator_);
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(communicator_, &rank_);
    MPI_Comm_size(communicator_, &size_);
}

Processes::~Processes() {
    MPI_Comm_free(&communicator_);
}

bool Processes::allow_threads() {
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    return level >= MPI_THREAD_FUNNELED;
}

void Processes::start_sum(const Tally& tally) {
    tally_ = tally;
    MPI_Iallreduce(MPI_IN_PLACE, tally_.data(), std::tuple_size_v<Tally>, MPI_UINT64_T, MPI_SUM, communicator_,
                   &sum_request_);
}

const Tally* Processes::finish_sum(bool wait) {
    if (wait) {
        wait_for(sum_request_);
    }
    return has_finished(sum_request_) ? &tally_ : nullptr;
}

int Processes::minimum(int value) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MIN, communicator_, &request);
    wait_for(request);
    return value;
}

// The non-blocking consensus of Hoefler, Siebert and Lumsdaine (PPoPP 2010). A synchronous send ends only once it is
// received. So when all processes have entered a barrier after their last send has ended, nothing more can come.
std::vector<Envelope> Processes::announce(const std::vector<Envelope>& going, int ranks_per_process) {
    std::vector<MPI_Request> sends;
    sends.reserve(going.size());
    for (const Envelope& envelope : going) {
        MPI_Issend(&envelope, sizeof envelope, MPI_BYTE, envelope.to / ranks_per_process, envelope_tag, communicator_,
                   &sends.emplace_back());
    }
    std::vector<Envelope> coming;
    const auto receive = [&] {
        for (int waiting = 1; waiting != 0;) {
            MPI_Status status;
            MPI_Iprobe(MPI_ANY_SOURCE, envelope_tag, communicator_, &waiting, &status);
            if (waiting != 0) {
                MPI_Recv(&coming.emplace_back(), sizeof(Envelope), MPI_BYTE, status.MPI_SOURCE, envelope_tag,
                         communicator_, MPI_STATUS_IGNORE);
            }
        }
    };
    const auto receive_until = [&](MPI_Request& request) {
        wait_until([&] {
            receive();
            return has_finished(request);
        });
    };
    std::for_each(sends.begin(), sends.end(), receive_until);
    MPI_Request all_sent = MPI_REQUEST_NULL;
    MPI_Ibarrier(communicator_, &all_sent);
    receive_until(all_sent);
    return coming;
}

void Processes::deliver(const std::vector<Transfer<const char>>& going, const std::vector<Transfer<char>>& coming) {
    std::vector<MPI_Request> requests;
    for (const auto& transfer : coming) {
        in_pieces(transfer.bytes, [&](char* data, int count) {
            MPI_Irecv(data, count, MPI_BYTE, transfer.process, content_tag, communicator_, &requests.emplace_back());
        });
    }
    for (const auto& transfer : going) {
        in_pieces(transfer.bytes, [&](const char* data, int count) {
            MPI_Isend(data, count, MPI_BYTE, transfer.process, content_tag, communicator_, &requests.emplace_back());
        });
    }
    std::for_each(requests.begin(), requests.end(), wait_for);
}

void Processes::broadcast(std::span<char> bytes, int from) {
    in_pieces(bytes, [&](char* data, int count) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Ibcast(data, count, MPI_BYTE, from, communicator_, &request);
        wait_for(request);
    });
}

} // namespace froom::parallel
