#pragma once

// Sorted records differ from their neighbours in a few fields. So each is stored as a mask of the 32-bit words that
// have changed, and those words. That takes less time than the kernel would need to store the others.

#include <algorithm>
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
        std::uint64_t mask = changes(record);
        std::memcpy(out, &mask, mask_size);
        for (out += mask_size; mask != 0; mask &= mask - 1, out += 4) {
            std::memcpy(out, bytes_of(record) + offset_of(mask), 4);
        }
        std::memcpy(bytes(), &record, sizeof record);
        return out;
    }

    /// Returns the end of what it has read.
    const char* unpack(const char* in) {
        std::uint64_t mask = 0;
        std::memcpy(&mask, in, mask_size);
        for (in += mask_size; mask != 0; mask &= mask - 1, in += 4) {
            std::memcpy(bytes() + offset_of(mask), in, 4);
        }
        return in;
    }

    [[nodiscard]] const T& latest() const { return latest_; }

private:
    /// Of the first word in a mask.
    static unsigned offset_of(std::uint64_t mask) { return 4 * static_cast<unsigned>(std::countr_zero(mask)); }
    static const char* bytes_of(const T& record) { return reinterpret_cast<const char*>(&record); }

    /// The mask. Four words are compared at once.
    [[nodiscard]] std::uint64_t changes(const T& record) const {
        using Four [[gnu::vector_size(16)]] = std::uint32_t;
        std::array<std::uint32_t, 2> halves{};
        Four bits{};
#pragma GCC unroll 16
        for (std::size_t at = 0; at < words; at += 4) {
            Four now{};
            Four before{};
            const std::size_t size = 4 * std::min<std::size_t>(words - at, 4);
            std::memcpy(&now, bytes_of(record) + 4 * at, size);
            std::memcpy(&before, bytes_of(latest_) + 4 * at, size);
            bits |= __builtin_convertvector(now != before, Four) & (Four{1, 2, 4, 8} << (at % 32));
            if (at % 32 == 28 || at + 4 >= words) {
                halves[at / 32] = bits[0] | bits[1] | bits[2] | bits[3];
                bits = Four{};
            }
        }
        return halves[0] | std::uint64_t{halves[1]} << 32U;
    }
    char* bytes() {
        return reinterpret_cast<char*>(&latest_);
    }

    T latest_{};
};

} // namespace froom::io
