#include "sources/log/spool.hpp"

#include "sources/log/notes.hpp"

namespace froom::sources::logs {
namespace {

/// Added to the type of an event whose fields are in its note.
constexpr unsigned fields_in_note = 0x80;

} // namespace

void Spool::put_other(EventType type, Ticks time, std::string_view note) {
    put(static_cast<EventType>(static_cast<unsigned>(type) + fields_in_note), time, {}, note);
}

void Spool::put(EventType type, Ticks time, std::initializer_list<std::uint64_t> fields, std::string_view note) {
    constexpr std::size_t segment_size = std::size_t{1} << 16U;
    std::array<char, 1 + 10 * (1 + max_event_fields)> head; // only what is written below is read
    head[0] = static_cast<char>(type);
    char* end = put_varint(&head[1], time - extent_.span.last);
    for (const std::uint64_t field : fields) {
        end = put_varint(end, field);
    }
    unwritten_.append(head.data(), static_cast<std::size_t>(end - head.data())).append(note);
    has_other_events_ = has_other_events_ || static_cast<unsigned>(type) >= fields_in_note ||
                        (type >= EventType::MpiSend && type <= EventType::MpiCollectiveEnd);
    ++extent_.events;
    extent_.span.include(time);
    if (unwritten_.size() >= segment_size) {
        flush();
    }
}

void Spool::flush() {
    if (!unwritten_.empty()) {
        segments_.push_back({scratch_->append(unwritten_.data(), unwritten_.size()), unwritten_.size()});
        unwritten_.clear();
    }
}

void Spool::finish() {
    if (constexpr std::size_t not_worth_a_call = 256; unwritten_.size() > not_worth_a_call) {
        flush();
    }
    unwritten_.shrink_to_fit();
}

void Spool::read(EventSink& sink, Pass& pass) const {
    std::string bytes;
    Event event;
    Ticks time = 0;
    for (std::size_t at = 0; at <= segments_.size() && !sink.satisfied(); ++at) {
        if (at == segments_.size()) {
            bytes = unwritten_;
        } else {
            bytes.resize(segments_[at].size);
            scratch_->read(segments_[at].offset, bytes.data(), bytes.size());
        }
        for (const char* from = bytes.data(); from != bytes.data() + bytes.size();) {
            const auto type = static_cast<unsigned char>(*from++);
            event.type = static_cast<EventType>(type % fields_in_note);
            event.time = time += take_varint(from);
            const std::uint8_t count = event.spec().count;
            std::generate_n(event.fields.begin(), type < fields_in_note ? count : 0, [&] { return take_varint(from); });
            Notes::unpack(from, event);
            if (type >= fields_in_note) {
                event.values.resize(std::max<std::size_t>(event.values.size(), count));
                std::transform(event.values.begin(), event.values.begin() + count, event.fields.begin(),
                               [](const Value& value) { return value.bits; });
                event.values.erase(event.values.begin(), event.values.begin() + count);
            }
            sink.put(event);
        }
        pass.advance(bytes.size());
    }
}

std::optional<Ticks> Spool::first_time(Pass&) const {
    return extent_.span.empty() ? std::nullopt : std::optional(extent_.span.first);
}

std::uint64_t Spool::bytes() const {
    std::uint64_t sum = unwritten_.size();
    for (const Segment& segment : segments_) {
        sum += segment.size;
    }
    return sum;
}

} // namespace froom::sources::logs
