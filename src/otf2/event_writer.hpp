#pragma once

#include "io/file.hpp"
#include "model/stream.hpp"
#include "otf2/buffer.hpp"
#include "otf2/format.hpp"

namespace froom::otf2 {

/// Writes the event file of one location. The bytes depend only on the events and the chunk size.
class EventWriter final : public EventSink {
public:
    EventWriter(std::string path, std::uint64_t chunk_size);

    void put(Event& event) override;
    /// Completes and closes the file, which is not whole before.
    Extent finish();

private:
    friend class FusedCopy;

    void put_slowly(const Event& event);
    /// Writes the chunk with `size` bytes, and starts the next.
    void flush(std::size_t size);

    io::File file_;
    std::uint64_t chunk_size_;
    Buffer buffer_;
    std::uint8_t* out_;
    /// Up to here, a timestamp with an Enter or Leave is sure to fit. Null before the first event.
    std::uint8_t* room_until_ = nullptr;
    Ticks time_ = 0;
    std::uint64_t events_ = 0;
    std::uint64_t events_before_chunk_ = 0;
    Span other_times_; // the first event's, and those of BufferFlush
};

/// Writes the time if it has moved.
inline std::uint8_t* put_time(std::uint8_t* out, Ticks time, Ticks previous) {
    if (time == previous) [[unlikely]] {
        return out;
    }
    *out = record::timestamp;
    return put_fixed(out + 1, time, 8);
}

/// Writes an Enter or Leave with its time. `region` holds the compressed id, one byte up.
inline std::uint8_t* put_region_event(std::uint8_t* out, Ticks time, Ticks previous, std::uint64_t type,
                                      std::uint64_t region, unsigned region_size) {
    return put_fixed(put_time(out, time, previous), type | region, 1 + region_size);
}

/// The `region` that `put_region_event` takes, for an id that is not UNDEFINED.
inline std::uint64_t encode_region(std::uint64_t id) {
    return (std::uint64_t{compressed_size(id)} - 1) << 8U | id << 16U;
}

} // namespace froom::otf2
