#include "sinks/export/deflate.hpp"

#include "model/error.hpp"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <array>

namespace froom::sinks::data {
namespace {

/// Follows the compressed bytes of a piece.
struct PieceTally {
    std::uint64_t crc = 0;
    std::uint64_t size = 0;
};

} // namespace

struct Deflater::State {
    isal_zstream stream;
    std::array<std::uint8_t, ISAL_DEF_LVL1_DEFAULT> tables;
    std::array<std::uint8_t, std::size_t{1} << 18U> out;
};

Deflater::Deflater() : state_(std::make_unique<State>()) {}
Deflater::~Deflater() = default;

Bytes Deflater::deflated(std::string_view bytes, bool is_zlib_stream) {
    isal_zstream& stream = state_->stream;
    isal_deflate_init(&stream);
    stream.level = 1;
    stream.level_buf = state_->tables.data();
    stream.level_buf_size = static_cast<std::uint32_t>(state_->tables.size());
    stream.gzip_flag = is_zlib_stream ? IGZIP_ZLIB : IGZIP_DEFLATE;
    // A sync flush ends the blocks on a whole byte and marks none as the last, so pieces can follow each other.
    stream.flush = SYNC_FLUSH;
    Bytes packed;
    // ISA-L 2.30's main loop hashes the address of `stream` when it meets a stream's first byte, so that its output
    // would differ from run to run. A first step that is too short for that loop keeps it away from there.
    std::size_t step = 16;
    do {
        const std::string_view part = bytes.substr(0, std::exchange(step, std::size_t{1} << 30U));
        bytes.remove_prefix(part.size());
        stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(part.data()));
        stream.avail_in = static_cast<std::uint32_t>(part.size());
        stream.end_of_stream = is_zlib_stream && bytes.empty() ? 1 : 0;
        do {
            stream.next_out = state_->out.data();
            stream.avail_out = static_cast<std::uint32_t>(state_->out.size());
            if (const int status = isal_deflate(&stream); status != COMP_OK) {
                fail("cannot compress: ISA-L gives the status {}.", status);
            }
            packed.append(reinterpret_cast<const char*>(state_->out.data()), state_->out.size() - stream.avail_out);
        } while (stream.avail_out == 0 || stream.avail_in != 0);
    } while (!bytes.empty());
    return packed;
}

Bytes Deflater::zlib_stream(std::string_view bytes) {
    return deflated(bytes, true);
}

Bytes Deflater::gzip_piece(std::string_view text) {
    const PieceTally tally{crc32_gzip_refl(0, reinterpret_cast<const std::uint8_t*>(text.data()), text.size()),
                           text.size()};
    return deflated(text, false) + to_bytes(tally);
}

std::string_view GzipJoiner::add(std::string_view piece) {
    const std::size_t packed_size = piece.size() - sizeof(PieceTally);
    const auto more = from_bytes<PieceTally>(piece.substr(packed_size));
    crc_ = crc32_combine(crc_, more.crc, static_cast<z_off_t>(more.size));
    size_ += more.size;
    return piece.substr(0, packed_size);
}

Bytes GzipJoiner::trailer() const {
    const Bytes last_block("\x03\0", 2); // it is empty
    // Gzip's numbers are little-endian, as the host is.
    return last_block + to_bytes(static_cast<std::uint32_t>(crc_)) + to_bytes(static_cast<std::uint32_t>(size_));
}

} // namespace froom::sinks::data
