#include "sinks/export/deflate.hpp"

#include "model/error.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <memory>

namespace froom::sinks::data {
namespace {

/// `window_bits` and `flush` are zlib's.
Bytes deflated(std::string_view bytes, int window_bits, int flush) {
    constexpr int memory_level = 8;
    constexpr std::size_t step = std::size_t{1} << 18U;
    z_stream stream{};
    const int status = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, window_bits, memory_level, Z_DEFAULT_STRATEGY);
    if (status != Z_OK) {
        fail("cannot compress: {}.", zError(status));
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
    Bytes packed;
    do {
        const std::string_view part = bytes.substr(0, step);
        bytes.remove_prefix(part.size());
        stream.next_in = reinterpret_cast<const Bytef*>(part.data());
        stream.avail_in = static_cast<uInt>(part.size());
        do {
            packed.resize(stream.total_out + step);
            stream.next_out = reinterpret_cast<Bytef*>(&packed[stream.total_out]);
            stream.avail_out = step;
            deflate(&stream, bytes.empty() ? flush : Z_NO_FLUSH); // cannot fail on a stream that was set up
        } while (stream.avail_out == 0);
    } while (!bytes.empty());
    packed.resize(stream.total_out);
    return packed;
}

} // namespace

Bytes zlib_stream(std::string_view bytes) {
    return deflated(bytes, MAX_WBITS, Z_FINISH);
}

Bytes GzipJoiner::piece(std::string_view text) {
    // A sync flush ends the blocks on a whole byte and marks none as the last, so pieces can follow each other.
    const Tally tally{crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size()), text.size()};
    return deflated(text, -MAX_WBITS, Z_SYNC_FLUSH) + to_bytes(tally);
}

GzipJoiner::GzipJoiner(io::File& file) : file_(file) {
    // Deflate, with no name and no time, from Unix.
    file_.write(std::string_view("\x1f\x8b\x08\0\0\0\0\0\0\x03", 10));
}

void GzipJoiner::add(std::string_view piece) {
    const std::size_t packed_size = piece.size() - sizeof(Tally);
    const auto more = from_bytes<Tally>(piece.substr(packed_size));
    file_.write(piece.substr(0, packed_size));
    tally_ = {crc32_combine(tally_.crc, more.crc, static_cast<z_off_t>(more.size)), tally_.size + more.size};
}

void GzipJoiner::finish() {
    Bytes end = deflated("", -MAX_WBITS, Z_FINISH);
    for (const std::uint64_t number : {tally_.crc, tally_.size}) {
        for (unsigned shift = 0; shift < 32; shift += 8) {
            end += static_cast<char>(number >> shift);
        }
    }
    file_.write(end);
}

} // namespace froom::sinks::data
