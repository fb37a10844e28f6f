#include "otf2/event_writer.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "otf2/event_codec.hpp"

namespace froom::otf2 {
namespace {

/// A record is encoded first and moved to the next chunk if it does not fit. Most need no more room than this.
constexpr std::size_t usual_excess = 4096;

} // namespace

EventWriter::EventWriter(io::File file, std::uint64_t chunk_size) : file_(std::move(file)), chunk_size_(chunk_size) {
    buffer_.reserve(chunk_size + usual_excess);
    room_end_ = out_ = buffer_.data() + header_size;
}

void EventWriter::put(Event& event) {
    if (encoded_bound(event) + timestamp_size < static_cast<std::size_t>(room_end_ - out_) && event.time >= time_ &&
        event.type != EventType::BufferFlush) [[likely]] {
        commit(encode_event(event, put_time(out_, event.time, time_)), 1, event.time);
    } else {
        put_slowly(event);
    }
}

void EventWriter::put_run(std::span<RegionEvent> run) {
    while (!run.empty()) {
        auto [out, most] = room();
        most = std::min(most, run.size());
        Ticks previous = time_;
        std::size_t done = 0;
        for (; done < most && run[done].time >= previous && run[done].region != undefined32; ++done) {
            const auto [time, region, type] = run[done];
            out = RegionRecord::of(type, region).put(out, time, std::exchange(previous, time));
        }
        commit(out, done, previous);
        if (done < run.size()) {
            const auto [time, region, type] = run[done++];
            put_slowly(Event(type, time, {region}));
        }
        run = run.subspan(done);
    }
}

void EventWriter::put_slowly(const Event& event) {
    if (event.time < time_) {
        fail("cannot write {}: event {} lies before the one that precedes it.", file_.path(), events_ + 1);
    }
    if (const std::size_t bound = timestamp_size + encoded_bound(event); bound > usual_excess) {
        const auto used = static_cast<std::size_t>(out_ - buffer_.data());
        buffer_.reserve(chunk_size_ + bound);
        out_ = buffer_.data() + used;
    }
    std::uint8_t* const limit = buffer_.data() + chunk_size_ - trailer_size;
    for (;;) {
        const bool opens_chunk = events_ == events_before_chunk_;
        std::uint8_t* end = out_;
        if (opens_chunk || event.time != time_) {
            end = put_fixed(put_fixed(end, record::timestamp, 1), event.time, 8);
        }
        end = encode_event(event, end);
        if (end <= limit) {
            out_ = end;
            break;
        }
        if (opens_chunk) {
            fail("cannot write {}: event {} is larger than a chunk of {}.", file_.path(), events_ + 1,
                 format_bytes(chunk_size_));
        }
        std::fill(out_, buffer_.data() + chunk_size_, record::padding);
        flush(chunk_size_);
    }
    room_end_ = limit;
    time_ = event.time;
    if (events_++ == 0) {
        other_times_.include(event.time);
    }
    if (event.type == EventType::BufferFlush) {
        other_times_.include(event[Field::stop_time]);
    }
}

void EventWriter::flush(std::size_t size) {
    out_ = put_header(buffer_.data(), events_before_chunk_ + 1, events_);
    events_before_chunk_ = events_;
    file_.write(buffer_.data(), size);
    bytes_ += size;
}

Extent EventWriter::finish() {
    flush(static_cast<std::size_t>(put_trailer(out_) - buffer_.data()));
    file_.close();
    Extent extent{events_, other_times_};
    if (events_ != 0) {
        extent.span.include(time_);
    }
    return extent;
}

} // namespace froom::otf2
