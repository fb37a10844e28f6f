#include "otf2/buffer.hpp"

#include "otf2/format.hpp"

#include <array>

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace froom::otf2 {
namespace {

struct Pool {
    std::array<io::AlignedVector<std::uint8_t>, 4> spare;
    std::size_t count = 0;
};

Pool& pool() {
    thread_local Pool instance;
    return instance;
}

} // namespace

Buffer::Buffer() {
    if (Pool& shared = pool(); shared.count != 0) {
        bytes_ = std::move(shared.spare[--shared.count]);
    }
}

Buffer::~Buffer() {
    if (Pool& shared = pool(); shared.count < shared.spare.size()) {
        shared.spare[shared.count++] = std::move(bytes_);
    }
}

void Buffer::reserve(std::size_t size) {
    ASAN_UNPOISON_MEMORY_REGION(bytes_.data(), bytes_.size());
    bytes_.resize(std::max(bytes_.size(), size + overhang));
    // Otherwise a buffer that once was larger would hide overruns from the sanitizer.
    ASAN_POISON_MEMORY_REGION(bytes_.data() + size + overhang, bytes_.size() - size - overhang);
}

} // namespace froom::otf2
