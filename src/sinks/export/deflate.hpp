#pragma once

#include "io/file.hpp"
#include "model/serial.hpp"

namespace froom::sinks::data {

/// A whole zlib stream, as HDF5's deflate filter stores it.
Bytes zlib_stream(std::string_view bytes);

/// Writes one gzip member from pieces that any rank has compressed. Some readers stop after a file's first member,
/// so the pieces cannot be members of their own.
class GzipJoiner {
public:
    /// Compresses a piece on its own.
    static Bytes piece(std::string_view text);

    /// Writes the header. `file` must outlive this.
    explicit GzipJoiner(io::File& file);
    void add(std::string_view piece);
    void finish();

private:
    /// Follows the compressed bytes of a piece.
    struct Tally {
        std::uint64_t crc = 0;
        std::uint64_t size = 0;
    };

    io::File& file_;
    Tally tally_;
};

} // namespace froom::sinks::data
