#include "otf2/chunk_file.hpp"

#include "model/error.hpp"

#include <algorithm>

namespace froom::otf2 {

bool ChunkFile::skip_to_last() {
    // A few stray bytes may follow a full last chunk.
    const std::uint64_t last = size_ > header_size ? (size_ - header_size - 1) / chunk_size_ : 0;
    const bool skips = last > chunks_read_;
    chunks_read_ = std::max(chunks_read_, last);
    loaded_ = skips ? chunk_size_ : loaded_;
    return skips;
}

std::optional<std::uint64_t> ChunkFile::skip_to(std::uint64_t position) {
    std::array<std::uint8_t, header_size + 1> head{};
    for (std::uint64_t chunk = chunks_read_; position != 0 && position >= last_event_; ++chunk) {
        if (file_.read_at(chunk * chunk_size_, head.data(), head.size()) != head.size()) {
            break;
        }
        Cursor cursor{head.data(), head.data() + head.size()};
        const auto [first, last] = take_header(cursor);
        if (position < last || (chunk + 1) * chunk_size_ + header_size >= size_) {
            if (cursor.byte() != record::timestamp || first - 1 > position) {
                break;
            }
            chunks_read_ = chunk;
            return first - 1;
        }
    }
    return std::nullopt;
}

Cursor ChunkFile::next() {
    if (chunks_read_ != 0 && loaded_ < chunk_size_) {
        throw Malformed("there is padding in a chunk that is not full", true);
    }
    const std::uint64_t offset = chunks_read_++ * chunk_size_;
    const std::size_t wanted = std::min(chunk_size_, size_ - std::min(size_, offset));
    buffer_.reserve(wanted);
    loaded_ = file_.read_at(offset, buffer_.data(), wanted);

    Cursor cursor{buffer_.data(), buffer_.data() + loaded_};
    std::tie(first_event_, last_event_) = take_header(cursor);
    return cursor;
}

std::pair<std::uint64_t, std::uint64_t> ChunkFile::take_header(Cursor& cursor) {
    const std::uint8_t mark = cursor.byte();
    const std::uint8_t order = cursor.byte();
    if (mark != record::chunk_header || (order != little_endian && order != big_endian)) {
        Cursor::reject("a chunk has no header");
    }
    cursor.swapped = order == big_endian;
    const std::uint64_t first = cursor.fixed(8);
    return {first, cursor.fixed(8)};
}

std::string ChunkFile::describe(const Malformed& flaw, const std::uint8_t* at) const {
    const std::uint64_t start = (chunks_read_ - 1) * chunk_size_;
    if (flaw.ran_out && loaded_ < chunk_size_) {
        const std::string place = start + loaded_ == 0 ? "is empty"
                                  : loaded_ == 0
                                      ? fmt::format("ends after chunk {} (byte {})", chunks_read_ - 1, start)
                                      : fmt::format("ends inside chunk {} (byte {})", chunks_read_, start + loaded_);
        return fmt::format("{} {}; the run may have been killed.", path(), place);
    }
    const auto within = static_cast<std::uint64_t>(at == nullptr ? 0 : at - buffer_.data());
    return fmt::format("{} is corrupt in chunk {} (byte {}): {}.", path(), chunks_read_, start + within, flaw.what());
}

void walk_records(ChunkFile& file, const std::string& remedy, const std::function<void(std::uint8_t, Cursor&)>& visit) {
    const std::uint8_t* start = nullptr;
    try {
        for (Cursor chunk = file.next();;) {
            start = chunk.at;
            const std::uint8_t id = chunk.byte();
            if (id == record::end_of_file) {
                // These files hold no count, so this is all that tells their end from an id that was hit.
                if (chunk.left() > trailer_size && chunk.byte() != record::end_of_buffer) {
                    Cursor::reject("an end mark stands among the records");
                }
                return;
            }
            if (id == record::padding) {
                if (std::any_of(chunk.at, chunk.end, [](std::uint8_t byte) { return byte != record::padding; })) {
                    Cursor::reject("padding stands among the records");
                }
                start = nullptr;
                chunk = file.next();
            } else if (id < record::mapping_table) {
                Cursor::reject("a record has an impossible id");
            } else {
                Cursor payload = chunk.record();
                visit(id, payload);
            }
        }
    } catch (const Malformed& flaw) {
        throw Damage(file.describe(flaw, start), remedy);
    }
}

} // namespace froom::otf2
