#pragma once

#include "model/serial.hpp"

#include <memory>

namespace froom::sinks::data {

/// Compresses with ISA-L, which is two to five times as fast as libdeflate on our data, and can leave a stream open.
class Deflater {
public:
    Deflater();
    Deflater(const Deflater&) = delete;
    Deflater& operator=(const Deflater&) = delete;
    ~Deflater();

    /// A whole zlib stream, as HDF5's deflate filter stores it.
    Bytes zlib_stream(std::string_view bytes);
    /// For a GzipJoiner.
    Bytes gzip_piece(std::string_view text);

private:
    struct State;
    Bytes deflated(std::string_view bytes, bool is_zlib_stream);

    std::unique_ptr<State> state_;
};

/// Makes one gzip member from pieces that any rank has compressed. Some readers stop after a file's first member,
/// so the pieces cannot be members of their own.
class GzipJoiner {
public:
    /// Deflate, with no name and no time, from Unix.
    static constexpr std::string_view header{"\x1f\x8b\x08\0\0\0\0\0\0\x03", 10};

    /// The part of a piece that goes into the file.
    std::string_view add(std::string_view piece);
    [[nodiscard]] Bytes trailer() const;

private:
    std::uint64_t crc_ = 0;
    std::uint64_t size_ = 0;
};

} // namespace froom::sinks::data
