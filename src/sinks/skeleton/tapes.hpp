#pragma once

// The lists of numbers that a skeleton reads. skeleton.c.in has the reader.

#include "analysis/loops/folding.hpp"

#include <span>

namespace froom::sinks::skeleton {

using Tape = std::vector<std::int64_t>;

/// Appends the folded numbers, and returns how deep their loops nest.
std::size_t append_folded(Tape& tape, const analysis::loops::Folder& folder,
                          std::span<const analysis::loops::Folder::Item> items);

/// Keeps a series of times in few numbers. Each stretch of it repeats its first times, scaled to its sum. A mean would
/// lose the scatter that makes ranks wait for each other.
class TimeSampler {
public:
    /// For `count` times in about `room` numbers.
    TimeSampler(std::uint64_t count, std::uint64_t room);

    void add(std::uint64_t time);
    /// After the last time.
    Tape finish() &&;

private:
    void flush();

    std::uint64_t window_size_;
    std::uint64_t stretch_size_;
    std::vector<std::uint64_t> window_;
    std::uint64_t count_ = 0;
    std::uint64_t sum_ = 0;
    Tape tape_;
};

} // namespace froom::sinks::skeleton
