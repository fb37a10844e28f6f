#pragma once

#include "model/event.hpp"
#include "otf2/format.hpp"

namespace froom::otf2 {

/// No less than the bytes of an Enter or Leave with its timestamp, and a power of two.
inline constexpr std::size_t region_event_bound = 16;

/// The record of an Enter or Leave as one word: the type, the size of the region's id, and the id.
struct RegionRecord {
    /// The two types differ only in this bit.
    static constexpr std::uint64_t leave_bit = 1;
    static_assert(static_cast<std::uint64_t>(EventType::Leave) - static_cast<std::uint64_t>(EventType::Enter) ==
                  (static_cast<std::uint64_t>(EventType::Leave) & leave_bit));

    /// By the second byte of a record, the bits that it takes of a word. None, if it cannot be a size.
    static constexpr std::array<std::uint64_t, 256> masks{0xFFFF, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF};

    /// `region` must not be UNDEFINED.
    static RegionRecord of(EventType type, std::uint64_t region) {
        // Finding the highest bit would be slower on AMD's processors.
        std::uint64_t size = (region != 0 ? 1U : 0U) + (region > 0xFF ? 1U : 0U);
        if (region > 0xFFFF) [[unlikely]] {
            size = compressed_size(region) - 1;
        }
        return {static_cast<std::uint64_t>(type) | size << 8U | region << 16U, size};
    }
    /// Whatever stands at `in`, cut to the length that it would have as such a record.
    static RegionRecord at(const std::uint8_t* in) { return {load(in) & masks[in[1]], in[1]}; }

    [[nodiscard]] std::size_t size() const { return 2 + id_size; }
    [[nodiscard]] EventType type() const { return static_cast<EventType>(word & 0xFFU); }
    [[nodiscard]] std::uint32_t region() const { return static_cast<std::uint32_t>(word >> 16U); }

    /// Writes the record, with its time, and returns the end.
    std::uint8_t* put(std::uint8_t* out, Ticks time, Ticks previous) const {
        return put_fixed(put_time(out, time, previous), word, 2) + id_size;
    }

    std::uint64_t word = 0;
    /// The second byte again. Where the next record begins is known sooner if it is loaded by itself.
    std::size_t id_size = 0;
};

} // namespace froom::otf2
