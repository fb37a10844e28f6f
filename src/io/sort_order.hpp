#pragma once

// Sorting in memory, for records that mostly come in some order already.

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace froom::io {

/// Records often come in long ascending stretches, such as one for each location or sender. Merging those is faster
/// than sorting anew.
template <class T, class Less>
void sort_stretches(std::span<T> records, Less less) {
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

/// Finds the order of records, which are too large to be moved about.
///
/// A record, or else `Less`, may give a `bucket`: an unsigned number that never falls as records rise. Sorting then
/// takes linear time if the records of each bucket come nearly in order, as those of one thread of a log do.
template <class T, class Less>
class SortOrder {
public:
    /// The positions of the records, the smallest first, until the next call.
    std::span<const std::uint32_t> operator()(std::span<const T> records) {
        records_ = records.data();
        order_.resize(records.size());
        std::iota(order_.begin(), order_.end(), 0U);
        sort(order_);
        return order_;
    }

private:
    using Positions = std::span<std::uint32_t>;

    static std::uint64_t bucket_of(const T& record) {
        if constexpr (requires { Less::bucket(record); }) {
            return Less::bucket(record);
        } else if constexpr (std::is_same_v<Less, std::less<>> && requires { record.bucket(); }) {
            return record.bucket();
        } else {
            return 0;
        }
    }
    [[nodiscard]] auto less() const {
        return [records = records_](std::uint32_t a, std::uint32_t b) { return Less()(records[a], records[b]); };
    }

    void sort(Positions positions) {
        if (!sort_by_insertion(positions) && !sort_by_buckets(positions)) {
            sort_stretches(positions, less());
        }
    }

    /// Gives up once that takes more than a few moves a record.
    bool sort_by_insertion(Positions positions) {
        const auto precedes = less();
        std::size_t moves = 0;
        for (std::size_t next = 1; next < positions.size(); ++next) {
            const std::uint32_t position = positions[next];
            std::size_t place = next;
            for (; place != 0 && precedes(position, positions[place - 1]); --place) {
                positions[place] = positions[place - 1];
            }
            positions[place] = position;
            if (moves += next - place; moves > 4 * next + 256) {
                return false;
            }
        }
        return true;
    }

    /// False if all are in one bucket. Neighbouring buckets are joined if there are more than records.
    bool sort_by_buckets(Positions positions) {
        std::uint64_t least = ~std::uint64_t{0};
        std::uint64_t most = 0;
        for (const std::uint32_t position : positions) {
            least = std::min(least, bucket_of(records_[position]));
            most = std::max(most, bucket_of(records_[position]));
        }
        if (least == most) {
            return false;
        }
        const auto shift = std::bit_width((most - least) / positions.size());
        const auto pile_of = [&](std::uint32_t position) { return (bucket_of(records_[position]) - least) >> shift; };
        std::vector<std::uint32_t> places(((most - least) >> shift) + 1);
        spare_.assign(positions.begin(), positions.end());
        for (const std::uint32_t position : spare_) {
            ++places[pile_of(position)];
        }
        std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
        for (const std::uint32_t position : spare_) {
            positions[places[pile_of(position)]++] = position;
        }
        for (std::uint32_t begin = 0; const std::uint32_t end : places) {
            if (end - begin > 1) {
                sort(positions.subspan(begin, end - begin));
            }
            begin = end;
        }
        return true;
    }

    const T* records_ = nullptr;
    std::vector<std::uint32_t> order_;
    std::vector<std::uint32_t> spare_;
};

} // namespace froom::io
