#pragma once

#include "io/scratch.hpp"
#include "model/stream.hpp"

#include <string>
#include <string_view>

namespace froom::sources::logs {

/// The events of one location, written once and in order. They lie in a scratch file that all spools of the rank
/// share, so a finished spool holds no descriptor and next to no memory.
class Spool final : public EventSource {
public:
    /// `fields` are as in Event's constructor; `note` is packed as by Notes.
    void put(EventType type, Ticks time, std::initializer_list<std::uint64_t> fields, std::string_view note);
    /// The same, with the fields as the first values of the note.
    void put_other(EventType type, Ticks time, std::string_view note);
    /// Frees its buffer. Must come between the last `put` and the first reading.
    void finish();

    void read(EventSink& sink, Pass& pass) const override;
    [[nodiscard]] Extent extent(Pass&) const override { return extent_; }
    [[nodiscard]] std::optional<Ticks> first_time(Pass&) const override;

    [[nodiscard]] std::uint64_t events() const { return extent_.events; }
    [[nodiscard]] std::uint64_t bytes() const;
    [[nodiscard]] bool has_other_events() const { return has_other_events_; }

private:
    /// Whole events.
    struct Segment {
        std::uint64_t offset;
        std::size_t size;
    };

    void flush();

    std::shared_ptr<io::Scratch> scratch_ = io::Scratch::shared();
    std::vector<Segment> segments_;
    std::string unwritten_;
    Extent extent_;
    bool has_other_events_ = false;
};

} // namespace froom::sources::logs
