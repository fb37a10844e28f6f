#include "otf2/fused_copy.hpp"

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

    void start(const MappingTable& local, const IdMap& global) {
        local_ = &local;
        global_ = &global;
        tag += std::uint64_t{1} << 32U;
    }

    /// False for a reference to nothing.
    [[gnu::noinline]] bool fill(std::uint64_t region) {
        const std::uint64_t id = (*global_)((*local_)(region)&undefined32);
        if (region == undefined32 || id == undefined64) {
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

template <bool scales>
void FusedCopy::copy_region_events(EventReader& reader, const TimeMap& time_map, RegionCache& regions,
                                   EventWriter& writer) {
    using RegionEvent = EventReader::RegionEvent;
    if (!reader.plain_ || reader.chunk_.left() < RegionEvent::most_bytes) {
        return;
    }
    // Stores through a byte pointer may alias anything, so the state lives in locals.
    const std::uint8_t* in = reader.chunk_.at;
    const std::uint8_t* const in_limit = reader.chunk_.end - RegionEvent::most_bytes;
    std::uint8_t* out = writer.out_;
    const std::uint8_t* const out_limit = writer.room_until_;
    const ClockCorrection::Piece correct = reader.clock_.piece();
    const TimeMap map = time_map;
    const RegionCache::Entry* const entries = regions.entries.data();
    const std::uint64_t tag = regions.tag;
    Ticks raw_time = reader.raw_time_;
    Ticks previous = writer.time_;
    std::uint64_t count = 0;

    while (in <= in_limit && out < out_limit) {
        const auto event = RegionEvent::at(in, raw_time);
        if (!event || event->time > correct.end) [[unlikely]] {
            break;
        }
        const RegionCache::Entry& entry = entries[event->region % RegionCache::size];
        if (entry.key != (tag | event->region) && !regions.fill(event->region)) [[unlikely]] {
            break;
        }
        const Ticks corrected = correct(event->time);
        const Ticks time = scales ? map.within_reach(corrected) : map.shifted(corrected);
        if (!map.in_reach(corrected) || time < previous) [[unlikely]] {
            break;
        }
        const std::uint64_t encoded = entry.encoded;
        out = put_region_event(out, time, previous, event->type, encoded, static_cast<unsigned>(encoded >> 56U));
        in = event->end;
        raw_time = event->time;
        previous = time;
        ++count;
    }

    reader.chunk_.at = in;
    reader.raw_time_ = raw_time;
    reader.records_ += count;
    writer.out_ = out;
    writer.time_ = previous;
    writer.events_ += count;
}

void FusedCopy::run(EventReader& reader, Translator& translator, EventWriter& writer) {
    thread_local RegionCache regions;
    const Translation& translation = translator.translation();
    regions.start(reader.local_.tables[index_of(Kind::region)], translation[Kind::region]);
    const auto copy = translation.time.scales() ? copy_region_events<true> : copy_region_events<false>;
    for (Event event; reader.next_of_any_type(event);) {
        translator.translate(event);
        writer.put_slowly(event);
        copy(reader, translation.time, regions, writer);
        translator.set_latest(writer.time_);
    }
}

} // namespace froom::otf2
