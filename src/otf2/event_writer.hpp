#pragma once

#include "io/file.hpp"
#include "model/stream.hpp"
#include "otf2/buffer.hpp"
#include "otf2/region_record.hpp"

namespace froom::otf2 {

/// Writes the event file of one location. The bytes depend only on the events and the chunk size.
class EventWriter final : public EventSink {
public:
    EventWriter(std::string path, std::uint64_t chunk_size, io::Folder* via = nullptr)
        : EventWriter(io::File::create(std::move(path), via), chunk_size) {}
    EventWriter(io::File file, std::uint64_t chunk_size);

    void put(Event& event) override;
    void put_run(std::span<RegionEvent> run) override;
    /// Completes and closes the file, which is not whole before.
    Extent finish();
    [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

    /// Where a caller may write Enter and Leave events by itself, and how many are sure to fit.
    struct Room {
        std::uint8_t* at;
        std::size_t events;
    };
    [[nodiscard]] Room room() const { return {out_, static_cast<std::size_t>(room_end_ - out_) / region_event_bound}; }
    /// Takes what was written there. `time` is that of the latest event of all.
    void commit(std::uint8_t* end, std::size_t events, Ticks time) {
        out_ = end;
        events_ += events;
        time_ = time;
    }

private:
    void put_slowly(const Event& event);
    /// Writes the chunk with `size` bytes, and starts the next.
    void flush(std::size_t size);

    io::File file_;
    std::uint64_t chunk_size_;
    Buffer buffer_;
    std::uint8_t* out_;
    std::uint8_t* room_end_; // there is no room before the first event, which needs a timestamp whatever its time
    Ticks time_ = 0;
    std::uint64_t bytes_ = 0;
    std::uint64_t events_ = 0;
    std::uint64_t events_before_chunk_ = 0;
    Span other_times_; // the first event's, and those of BufferFlush
};

} // namespace froom::otf2
