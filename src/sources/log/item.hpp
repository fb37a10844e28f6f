#pragma once

#include "io/external_sort.hpp"
#include "sources/log/notes.hpp"

#include <tuple>

namespace froom::sources::logs {

/// Slices of one family nest with each other and with nothing else. Those of no family nest wherever their times allow.
enum class Family : std::uint32_t { none };

/// A slice or a single event, on its way to being sorted.
struct Item {
    enum class Kind : std::uint8_t { slice, instant, sample, other, receive, send };

    Nanoseconds time = 0;
    /// Equal to `time`, except in a slice.
    Nanoseconds end = 0;
    Note note{};
    /// A slice's Note for its end, if that was a record of its own; an instant's string; a message's length.
    std::uint64_t detail = 0;
    TrackId track{};
    /// The region, parameter, metric or peer, or the type of another event, whose fields are the values of its note.
    std::uint32_t subject = 0;
    /// A message has its tag here.
    Family family{};
    Kind kind{};
    /// A slice that a device runs: a kernel, copy or fill. One is never the callee of another.
    bool is_kernel = false;
    /// For a slice that is one collective, send or receive, the type of that event. `detail` is then its Note.
    std::optional<EventType> transfer;

    [[nodiscard]] bool lasts() const { return end != time; }
    [[nodiscard]] bool is_message() const { return kind >= Kind::receive; }
    [[nodiscard]] Note end_note() const { return transfer ? Note::none : Note{detail}; }

    [[nodiscard]] std::uint32_t bucket() const { return static_cast<std::uint32_t>(track); }

    /// By track and time. Of one moment, what does not last comes first, and then the slices from the outside in.
    friend bool operator<(const Item& a, const Item& b) {
        if (a.track != b.track) {
            return a.track < b.track;
        }
        if (a.time != b.time) {
            return a.time < b.time;
        }
        if (a.end != b.end) {
            return !a.lasts() || (b.lasts() && a.end > b.end);
        }
        return std::tuple(a.is_kernel && a.lasts(), a.note, a.kind) <
               std::tuple(b.is_kernel && b.lasts(), b.note, b.kind);
    }
};

using Items = io::ExternalSort<Item>;

} // namespace froom::sources::logs
