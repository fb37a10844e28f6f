#pragma once

#include "io/scratch.hpp"
#include "model/event.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace froom::sources::logs {

/// Writes a number in as many bytes as it needs, ten at most, and returns the place after it.
inline char* put_varint(char* to, std::uint64_t number) {
    for (; number >= 0x80; number >>= 7U) {
        *to++ = static_cast<char>(number | 0x80U);
    }
    *to++ = static_cast<char>(number);
    return to;
}

inline std::uint64_t take_varint(const char*& from) {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        const auto byte = static_cast<unsigned char>(*from++);
        number |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) {
            return number;
        }
    }
}

/// What becomes one location, or several if its slices overlap.
enum class TrackId : std::uint32_t {};

/// Names the attributes and metric values of one event. Of one track, a note made later is greater, so notes also give
/// the order of the file to events of equal time. `none` and `last` are empty.
enum class Note : std::uint64_t { none, last = std::uint64_t{1} << 63U };

/// Holds the notes of one log, packed more tightly than the text that they came from, in a fixed amount of
/// memory for each track. The notes of a track lie together, since they are read track by track.
class Notes {
public:
    /// Of one note, whose event must fit into a chunk of the output.
    static constexpr std::size_t most_entries = 1024;

    /// Adds to the open note: a metric value if `attribute` is UNDEFINED. False if the note is full.
    bool add(Ref<Attribute> attribute, Value value);
    /// Ends the open note.
    Note seal(TrackId track);
    /// Ends the open note without storing it. It is packed, and lives until the next `add`.
    std::string_view take();
    /// The number of the open note, from 1.
    [[nodiscard]] std::uint64_t count() const { return count_; }

    /// Must come between the last `seal` and the first `packed`.
    void finish();
    /// The view lives until the next call.
    [[nodiscard]] std::string_view packed(Note note);
    /// Sets the attributes and values of an event from a packed note, and moves past it.
    static void unpack(const char*& from, Event& event);

private:
    static constexpr std::size_t largest_entry = 16;
    /// A Note is its place in the store, followed by its size in so many bits.
    static constexpr unsigned size_bits = 15;

    /// The part of the store that a track is filling.
    struct Block {
        std::uint64_t offset = 0;
        std::size_t room = 0;
        std::string bytes;
    };

    void store(Block& block);

    io::Scratch store_{std::size_t{8} << 20U};
    std::uint64_t reserved_ = 0;
    std::vector<Block> blocks_;
    std::string open_ = std::string((most_entries + 1) * largest_entry, '\0');
    std::size_t open_size_ = 0;
    std::size_t open_entries_ = 0;
    std::uint64_t count_ = 1;
};

} // namespace froom::sources::logs
