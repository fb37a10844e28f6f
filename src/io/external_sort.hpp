#pragma once

#include "io/packed_records.hpp"
#include "io/scratch.hpp"
#include "io/sort_order.hpp"

#include <functional>
#include <optional>

namespace froom::io {

/// Sorts any number of flat records in a fixed amount of memory. What does not fit goes to one scratch file, as
/// sorted and packed runs. Records that compare equal come out in no particular order. See SortOrder for their
/// `bucket`.
template <class T, class Less = std::less<>>
class ExternalSort {
public:
    /// More is no faster, since this much stays in the processor's caches.
    static constexpr std::size_t default_memory = std::size_t{2} << 20U;

    explicit ExternalSort(std::size_t memory = default_memory)
        : capacity_(std::max<std::size_t>(memory / sizeof(T), 1)) {}

    /// Only before the first `next`.
    [[gnu::always_inline]] void add(const T& record) {
        if (held_.size() == held_.capacity()) [[unlikely]] {
            make_room();
        }
        held_.push_back(record);
    }

    /// Sorts and packs records for `add_packed`, of this or another rank's sort. The view lives until the next call.
    std::span<const char> packed(std::span<const T> records) {
        bytes_.resize(std::max(bytes_.size(), records.size() * Packing<T>::bound));
        Packing<T> packing;
        char* end = bytes_.data();
        for (const std::uint32_t position : order_of_(records)) {
            end = packing.pack(records[position], end);
        }
        return {bytes_.data(), end};
    }
    /// A long list costs no comparison and no copy in memory.
    void add_packed(std::span<const char> bytes) {
        if (bytes.size() >= largest_block / 2) {
            return add_run(bytes);
        }
        Packing<T> packing;
        for (const char* next = bytes.data(); next != bytes.data() + bytes.size();) {
            next = packing.unpack(next);
            add(packing.latest());
        }
    }

    /// The smallest record not yet taken; nothing at the end.
    std::optional<T> next() {
        if (!reading_) [[unlikely]] {
            start_reading();
        }
        if (!order_.empty()) {
            return held_[std::exchange(order_, order_.subspan(1)).front()];
        }
        if (heap_.empty()) {
            return std::nullopt;
        }
        std::optional<T> record(heap_.front()->packing.latest());
        advance();
        return record;
    }

private:
    /// More runs than this are merged in several passes, so that each can be read in blocks.
    static constexpr std::size_t most_merged = 512;
    static constexpr std::size_t least_block = 4096;
    static constexpr std::size_t largest_block = 16 * least_block;

    /// In the scratch file.
    struct Run {
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
    };
    struct Reader {
        Packing<T> packing;
        Run unread;
        std::vector<char> block;
        const char* at = nullptr;
        const char* end = nullptr;
    };

    [[gnu::noinline]] void make_room() {
        if (constexpr std::size_t small = 256; held_.size() < capacity_) {
            // Pages cost nothing before they are used, and growing would copy.
            held_.reserve(held_.size() < small ? std::min(small, capacity_) : capacity_);
        } else {
            spill();
        }
    }

    void add_run(std::span<const char> bytes) {
        const std::uint64_t begin = scratch_.append(bytes.data(), bytes.size());
        runs_.push_back({begin, scratch_.size()});
    }

    /// Writes the records that `next_record` points to, until that is null.
    template <class Next>
    void write_run(Next next_record) {
        bytes_.resize(std::max(bytes_.size(), 4 * largest_block));
        const std::uint64_t begin = scratch_.size();
        Packing<T> packing;
        for (const T* record = next_record(); record != nullptr;) {
            char* end = bytes_.data();
            for (const char* const full = end + bytes_.size() - Packing<T>::bound; record != nullptr && end <= full;) {
                end = packing.pack(*record, end);
                record = next_record();
            }
            scratch_.append(bytes_.data(), static_cast<std::size_t>(end - bytes_.data()));
        }
        runs_.push_back({begin, scratch_.size()});
    }

    void spill() {
        const std::span order = order_of_(held_);
        write_run([&, at = order.begin()]() mutable { return at == order.end() ? nullptr : &held_[*at++]; });
        held_.clear();
    }

    [[gnu::noinline]] void start_reading() {
        reading_ = true;
        if (runs_.empty()) {
            order_ = order_of_(held_);
            return;
        }
        spill();
        held_ = std::vector<T>();
        order_of_ = {};
        std::size_t first = 0;
        while (runs_.size() - first > most_merged) {
            const std::size_t count = std::min(most_merged, runs_.size() - first - most_merged + 1);
            open(std::span(runs_).subspan(std::exchange(first, first + count), count));
            std::optional<T> record;
            write_run([&] { return (record = next()) ? &*record : nullptr; });
        }
        bytes_ = std::vector<char>();
        open(std::span(runs_).subspan(first));
    }

    void open(std::span<const Run> runs) {
        readers_.assign(runs.size(), {});
        for (Reader* reader = readers_.data(); const Run& run : runs) {
            reader->unread = run;
            reader->block.resize(std::clamp(capacity_ * sizeof(T) / runs.size(), least_block, largest_block));
            reader->at = reader->end = reader->block.data();
            if (step(*reader)) {
                heap_.push_back(reader);
            }
            ++reader;
        }
        std::sort(heap_.begin(), heap_.end(), precedes);
    }

    static bool precedes(const Reader* a, const Reader* b) { return Less()(a->packing.latest(), b->packing.latest()); }

    /// False at the end of the run.
    bool step(Reader& reader) {
        if (const auto left = static_cast<std::size_t>(reader.end - reader.at); left < Packing<T>::bound) [[unlikely]] {
            const std::size_t more = std::min(reader.block.size() - left, reader.unread.end - reader.unread.begin);
            std::memmove(reader.block.data(), reader.at, left);
            scratch_.read(std::exchange(reader.unread.begin, reader.unread.begin + more), &reader.block[left], more);
            reader.at = reader.block.data();
            reader.end = reader.at + left + more;
            if (reader.at == reader.end) {
                return false;
            }
        }
        reader.at = reader.packing.unpack(reader.at);
        return true;
    }

    /// The heap's top has a single child, since one run often stays ahead for long: that costs one comparison a record.
    void advance() {
        Reader* moving = heap_.front();
        if (!step(*moving)) {
            moving = heap_.back();
            heap_.pop_back();
            if (heap_.empty()) {
                return;
            }
        }
        std::size_t place = 0;
        for (std::size_t child = 1; child < heap_.size(); child = 2 * place) {
            child += place != 0 && child + 1 < heap_.size() && precedes(heap_[child + 1], heap_[child]) ? 1U : 0U;
            if (!precedes(heap_[child], moving)) {
                break;
            }
            heap_[std::exchange(place, child)] = heap_[child];
        }
        heap_[place] = moving;
    }

    std::size_t capacity_;
    std::vector<T> held_;
    SortOrder<T, Less> order_of_;
    /// What is left to take, if nothing was spilled.
    std::span<const std::uint32_t> order_;
    std::vector<char> bytes_;
    Scratch scratch_{Scratch::unbuffered};
    std::vector<Run> runs_;
    std::vector<Reader> readers_;
    std::vector<Reader*> heap_;
    bool reading_ = false;
};

} // namespace froom::io
