#pragma once

#include "io/file.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <type_traits>
#include <vector>

namespace froom::io {

/// An endless run of bytes in a fixed amount of memory. What does not fit lies in a file without a name in $TMPDIR.
/// It is fast while accesses stay near each other. Bytes that were never written are zero.
class Scratch {
public:
    static constexpr std::size_t default_memory = std::size_t{1} << 20U;
    /// For those who move large blocks: every call goes to the file, and `read` may then run on several threads.
    static constexpr std::size_t unbuffered = 0;

    explicit Scratch(std::size_t memory = default_memory);
    /// One unbuffered store for all callers on this thread, who may be more than there are descriptors. It goes with
    /// its last user.
    static std::shared_ptr<Scratch> shared();

    /// Where the last written byte ends.
    [[nodiscard]] std::uint64_t size() const { return size_; }

    /// Returns where the bytes went.
    std::uint64_t append(const void* data, std::size_t size) {
        const std::uint64_t offset = size_;
        write(offset, data, size);
        return offset;
    }
    void write(std::uint64_t offset, const void* data, std::size_t size) {
        size_ = std::max(size_, offset + size);
        if (Page* page = page_with(offset, size)) [[likely]] {
            page->changed = true;
            std::memcpy(&page->bytes[offset % page_size], data, size);
        } else {
            write_slowly(offset, static_cast<const char*>(data), size);
        }
    }
    void read(std::uint64_t offset, void* data, std::size_t size) const {
        if (const Page* page = page_with(offset, size)) [[likely]] {
            std::memcpy(data, &page->bytes[offset % page_size], size);
        } else {
            read_slowly(offset, static_cast<char*>(data), size);
        }
    }
    [[nodiscard]] std::string read(std::uint64_t offset, std::size_t size) const;

private:
    static constexpr std::size_t page_size = std::size_t{1} << 15U;

    struct Page {
        std::uint64_t number = ~std::uint64_t{0};
        bool changed = false;
        std::vector<char> bytes;
    };

    /// Null unless one page in memory has all these bytes.
    Page* page_with(std::uint64_t offset, std::size_t size) const {
        Page& page = pages_[(offset / page_size) & slot_mask_];
        return page.number == offset / page_size && size <= page_size - offset % page_size ? &page : nullptr;
    }
    Page& turn_to(std::uint64_t number) const;
    void write_slowly(std::uint64_t offset, const char* data, std::size_t size);
    void read_slowly(std::uint64_t offset, char* data, std::size_t size) const;
    void store(std::uint64_t offset, const char* data, std::size_t size) const;
    void load(std::uint64_t offset, char* data, std::size_t size) const;

    bool buffered_;
    mutable std::vector<Page> pages_;
    std::size_t slot_mask_;
    std::uint64_t size_ = 0;
    mutable std::optional<File> file_;
    mutable std::uint64_t file_size_ = 0;
};

/// An endless array of flat records in a Scratch.
template <class T>
class ScratchArray {
    static_assert(std::is_trivially_copyable_v<T>);

public:
    explicit ScratchArray(std::size_t memory = Scratch::default_memory) : bytes_(memory) {}

    [[nodiscard]] std::uint64_t size() const { return bytes_.size() / sizeof(T); }
    void push_back(const T& record) { bytes_.append(&record, sizeof record); }
    void set(std::uint64_t index, const T& record) { bytes_.write(index * sizeof record, &record, sizeof record); }
    [[nodiscard]] T get(std::uint64_t index) const {
        T record;
        bytes_.read(index * sizeof record, &record, sizeof record);
        return record;
    }

private:
    Scratch bytes_;
};

} // namespace froom::io
