#include "sinks/skeleton/tapes.hpp"

#include "model/time.hpp"

namespace froom::sinks::skeleton {

using analysis::loops::Folder;

std::size_t append_folded(Tape& tape, const Folder& folder, std::span<const Folder::Item> items) {
    std::size_t depth = 0;
    for (const Folder::Item& item : items) {
        if (item.repeat == 0) {
            tape.push_back(static_cast<std::int64_t>(item.id));
            continue;
        }
        tape.insert(tape.end(), {-static_cast<std::int64_t>(item.repeat), 0});
        const std::size_t body = tape.size();
        depth = std::max(depth, 1 + append_folded(tape, folder, folder.body(item).items));
        tape[body - 1] = static_cast<std::int64_t>(tape.size() - body);
    }
    return depth;
}

TimeSampler::TimeSampler(std::uint64_t count, std::uint64_t room)
    : window_size_(std::clamp<std::uint64_t>(room, 1, 24)) {
    const std::uint64_t stretches = std::max<std::uint64_t>(room / window_size_, 1);
    stretch_size_ = window_size_ * (count / (stretches * window_size_) + 1);
}

void TimeSampler::add(std::uint64_t time) {
    if (window_.size() < window_size_) {
        window_.push_back(time);
    }
    sum_ += time;
    if (++count_ == stretch_size_) {
        flush();
    }
}

void TimeSampler::flush() {
    UnsignedWide sampled = 0;
    const std::uint64_t rounds = count_ / window_.size();
    const std::uint64_t rest = count_ % window_.size();
    for (std::size_t at = 0; at < window_.size(); ++at) {
        sampled += UnsignedWide{window_[at]} * (rounds + (at < rest ? 1 : 0));
    }
    if (rounds > 1) {
        tape_.insert(tape_.end(), {-static_cast<std::int64_t>(rounds), static_cast<std::int64_t>(window_.size())});
    }
    for (std::size_t at = 0; at < window_.size() + rest; ++at) {
        const UnsignedWide time = window_[at % window_.size()];
        tape_.push_back(
            static_cast<std::int64_t>(sampled == 0 ? sum_ / count_ : (time * sum_ + sampled / 2) / sampled));
    }
    window_.clear();
    count_ = sum_ = 0;
}

Tape TimeSampler::finish() && {
    if (count_ != 0) {
        flush();
    }
    return std::move(tape_);
}

} // namespace froom::sinks::skeleton
