#include "otf2/fused_copy.hpp"

#include "otf2/event_codec.hpp"

namespace froom::otf2 {

/// The location's mapping table and the input's id map, composed, with the result already encoded. It is filled on
/// demand and emptied by a change of tag, so a location pays only for the regions that it uses.
class FusedCopy::RegionCache {
public:
    struct Entry {
        std::uint64_t key = 0;     // the tag, and the local id
        std::uint64_t encoded = 0; // as from encode_region, with its size in the top byte
    };
    static constexpr std::size_t size = std::size_t{1} << 16U;

    static RegionCache& of_this_thread() {
        thread_local RegionCache cache;
        return cache;
    }

    void start(const MappingTable& local, const IdMap& global) {
        local_ = &local;
        global_ = &global;
        tag += std::uint64_t{1} << 32U;
    }

    /// False for a region that is there already, or refers to nothing.
    bool fill(std::uint64_t region) {
        const std::uint64_t id = (*global_)((*local_)(region)&undefined32);
        if (region == undefined32 || id == undefined64 || entries[region % size].key == (tag | region)) {
            return false;
        }
        entries[region % size] = {tag | region, encode_region(id) | std::uint64_t{compressed_size(id)} << 56U};
        return true;
    }

    std::vector<Entry> entries = std::vector<Entry>(size);
    std::uint64_t tag = 0;

private:
    const MappingTable* local_ = nullptr;
    const IdMap* global_ = nullptr;
};

FusedCopy::FusedCopy(EventReader& reader, const Translation& translation, EventWriter& writer)
    : reader_(reader), translation_(translation), writer_(writer), regions_(RegionCache::of_this_thread()) {
    regions_.start(reader.local_.tables[index_of(Kind::region)], translation[Kind::region]);
}

template <bool scales>
[[gnu::noinline]] void FusedCopy::copy_region_events() {
    using RegionEvent = EventReader::RegionEvent;
    // Stores through a byte pointer may alias anything, so what changes lives in locals.
    const std::uint8_t* in = reader_.chunk_.at;
    std::uint8_t* out = writer_.out_;
    Ticks raw_time = reader_.raw_time_;
    Ticks previous = writer_.time_;
    const ClockCorrection::Piece& correct = reader_.clock_.piece();
    const TimeMap& map = translation_.time;
    const RegionCache::Entry* const entries = regions_.entries.data();
    const std::uint64_t tag = regions_.tag;

    // The bounds are checked once, for as many events as are sure to fit both buffers.
    const std::ptrdiff_t sure = std::min(reader_.chunk_.end - in, writer_.room_until_ - out) / 16;
    static_assert(RegionEvent::most_bytes <= 16);
    std::ptrdiff_t left = sure;
    for (; left > 0; --left) {
        const auto event = RegionEvent::at(in, raw_time);
        if (!event) [[unlikely]] {
            break;
        }
        const RegionCache::Entry& entry = entries[event->region % RegionCache::size];
        const Ticks corrected = correct(event->time);
        const Ticks time = scales ? map.within_reach(corrected) : map.shifted(corrected);
        if (entry.key != (tag | event->region) || event->time > correct.end || !map.in_reach(corrected) ||
            time < previous) [[unlikely]] {
            break;
        }
        const std::uint64_t encoded = entry.encoded;
        out = put_region_event(out, time, previous, event->type, encoded, static_cast<unsigned>(encoded >> 56U));
        in = event->end;
        raw_time = event->time;
        previous = time;
    }

    reader_.chunk_.at = in;
    reader_.raw_time_ = raw_time;
    reader_.records_ += static_cast<std::uint64_t>(sure - left);
    writer_.out_ = out;
    writer_.time_ = previous;
    writer_.events_ += static_cast<std::uint64_t>(sure - left);
}

bool FusedCopy::take_other_record() {
    const std::uint8_t* const in = reader_.chunk_.at;
    if (reader_.chunk_.left() < EventReader::RegionEvent::most_bytes ||
        writer_.room_until_ - writer_.out_ < std::ptrdiff_t{transcoded_bound}) {
        return false;
    }
    if (const auto event = EventReader::RegionEvent::at(in, 0)) {
        return regions_.fill(event->region);
    }
    const bool timed = *in == record::timestamp;
    const Ticks raw_time = timed ? load(in + 1) : reader_.raw_time_;
    const ClockCorrection::Piece& correct = reader_.clock_.piece();
    const Ticks corrected = correct(raw_time);
    const Ticks time = translation_.time.within_reach(corrected);
    if (raw_time > correct.end || !translation_.time.in_reach(corrected) || time < writer_.time_ ||
        translation_.shifts_ranks()) {
        return false;
    }
    Cursor record{in + (timed ? timestamp_size : 0), reader_.chunk_.end};
    std::uint8_t* const end =
        transcode_event(record, {reader_.local_, translation_}, scratch_, put_time(writer_.out_, time, writer_.time_));
    if (end == nullptr) {
        return false;
    }
    reader_.chunk_.at = record.at;
    reader_.raw_time_ = raw_time;
    ++reader_.records_;
    writer_.out_ = end;
    writer_.time_ = time;
    ++writer_.events_;
    return true;
}

void FusedCopy::copy_plain_events() {
    do {
        translation_.time.scales() ? copy_region_events<true>() : copy_region_events<false>();
    } while (take_other_record());
}

void FusedCopy::run(EventReader& reader, Translator& translator, EventWriter& writer) {
    FusedCopy copy(reader, translator.translation(), writer);
    for (Event event; reader.next_of_any_type(event);) {
        translator.translate(event);
        writer.put_slowly(event);
        if (reader.plain_) {
            copy.copy_plain_events();
            translator.set_latest(writer.time_);
        }
    }
}

} // namespace froom::otf2
