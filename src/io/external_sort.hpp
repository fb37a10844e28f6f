#pragma once

#include "io/scratch.hpp"

#include <algorithm>
#include <functional>
#include <type_traits>
#include <vector>

namespace froom::io {

/// Sorts any number of flat records in a fixed amount of memory. What does not fit goes to one scratch file, as
/// sorted runs. Records that compare equal come out in no particular order.
template <class T, class Less = std::less<>>
class ExternalSort {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    static constexpr std::size_t default_memory = std::size_t{16} << 20U;

    explicit ExternalSort(std::size_t memory = default_memory, Less less = {})
        : capacity_(std::max<std::size_t>(memory / sizeof(T), 1)), less_(less) {}

    /// Only before the first `next`.
    void add(const T& record) {
        if (held_.size() == capacity_) {
            spill();
        }
        if (held_.size() == held_.capacity()) { // pages cost nothing before they are used, and growing would copy
            held_.reserve(held_.size() < small ? small : capacity_);
        }
        held_.push_back(record);
    }

    /// The smallest record not yet taken; nothing at the end.
    std::optional<T> next() {
        if (!reading_) {
            start_reading();
        }
        if (runs_.empty()) {
            return taken_ < held_.size() ? std::optional(held_[taken_++]) : std::nullopt;
        }
        if (heap_.empty()) {
            return std::nullopt;
        }
        std::pop_heap(heap_.begin(), heap_.end(), later());
        Run& run = runs_[heap_.back()];
        const T record = run.block[run.at++];
        if (run.at < run.block.size() || refill(run)) {
            std::push_heap(heap_.begin(), heap_.end(), later());
        } else {
            heap_.pop_back();
        }
        return record;
    }

private:
    static constexpr std::size_t small = 1024;

    struct Run {
        std::uint64_t next = 0; // in records, within the scratch file
        std::uint64_t end = 0;
        std::vector<T> block;
        std::size_t at = 0;
    };

    auto later() {
        return [this](std::size_t a, std::size_t b) {
            return less_(runs_[b].block[runs_[b].at], runs_[a].block[runs_[a].at]);
        };
    }

    void spill() {
        std::sort(held_.begin(), held_.end(), less_);
        scratch_.append(held_.data(), held_.size() * sizeof(T));
        const std::uint64_t begin = runs_.empty() ? 0 : runs_.back().end;
        runs_.push_back({begin, begin + held_.size(), {}, 0});
        held_.clear();
    }

    void start_reading() {
        reading_ = true;
        if (runs_.empty()) {
            std::sort(held_.begin(), held_.end(), less_);
            return;
        }
        spill();
        held_ = std::vector<T>();
        for (std::size_t run = 0; run < runs_.size(); ++run) {
            if (refill(runs_[run])) {
                heap_.push_back(run);
            }
        }
        std::make_heap(heap_.begin(), heap_.end(), later());
    }

    bool refill(Run& run) {
        constexpr std::size_t least_block = 16;
        run.block.resize(std::min<std::uint64_t>(std::max(capacity_ / runs_.size(), least_block), run.end - run.next));
        scratch_.read(run.next * sizeof(T), run.block.data(), run.block.size() * sizeof(T));
        run.next += run.block.size();
        run.at = 0;
        return !run.block.empty();
    }

    std::size_t capacity_;
    Less less_;
    std::vector<T> held_;
    std::size_t taken_ = 0;
    Scratch scratch_{Scratch::unbuffered};
    std::vector<Run> runs_;
    std::vector<std::size_t> heap_;
    bool reading_ = false;
};

} // namespace froom::io
