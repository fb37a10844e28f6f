#pragma once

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

/// Names the attributes and metric values of one event. A note made later is greater, so notes also give the order of
/// the file to events of equal time.
enum class Note : std::uint64_t { none };

/// Holds the notes of one log, packed more tightly than the text that they came from.
class Notes {
public:
    /// Of one note, whose event must fit into a chunk of the output.
    static constexpr std::size_t most_entries = 1024;

    Notes() { seal(); }

    /// Adds to the open note: a metric value if `attribute` is UNDEFINED. False if the note is full.
    bool add(Ref<Attribute> attribute, Value value);
    /// Ends the open note.
    Note seal();
    /// How many notes have been sealed.
    [[nodiscard]] std::uint64_t count() const { return count_; }

    [[nodiscard]] std::string_view packed(Note note) const;
    /// Sets the attributes and values of an event from a packed note, and moves past it.
    static void unpack(const char*& from, Event& event);

private:
    static constexpr std::size_t chunk_size = std::size_t{1} << 20U;
    static constexpr std::size_t largest_entry = 16;

    std::vector<std::string> chunks_;
    std::string open_ = std::string(most_entries * largest_entry, '\0');
    std::size_t open_size_ = 0;
    std::size_t open_entries_ = 0;
    std::uint64_t count_ = 0;
};

} // namespace froom::sources::logs
