#pragma once

#include "io/scratch.hpp"
#include "parallel/world.hpp"
#include "sinks/export/deflate.hpp"

#include <fmt/format.h>

namespace froom::sinks::data {

/// A file of numbered parts, each written by one rank, by ascending number. They wait in a scratch file until the root
/// joins them, except for those that no other rank's can precede.
class JoinedFile {
public:
    JoinedFile(parallel::World& world, const std::string& path, bool gzip);

    /// What is written to `buffer` from now on belongs to this part.
    void begin(std::uint64_t part) {
        flush();
        is_in_turn_ = is_in_turn_ && (world_.size() == 1 || part <= part_ + 1);
        part_ = part;
    }
    /// Call it between records.
    void flush_if_full() {
        if (buffer.size() >= piece_size) {
            flush();
        }
    }
    /// Returns where up to `most` bytes may be written. `written` takes their end.
    char* room(std::size_t most) {
        if (buffer.size() + most > buffer.capacity()) [[unlikely]] {
            buffer.reserve(buffer.size() + most);
        }
        return buffer.end();
    }
    void written(const char* end) { buffer.resize(static_cast<std::size_t>(end - buffer.data())); }

    /// Collective, once.
    void finish();

    fmt::memory_buffer buffer;

private:
    static constexpr std::size_t piece_size = std::size_t{1} << 19U;

    struct Piece {
        std::uint64_t part = 0;
        std::uint64_t size = 0;
        std::uint64_t round = 0;
    };

    void flush();
    void write(std::string_view piece);
    /// Collective: gives each piece the round in which it travels, and returns how many rounds there are.
    std::uint64_t schedule();

    parallel::World& world_;
    std::optional<Deflater> deflater_;
    GzipJoiner gzip_;
    std::optional<io::File> file_;
    std::uint64_t part_ = 0;
    bool is_in_turn_ = world_.is_root();
    std::vector<Piece> pieces_;
    io::Scratch scratch_{io::Scratch::unbuffered};
};

} // namespace froom::sinks::data
