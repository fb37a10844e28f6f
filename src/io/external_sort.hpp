#pragma once

#include "io/scratch.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace froom::io {

/// Records often come in long ascending stretches, such as one for each location or sender. Merging those is faster
/// than sorting anew.
template <class T, class Less>
void sort_stretches(std::vector<T>& records, Less less) {
    constexpr std::size_t worthwhile = 32;
    std::vector<T*> bounds{records.data()};
    for (T* const end = records.data() + records.size(); bounds.back() != end;) {
        bounds.push_back(std::is_sorted_until(bounds.back(), end, less));
        if (bounds.size() > 2 + records.size() / worthwhile) {
            return std::sort(records.data(), end, less);
        }
    }
    for (std::size_t width = 1, last = bounds.size() - 1; width < last; width *= 2) {
        for (std::size_t at = 0; at + width < last; at += 2 * width) {
            std::inplace_merge(bounds[at], bounds[at + width], bounds[std::min(at + 2 * width, last)], less);
        }
    }
}

/// Sorts any number of flat records in a fixed amount of memory. What does not fit goes to one scratch file, as
/// sorted runs. Records that compare equal come out in no particular order.
///
/// A record may have a 16-bit `bucket()` that never falls as records rise. Sorting then takes linear time if the
/// records of each bucket come nearly in order, as those of one thread of a log do.
template <class T, class Less = std::less<>>
class ExternalSort {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    static constexpr std::size_t default_memory = std::size_t{16} << 20U;

    explicit ExternalSort(std::size_t memory = default_memory, Less less = {})
        : capacity_(std::max<std::size_t>(memory / sizeof(T) / (has_buckets ? 2 : 1), 1)), less_(less) {}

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

    /// Takes records that are in order already. A long list then costs no comparison and no copy in memory.
    void add_sorted(std::span<const T> records) {
        if (records.size() < std::max(capacity_ / 5, small)) {
            std::for_each(records.begin(), records.end(), [this](const T& record) { add(record); });
        } else {
            add_run(records);
        }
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
        // The run at the back is outside the heap. It often stays ahead for long, at one comparison a record.
        if (heap_.size() > 1 && later()(heap_.back(), heap_.front())) {
            std::push_heap(heap_.begin(), heap_.end(), later());
            std::pop_heap(heap_.begin(), heap_.end(), later());
        }
        Run& run = runs_[heap_.back()];
        const T record = run.block[run.at++];
        if (run.at == run.block.size() && !refill(run)) {
            heap_.pop_back();
            if (!heap_.empty()) {
                std::pop_heap(heap_.begin(), heap_.end(), later());
            }
        }
        return record;
    }

private:
    static constexpr std::size_t small = 1024;
    static constexpr bool has_buckets = std::is_same_v<Less, std::less<>> && requires(T record) { record.bucket(); };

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

    void sort_held() {
        if constexpr (has_buckets) {
            if (held_.size() > 8 * small) {
                return sort_by_buckets();
            }
        }
        sort_stretches(held_, less_);
    }

    void sort_by_buckets() {
        std::vector<std::uint32_t> places(std::size_t{1} << 16U);
        for (const T& record : held_) {
            ++places[record.bucket()];
        }
        std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
        spare_.resize(held_.size());
        for (const T& record : held_) {
            spare_[places[record.bucket()]++] = record;
        }
        held_.swap(spare_);
        std::uint32_t begin = 0;
        for (const std::uint32_t end : places) {
            sort_nearly_sorted(held_.data() + std::exchange(begin, end), held_.data() + end);
        }
    }

    /// By insertion, for as long as that takes a few moves a record.
    void sort_nearly_sorted(T* begin, T* end) {
        std::ptrdiff_t moves = 0;
        for (T* next = begin; next != end; ++next) {
            if (next == begin || !less_(*next, next[-1])) {
                continue;
            }
            const T record = *next;
            T* place = next;
            for (; place != begin && less_(record, place[-1]); --place) {
                *place = place[-1];
            }
            *place = record;
            if (moves += next - place; moves > 8 * (next - begin) + 1024) {
                return std::sort(begin, end, less_);
            }
        }
    }

    void add_run(std::span<const T> records) {
        scratch_.append(records.data(), records.size_bytes());
        const std::uint64_t begin = runs_.empty() ? 0 : runs_.back().end;
        runs_.push_back({begin, begin + records.size(), {}, 0});
    }

    void spill() {
        sort_held();
        add_run(held_);
        held_.clear();
    }

    void start_reading() {
        reading_ = true;
        if (runs_.empty()) {
            sort_held();
            spare_ = std::vector<T>();
            return;
        }
        spill();
        held_ = std::vector<T>();
        spare_ = std::vector<T>();
        for (std::size_t run = 0; run < runs_.size(); ++run) {
            if (refill(runs_[run])) {
                heap_.push_back(run);
            }
        }
        std::make_heap(heap_.begin(), heap_.end() - 1, later());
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
    std::vector<T> spare_;
    std::size_t taken_ = 0;
    Scratch scratch_{Scratch::unbuffered};
    std::vector<Run> runs_;
    std::vector<std::size_t> heap_;
    bool reading_ = false;
};

} // namespace froom::io
