#pragma once

#include <new>
#include <vector>

namespace froom::io {

template <class T>
struct PageAllocator {
    using value_type = T;
    static constexpr std::align_val_t page{4096};

    PageAllocator() = default;
    template <class U>
    explicit PageAllocator(const PageAllocator<U>& /*other*/) {}

    T* allocate(std::size_t count) { return static_cast<T*>(::operator new(count * sizeof(T), page)); }
    void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, page); }
    friend bool operator==(const PageAllocator&, const PageAllocator&) = default;
};

/// Memory that files are read into. Large blocks from malloc begin 16 bytes into a page, and on AMD's Zen the kernel
/// takes three times as long to copy there.
template <class T>
using AlignedVector = std::vector<T, PageAllocator<T>>;

} // namespace froom::io
