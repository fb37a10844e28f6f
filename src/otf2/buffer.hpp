#pragma once

#include "io/aligned.hpp"

#include <cstdint>

namespace froom::otf2 {

/// Memory for a chunk, with `overhang` bytes to spare. It is borrowed from a pool and holds whatever it held before:
/// with many small locations, fresh or cleared memory would cost more than their events.
class Buffer {
public:
    Buffer();
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer();

    /// Keeps the content, but may move it.
    void reserve(std::size_t size);
    std::uint8_t* data() { return bytes_.data(); }
    [[nodiscard]] const std::uint8_t* data() const { return bytes_.data(); }

private:
    io::AlignedVector<std::uint8_t> bytes_;
};

} // namespace froom::otf2
