#pragma once

#include "io/file.hpp"
#include "otf2/buffer.hpp"
#include "otf2/cursor.hpp"

#include <functional>

namespace froom::otf2 {

/// Reads a file one chunk at a time.
class ChunkFile {
public:
    /// `size` is the file's, which the caller knows already.
    ChunkFile(io::File file, std::uint64_t size, std::uint64_t chunk_size)
        : file_(std::move(file)), size_(size), chunk_size_(chunk_size) {}

    /// Makes the last chunk the next one. Returns whether that skips any.
    bool skip_to_last();
    /// Makes the chunk with the event at this position the next one, if it is a later one and opens with a time.
    /// Returns the position of its first event.
    std::optional<std::uint64_t> skip_to(std::uint64_t position);
    /// Reads the next chunk, and returns a cursor behind its header, which lives until the next call. To be called
    /// at the start, and at padding. Throws Malformed.
    Cursor next();

    /// The numbers of the current chunk's first and last event, by its header.
    [[nodiscard]] std::uint64_t first_event() const { return first_event_; }
    [[nodiscard]] std::uint64_t last_event() const { return last_event_; }
    /// Where the next chunk begins.
    [[nodiscard]] std::uint64_t offset() const { return chunks_read_ * chunk_size_; }
    /// The size of the current chunk.
    [[nodiscard]] std::size_t loaded() const { return loaded_; }
    [[nodiscard]] const std::string& path() const { return file_.path(); }

    /// "PATH ends inside chunk 3 (byte 2500001); ...", for a flaw in the record that begins at `at`.
    [[nodiscard]] std::string describe(const Malformed& flaw, const std::uint8_t* at) const;

private:
    /// Takes a chunk's header off the cursor, and returns the numbers of its first and last event.
    static std::pair<std::uint64_t, std::uint64_t> take_header(Cursor& cursor);

    io::File file_;
    std::uint64_t size_;
    std::uint64_t chunk_size_;
    std::uint64_t chunks_read_ = 0;
    std::size_t loaded_ = 0;
    std::uint64_t first_event_ = 0;
    std::uint64_t last_event_ = 0;
    Buffer buffer_;
};

/// Calls `visit(id, payload)` for each record of a definition or marker file, and checks that the file is whole.
/// `visit` may throw Malformed. Throws Damage, with `remedy`.
void walk_records(ChunkFile& file, const std::string& remedy, const std::function<void(std::uint8_t, Cursor&)>& visit);

} // namespace froom::otf2
