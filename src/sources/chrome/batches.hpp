#pragma once

#include "sources/chrome/parser.hpp"

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace froom::sources::chrome {

/// The batches of a parser. A core that no rank needs parses a few ahead of the one that is in use.
class Batches {
public:
    Batches(Parser& parser, bool has_spare_core) : parser_(parser) {
        try {
            thread_ = has_spare_core ? std::thread([this] { parse_ahead(); }) : std::thread();
        } catch (const std::system_error&) {
            return; // the system refuses a thread, so `next` parses
        }
    }
    Batches(const Batches&) = delete;
    Batches& operator=(const Batches&) = delete;
    ~Batches() {
        if (thread_.joinable()) {
            change([&] { is_stopped_ = true; });
            thread_.join();
        }
    }

    /// Valid until the next call, which must not follow the last batch.
    const Batch& next() {
        if (!thread_.joinable()) {
            parser_.fill(ring_.front(), cached_size);
            return ring_.front();
        }
        change([&] { ++asked_; });
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return filled_ >= asked_; });
        return ring_.at((asked_ - 1) % ring_.size());
    }

private:
    /// On one core, a batch should stay in its cache. On two, it must be worth waking a thread.
    static constexpr std::size_t cached_size = std::size_t{1} << 16U;
    static constexpr std::size_t shared_size = std::size_t{1} << 19U;

    template <class Change>
    void change(Change make) {
        const std::lock_guard lock(mutex_);
        make();
        changed_.notify_one();
    }

    bool await_room() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [&] { return is_stopped_ || filled_ + 1 < asked_ + ring_.size(); });
        return !is_stopped_;
    }

    void parse_ahead() {
        for (bool is_last = false; !is_last && await_room();) {
            Batch& batch = ring_.at(filled_ % ring_.size());
            parser_.fill(batch, shared_size);
            is_last = batch.is_last;
            change([&] { ++filled_; });
        }
    }

    Parser& parser_;
    std::array<Batch, 6> ring_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::size_t asked_ = 0;
    std::size_t filled_ = 0;
    bool is_stopped_ = false;
    std::thread thread_;
};

} // namespace froom::sources::chrome
