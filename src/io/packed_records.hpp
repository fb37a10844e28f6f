#pragma once

// Sorted records differ from their neighbours in a few fields. So each is stored as a mask of the 32-bit words that have
// changed, and those words. That is a third of the bytes, for less time than the kernel takes to store the rest; a
// general compressor would take longer than it saves.

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace froom::io {

/// The latest record of a packed list, from which the next one is told apart. The first is told from zeros.
template <class T>
class Packing {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) % 4 == 0 && sizeof(T) <= 256);
    static_assert(std::endian::native == std::endian::little);
    static constexpr std::size_t words = sizeof(T) / 4;
    static constexpr std::size_t mask_size = (words + 7) / 8;

public:
    /// The room that `pack` needs.
    static constexpr std::size_t bound = mask_size + sizeof(T);

    Packing() { std::memset(bytes(), 0, sizeof latest_); }

    /// Returns the end of what it has written.
    char* pack(const T& record, char* out) {
        std::uint64_t mask = 0;
        char* end = out + mask_size;
#pragma GCC unroll 64
        for (std::size_t at = 0; at < words; ++at) {
            const std::uint32_t word = word_of(record, at);
            const std::uint64_t changed = word != word_of(latest_, at) ? 1 : 0;
            std::memcpy(end, &word, sizeof word);
            end += sizeof word * changed;
            mask |= changed << at;
        }
        std::memcpy(out, &mask, mask_size);
        std::memcpy(bytes(), &record, sizeof record);
        return end;
    }

    /// Returns the end of what it has read.
    const char* unpack(const char* in) {
        std::uint64_t mask = 0;
        std::memcpy(&mask, in, mask_size);
        for (in += mask_size; mask != 0; mask &= mask - 1, in += 4) {
            std::memcpy(bytes() + std::ptrdiff_t{4} * std::countr_zero(mask), in, 4);
        }
        return in;
    }

    [[nodiscard]] const T& latest() const { return latest_; }

private:
    static std::uint32_t word_of(const T& record, std::size_t at) {
        std::uint32_t word = 0;
        std::memcpy(&word, reinterpret_cast<const char*>(&record) + sizeof word * at, sizeof word);
        return word;
    }
    char* bytes() { return reinterpret_cast<char*>(&latest_); }

    T latest_{};
};

} // namespace froom::io
