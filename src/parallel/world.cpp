#include "parallel/world.hpp"

#include "model/error.hpp"
#include "parallel/stop.hpp"
#include "parallel/transport.hpp"

#include <atomic>
#include <chrono>

// The ranks keep one non-blocking sum in flight: how many have arrived at a collective, how many have failed, and
// the bytes done. A working rank joins a round now and then, and a waiting rank joins every one. All see the same
// sequence of rounds, so one mechanism gives the barrier, the early end after a failure, and the progress.

namespace froom::parallel {
namespace {

std::atomic<bool> stop_requested{false};
thread_local bool stops_ignored = false;

/// Marks an error that every rank is throwing already.
class Agreed {};

template <class Base>
class AgreedError : public Base, public Agreed {
public:
    using Base::Base;
};

void throw_if_stopped() {
    if (!stops_ignored && stop_requested.load(std::memory_order_relaxed) && stop_requested.exchange(false)) {
        fail("interrupted by a signal; the unfinished output is removed.");
    }
}

} // namespace

struct World::Failure {
    enum class Cause : std::uint8_t { none, error, usage };
    Cause cause = Cause::none;
    std::string text;
    FROOM_FIELDS(cause, text)
};

struct World::Heartbeat {
    static constexpr std::chrono::milliseconds interval{20};
    bool in_flight = false;
    bool all_arrived = false;
    std::chrono::steady_clock::time_point started;
};

void request_stop() noexcept {
    stop_requested = true;
}

void ignore_stop_requests() {
    stops_ignored = true;
}

World::World() = default;
World::~World() = default;

World::World(std::unique_ptr<Transport> transport) : rank_(transport->rank()), size_(transport->size()) {
    if (size_ > 1) {
        transport_ = std::move(transport);
        heartbeat_ = std::make_unique<Heartbeat>();
    }
}

void World::together(const std::function<void()>& work) {
    if (depth_ != 0) {
        barrier(); // so that a failure finds all ranks at the same depth
    }
    const auto leave = [&] {
        if (--depth_ == 0 && std::exchange(stops_ignored, false)) {
            stop_requested = false; // it was meant for this job, not the next
        }
    };
    ++depth_;
    try {
        run_or_agree(work);
        leave();
    } catch (...) {
        leave();
        if (transport_) {
            transport_->minimum(0); // waits for the ranks that are still unwinding
        }
        throw;
    }
}

void World::run_or_agree(const std::function<void()>& work) {
    Failure own;
    try {
        work();
        barrier();
        return;
    } catch (const Agreed&) {
        throw;
    } catch (const UsageError& error) {
        own = {Failure::Cause::usage, error.what()};
    } catch (const std::bad_alloc&) {
        own = {Failure::Cause::error, fmt::format("rank {} is out of memory.", rank_)};
    } catch (const std::exception& error) {
        own = {Failure::Cause::error, error.what()};
    } catch (...) {
        own = {Failure::Cause::error, "an exception of unknown type was thrown."};
    }
    if (transport_) {
        finish_round(true, own);
        start_round(true, true);
        finish_round(true, own);
    }
    agree_on(own);
}

void World::start_round(bool arrived, bool failed) {
    transport_->start_sum({arrived ? 1U : 0U, failed ? 1U : 0U, bytes_done_});
    *heartbeat_ = {true, false, std::chrono::steady_clock::now()};
}

bool World::finish_round(bool wait, const Failure& own) {
    if (!heartbeat_->in_flight) {
        return true;
    }
    const Tally* tally = transport_->finish_sum(wait);
    if (tally == nullptr) {
        return false;
    }
    const auto [arrived, failed, bytes] = *tally;
    heartbeat_->in_flight = false;
    heartbeat_->all_arrived = arrived == static_cast<std::uint64_t>(size_);
    if (failed != 0) {
        agree_on(own);
    }
    if (observer_) {
        observer_(bytes);
    }
    return true;
}

void World::agree_on(const Failure& own) {
    Failure failure = own;
    if (transport_) {
        const int speaker = transport_->minimum(own.cause == Failure::Cause::none ? size_ : rank_);
        Bytes bytes = to_bytes(own);
        bytes.resize(transport_->broadcast_size(bytes.size(), speaker));
        transport_->broadcast(bytes, speaker);
        failure = from_bytes<Failure>(bytes);
    }
    if (failure.cause == Failure::Cause::usage) {
        throw AgreedError<UsageError>(failure.text);
    }
    throw AgreedError<Error>(failure.text);
}

void World::poll(std::uint64_t bytes) {
    throw_if_stopped();
    bytes_done_ += bytes;
    if (!transport_) {
        if (observer_) {
            observer_(bytes_done_);
        }
    } else if (finish_round(false, {}) &&
               std::chrono::steady_clock::now() > heartbeat_->started + Heartbeat::interval) {
        start_round(false, false);
    }
}

Pass World::pass() {
    return {{}, [this](std::uint64_t bytes) { poll(bytes); }};
}

void World::barrier() {
    throw_if_stopped();
    if (transport_) {
        finish_round(true, {});
        do {
            throw_if_stopped();
            start_round(true, false);
            finish_round(true, {});
        } while (!heartbeat_->all_arrived);
    }
}

std::uint64_t World::sum(std::uint64_t value) {
    barrier();
    if (!transport_) {
        return value;
    }
    transport_->start_sum({value, 0, 0});
    return transport_->finish_sum(true)->front();
}

std::map<int, Bytes> World::exchange_bytes(const std::map<int, Bytes>& outbox) {
    barrier();
    if (!transport_) {
        return {};
    }
    auto inbox = transport_->announce(outbox);
    barrier(); // a rank may have had no memory for its inbox
    transport_->deliver(outbox, inbox);
    for (const auto* box : {&outbox, &std::as_const(inbox)}) {
        for (const auto& [peer, bytes] : *box) {
            bytes_exchanged_ += bytes.size();
        }
    }
    return inbox;
}

Bytes World::broadcast_bytes(Bytes bytes) {
    barrier();
    if (transport_) {
        bytes.resize(transport_->broadcast_size(bytes.size(), 0));
        barrier();
        transport_->broadcast(bytes, 0);
        bytes_exchanged_ += bytes.size();
    }
    return bytes;
}

} // namespace froom::parallel
