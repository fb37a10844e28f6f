#include "otf2/translating_reader.hpp"

namespace froom::otf2 {
namespace {

/// A function of its own, so that the loop has all registers to itself.
[[gnu::noinline]] std::size_t take_run(TranslatingReader& reader, std::span<RegionEvent> run) {
    static_assert(offsetof(RegionEvent, type) == offsetof(RegionEvent, region) + 4 && sizeof(RegionEvent) == 16);
    return reader.take_region_events(run.size(), [end = run.data()](Ticks time, Ticks, RegionRecord record) mutable {
        // Sinks load the region and the type as one word, which stalls unless they were stored as one.
        const std::uint64_t both = record.region() | static_cast<std::uint64_t>(record.type()) << 32U;
        end->time = time;
        std::memcpy(reinterpret_cast<char*>(end++) + offsetof(RegionEvent, region), &both, sizeof both);
    });
}

} // namespace

TranslatingReader::TranslatingReader(EventReader& reader, Translator& translator)
    : reader_(reader), translator_(translator), route_{reader.local_, translator.translation()},
      time_(translator.translation().time), shifts_ranks_(translator.translation().shifts_ranks()),
      regions_(reader.local_.tables[index_of(Kind::region)], translator.translation()[Kind::region]) {}

[[gnu::noinline]] bool TranslatingReader::next_by_general_path(Event& event) {
    const Ticks piece_end = reader_.clock_.piece().end;
    if (!reader_.next_of_any_type(event)) {
        return false;
    }
    steady_ = steady_ && reader_.clock_.piece().end == piece_end;
    translator_.translate(event);
    return true;
}

bool TranslatingReader::next_if_plain(Event& event) {
    const std::uint8_t* const in = reader_.chunk_.at;
    if (!reader_.plain_ || reader_.chunk_.left() < region_event_bound) {
        return false;
    }
    const bool timed = *in == record::timestamp;
    const Ticks raw_time = timed ? load(in + 1) : reader_.raw_time_;
    event.time = raw_time + shift_;
    steady_ = steady_ && event.time >= translator_.latest() && event.time <= last_steady_;
    if (!steady_ && (!convert(raw_time, event.time) || event.time < translator_.latest())) {
        return false;
    }
    const std::uint8_t* const start = in + (timed ? timestamp_size : 0);
    const std::uint8_t* const end = decode_plain_event(start, reader_.chunk_.end, route_, event);
    if (end == nullptr || (shifts_ranks_ && event.spec().rank_slot != EventSpec::absent)) {
        return false;
    }
    if (is_on_region(event.type)) {
        regions_.remember(start, event.fields[0]);
    }
    reader_.chunk_.at = end;
    reader_.raw_time_ = raw_time;
    ++reader_.records_;
    translator_.set_latest(event.time);
    if (!steady_ && reader_.records_ >= next_look_ && !time_.scales()) {
        look_ahead();
    }
    return true;
}

[[gnu::noinline]] void TranslatingReader::look_ahead() {
    constexpr std::uint64_t worthwhile_events = 16;
    constexpr std::uint64_t pause = 1024;
    if (std::exchange(looked_at_, reader_.records_) + worthwhile_events > reader_.records_ && next_look_ != 0) {
        next_look_ = reader_.records_ + pause;
        return;
    }
    const Ticks raw_time = reader_.raw_time_;
    const ClockCorrection::Piece& correct = reader_.clock_.piece();
    steady_ = true;
    shift_ = latest() - raw_time;
    last_steady_ = latest() + std::min(correct.steady_until(raw_time) - raw_time, time_.room_after(correct(raw_time)));
    next_look_ = reader_.records_;
}

void TranslatingReader::deliver(EventSink& sink) {
    constexpr std::size_t asking_interval = 1024;
    std::array<RegionEvent, 256> run;
    std::size_t unasked = 0;
    for (Event event; next(event);) {
        sink.put(event);
        const std::size_t count = take_run(*this, run);
        if (count != 0) {
            sink.put_run({run.data(), count});
        }
        if (unasked += count + 1; unasked >= asking_interval) {
            if (sink.satisfied()) {
                return;
            }
            if (const auto position = reader_.skip_towards(sink.wanted_from())) {
                sink.resume_at(*position);
            }
            unasked = 0;
        }
    }
}

} // namespace froom::otf2
