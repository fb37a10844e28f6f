#pragma once

#include "io/aligned.hpp"
#include "io/file.hpp"
#include "model/error.hpp"
#include "sources/decompressor.hpp"

#include <memory>
#include <string>
#include <string_view>

namespace froom::sources {

/// A file ends early, and is sound up to there.
class CutShort : public Damage {
public:
    using Damage::Damage;
};

/// What follows the cause of a Damage.
inline constexpr const char* salvage_remedy = "--salvage keeps what comes before that place.";

/// The bytes of a file, which may be compressed with gzip, zstd or Spark's LZ4. Compressed data that is cut or corrupt
/// gives CutShort or Damage, after all the bytes before it.
class TextInput {
public:
    explicit TextInput(std::string path);

    /// The next piece; empty at the end. It lives until the next call.
    std::string_view next_block();

    [[nodiscard]] const std::string& path() const { return file_.path(); }
    /// How much of the file on disk has been read, for `Pass::advance`.
    [[nodiscard]] std::uint64_t file_position() const { return position_; }

private:
    static constexpr std::size_t block_size = std::size_t{1} << 18U;

    bool refill();
    std::string_view decode();

    io::File file_;
    io::AlignedVector<char> block_ = io::AlignedVector<char>(block_size);
    std::string_view unread_;
    std::uint64_t position_ = 0;
    std::unique_ptr<Decompressor> decompressor_;
};

/// The first 64 KiB of a file's uncompressed content, or as much of it as precedes damage.
std::string read_head(const std::string& path);

/// `text` without the byte order mark of UTF-8.
std::string_view without_byte_order_mark(std::string_view text);

} // namespace froom::sources
