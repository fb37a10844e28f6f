#pragma once

// The chunk format of OTF2's event, definition and marker files. docs/architecture.md describes it.

#include "model/ref.hpp"

#include <array>
#include <bit>
#include <cstring>

namespace froom::otf2 {

static_assert(std::endian::native == std::endian::little, "the codec writes the host's bytes as little-endian");

/// Record ids that are not events or global definitions.
namespace record {
inline constexpr std::uint8_t padding = 0x00;
inline constexpr std::uint8_t end_of_buffer = 0x01;
inline constexpr std::uint8_t end_of_file = 0x02;
inline constexpr std::uint8_t chunk_header = 0x03;
inline constexpr std::uint8_t timestamp = 0x05;     // in event files
inline constexpr std::uint8_t attributes = 0x06;    // in event files
inline constexpr std::uint8_t mapping_table = 0x05; // in local definition files
inline constexpr std::uint8_t clock_offset = 0x06;  // in local definition files
} // namespace record

inline constexpr std::uint8_t little_endian = 0x42;
inline constexpr std::uint8_t big_endian = 0x23;
/// As a length byte: a u64 follows. As the size byte of a compressed number: all ones.
inline constexpr std::uint8_t escape = 0xFF;

inline constexpr std::size_t header_size = 18;
inline constexpr std::size_t timestamp_size = 9;
inline constexpr std::size_t trailer_size = 2;
inline constexpr std::uint64_t default_event_chunk = std::uint64_t{1} << 20U;
/// Buffers have this much room past their end, so that a number is always moved as eight bytes.
inline constexpr std::size_t overhang = 32;

inline std::uint64_t load(const std::uint8_t* at) {
    std::uint64_t value = 0;
    std::memcpy(&value, at, sizeof value);
    return value;
}

inline void store(std::uint8_t* at, std::uint64_t value) {
    std::memcpy(at, &value, sizeof value);
}

/// The lowest `size` bytes, from 0 to 8.
inline std::uint64_t low_bytes(std::uint64_t value, unsigned size) {
    static constexpr std::array<std::uint64_t, 9> masks{
        0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF, undefined64};
    return value & masks[size];
}

/// The size of a number in compressed form.
inline unsigned compressed_size(std::uint64_t value, std::uint64_t all_ones = undefined64) {
    return value == all_ones ? 1 : 1 + (static_cast<unsigned>(std::bit_width(value)) + 7) / 8;
}

// Each of these writes at `out`, perhaps up to eight bytes more than it keeps, and returns the end of what it keeps.

inline std::uint8_t* put_fixed(std::uint8_t* out, std::uint64_t value, unsigned size) {
    store(out, value);
    return out + size;
}

inline std::uint8_t* put_compressed(std::uint8_t* out, std::uint64_t value, std::uint64_t all_ones = undefined64) {
    value &= all_ones;
    const unsigned size = compressed_size(value, all_ones);
    *out = value == all_ones ? escape : static_cast<std::uint8_t>(size - 1);
    store(out + 1, value);
    return out + size;
}

/// Writes a timestamp if the time has moved.
inline std::uint8_t* put_time(std::uint8_t* out, std::uint64_t time, std::uint64_t previous) {
    if (time == previous) [[unlikely]] {
        return out;
    }
    *out = record::timestamp;
    return put_fixed(out + 1, time, 8);
}

/// `first` and `last` are the numbers of the chunk's events, counted from 1.
inline std::uint8_t* put_header(std::uint8_t* out, std::uint64_t first, std::uint64_t last) {
    out[0] = record::chunk_header;
    out[1] = little_endian;
    return put_fixed(put_fixed(out + 2, first, 8), last, 8);
}

inline std::uint8_t* put_trailer(std::uint8_t* out) {
    out[0] = record::end_of_file;
    out[1] = record::end_of_buffer;
    return out + trailer_size;
}

/// Fills in the length byte at `length`, for the payload between it and `end`, which a long length moves.
inline std::uint8_t* close_record(std::uint8_t* length, std::uint8_t* end) {
    const auto size = static_cast<std::size_t>(end - length - 1);
    if (size < escape) {
        *length = static_cast<std::uint8_t>(size);
        return end;
    }
    std::memmove(length + 9, length + 1, size);
    *length = escape;
    store(length + 1, size);
    return end + 8;
}

} // namespace froom::otf2
