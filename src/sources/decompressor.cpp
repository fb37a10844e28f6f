#include "sources/decompressor.hpp"

#include "model/error.hpp"

#include <lz4.h>
#include <xxhash.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <cstring>

namespace froom::sources {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t decoded_block = std::size_t{1} << 18U;

class GzipDecompressor final : public Decompressor {
public:
    GzipDecompressor() {
        constexpr int gzip_header = 16;
        if (inflateInit2(&stream_, MAX_WBITS + gzip_header) != Z_OK) {
            throw std::bad_alloc();
        }
    }
    ~GzipDecompressor() override { inflateEnd(&stream_); }

    std::string_view decode(std::string_view& input) override {
        stream_.next_out = reinterpret_cast<Bytef*>(output_.data());
        stream_.avail_out = static_cast<uInt>(output_.size());
        do {
            if (complete_ && !start_next_member(input)) {
                break;
            }
            stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
            stream_.avail_in = static_cast<uInt>(input.size());
            const int status = inflate(&stream_, Z_NO_FLUSH);
            input.remove_prefix(input.size() - stream_.avail_in);
            complete_ = status == Z_STREAM_END;
            if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
                fault_ = fmt::format("gzip: {}", stream_.msg != nullptr ? stream_.msg : zError(status));
            }
        } while (fault_.empty() && !input.empty() && stream_.avail_out != 0);
        return {output_.data(), output_.size() - stream_.avail_out};
    }

private:
    /// gzip allows zeros after a member.
    bool start_next_member(std::string_view& input) {
        input.remove_prefix(std::min(input.find_first_not_of('\0'), input.size()));
        return !input.empty() && inflateReset(&stream_) == Z_OK;
    }

    z_stream stream_{};
    std::string output_ = std::string(decoded_block, '\0');
};

class ZstdDecompressor final : public Decompressor {
public:
    ZstdDecompressor() {
        if (!stream_) {
            throw std::bad_alloc();
        }
    }

    std::string_view decode(std::string_view& input) override {
        ZSTD_inBuffer in{input.data(), input.size(), 0};
        ZSTD_outBuffer out{output_.data(), output_.size(), 0};
        for (bool more = !complete_ || !input.empty(); more;) {
            const std::size_t status = ZSTD_decompressStream(stream_.get(), &out, &in);
            complete_ = status == 0;
            if (ZSTD_isError(status) != 0) {
                fault_ = fmt::format("zstd: {}", ZSTD_getErrorName(status));
            }
            more = fault_.empty() && in.pos < in.size && out.pos < out.size;
        }
        input.remove_prefix(in.pos);
        return {output_.data(), out.pos};
    }

private:
    std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream_{ZSTD_createDStream(), ZSTD_freeDStream};
    std::string output_ = std::string(decoded_block, '\0');
};

/// The blocks of lz4-java, which Spark writes. Each has a header of 21 bytes: the magic, a byte whose upper half is
/// the method, and the packed size, the plain size and a checksum as little-endian words.
class Lz4BlockDecompressor final : public Decompressor {
public:
    static constexpr std::string_view magic = "LZ4Block";

    std::string_view decode(std::string_view& input) override {
        output_.clear();
        while (output_.empty() && fault_.empty() && gather(input, header_size) && header_is_sound() &&
               gather(input, header_size + packed_size())) {
            unpack();
            block_.clear();
        }
        complete_ = block_.empty();
        return output_;
    }

private:
    static constexpr std::size_t header_size = 21;
    static constexpr std::size_t largest_block = std::size_t{1} << 25U;

    [[nodiscard]] std::size_t word(std::size_t at) const {
        std::uint32_t value = 0;
        std::memcpy(&value, &block_[at], sizeof(value));
        return value;
    }
    [[nodiscard]] std::size_t packed_size() const { return word(9); }
    [[nodiscard]] std::size_t plain_size() const { return word(13); }
    [[nodiscard]] bool stored() const { return (block_[8] & 0xF0) == 0x10; }

    bool gather(std::string_view& input, std::size_t size) {
        const std::string_view more = input.substr(0, size - std::min(size, block_.size()));
        block_ += more;
        input.remove_prefix(more.size());
        return block_.size() >= size;
    }

    bool header_is_sound() {
        if (!block_.starts_with(magic) || std::max(packed_size(), plain_size()) > largest_block) {
            fault_ = "LZ4: a block has no valid header";
        }
        return fault_.empty();
    }

    void unpack() {
        if (stored()) {
            output_.assign(block_, header_size);
        } else {
            output_.resize(plain_size());
            const int size = LZ4_decompress_safe(block_.data() + header_size, output_.data(),
                                                 static_cast<int>(packed_size()), static_cast<int>(plain_size()));
            output_.resize(static_cast<std::size_t>(std::max(size, 0)));
        }
        if (output_.size() != plain_size() || (!output_.empty() && checksum() != word(17))) {
            fault_ = "LZ4: a block does not match its header";
            output_.clear();
        }
    }

    [[nodiscard]] std::size_t checksum() const {
        constexpr std::uint32_t seed = 0x9747B28C;
        return XXH32(output_.data(), output_.size(), seed) & 0x0FFFFFFFU;
    }

    std::string block_;
    std::string output_;
};

} // namespace

std::unique_ptr<Decompressor> decompressor_for(std::string_view head, const std::string& path) {
    if (head.starts_with("\x1F\x8B")) {
        return std::make_unique<GzipDecompressor>();
    }
    // pzstd begins with a skippable frame.
    if (head.starts_with("\x28\xB5\x2F\xFD") || head.starts_with("\x50\x2A\x4D\x18")) {
        return std::make_unique<ZstdDecompressor>();
    }
    if (head.starts_with(Lz4BlockDecompressor::magic)) {
        return std::make_unique<Lz4BlockDecompressor>();
    }
    constexpr std::array<std::pair<std::string_view, const char*>, 7> others{{{"\xFD\x37zXZ", "xz"},
                                                                              {"BZh91AY&SY", "bzip2"},
                                                                              {"PK\x03\x04", "zip"},
                                                                              {"\x04\x22\x4D\x18", "lz4"},
                                                                              {"\x82SNAPPY", "Snappy"},
                                                                              {"ZV\x00"sv, "LZF"},
                                                                              {"ZV\x01", "LZF"}}};
    for (const auto& [magic, name] : others) {
        if (head.starts_with(magic)) {
            fail("{} is packed with {}.\n  Unpack it first; gzip and zstd are read directly.", path, name);
        }
    }
    return nullptr;
}

} // namespace froom::sources
