#pragma once

#include "io/file.hpp"

#include <unistd.h>

#include <array>
#include <type_traits>
#include <vector>

namespace froom::operators {

/// An endless array of flat records in a fixed amount of memory. What does not fit goes to a scratch file. It is fast
/// while accesses stay near each other. A record that was never set has all bytes zero.
template <class T>
class PagedArray {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    /// The reference lives until the next call.
    T& change(std::uint64_t index) {
        Page& page = page_of(index);
        page.changed = true;
        return page.records[index % page_records];
    }
    T get(std::uint64_t index) { return page_of(index).records[index % page_records]; }

private:
    static constexpr std::size_t page_records = 4096;
    static constexpr std::size_t page_bytes = page_records * sizeof(T);

    struct Page {
        std::uint64_t number = ~std::uint64_t{0};
        bool changed = false;
        std::vector<T> records;
    };

    Page& page_of(std::uint64_t index) {
        const std::uint64_t number = index / page_records;
        Page& page = pages_[number % pages_.size()];
        if (page.number != number) {
            turn(page, number);
        }
        return page;
    }

    [[gnu::noinline]] void turn(Page& page, std::uint64_t number) {
        if (page.changed) {
            if (!scratch_) {
                scratch_ = io::File::scratch();
            }
            if (::lseek(scratch_->descriptor(), static_cast<off_t>(page.number * page_bytes), SEEK_SET) < 0) {
                io::fail_with_errno("write", scratch_->path());
            }
            scratch_->write(page.records.data(), page_bytes);
        }
        page.number = number;
        page.changed = false;
        page.records.assign(page_records, T{});
        if (scratch_) {
            scratch_->read_at(number * page_bytes, page.records.data(), page_bytes);
        }
    }

    std::array<Page, 32> pages_;
    std::optional<io::File> scratch_;
};

} // namespace froom::operators
