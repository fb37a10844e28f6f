#pragma once

#include "model/stream.hpp"
#include "otf2/chunk_file.hpp"
#include "otf2/local_definitions.hpp"

namespace froom::otf2 {

/// Reads an event file, with the location's mapping tables and clock offsets applied.
///
/// Every read is bounded, and each chunk must hold the events that its header counts. So a file that is cut, or
/// whose records have lost their framing, gives Damage, after all the whole events before it.
class EventReader {
public:
    /// The arguments must outlive the reader. With `skip_unknown`, events of a newer OTF2 are counted, not refused.
    EventReader(ChunkFile& file, const LocalDefinitions& local, Pass& pass, bool skip_unknown)
        : file_(file), local_(local), clock_(local.offsets), pass_(pass), skip_unknown_(skip_unknown) {}

    /// False at the end of the file.
    bool next(Event& event) {
        if (const auto found = chunk_.left() >= RegionEvent::most_bytes && plain_
                                   ? RegionEvent::at(chunk_.at, raw_time_)
                                   : std::nullopt) [[likely]] {
            chunk_.at = found->end;
            raw_time_ = found->time;
            ++records_;
            event.type = static_cast<EventType>(found->type);
            event.time = clock_(raw_time_);
            event.fields[0] = local_.tables[index_of(Kind::region)](found->region) & undefined32;
            event.values.clear();
            event.attributes.clear();
            return true;
        }
        return next_of_any_type(event);
    }

    /// Goes on at the last chunk, and takes its header's word for the events before it.
    void skip_to_last_chunk();

    /// The events passed so far, without unknown ones.
    [[nodiscard]] std::uint64_t events() const { return records_ - unknown_; }
    void report(Findings& findings, const std::string& label) const;

private:
    friend class FusedCopy;

    /// An Enter or Leave with no attributes, which is most of any trace, and the timestamp before it.
    struct RegionEvent {
        static constexpr std::size_t most_bytes = timestamp_size + 6;
        static constexpr std::array<std::uint64_t, 5> masks{0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF};
        const std::uint8_t* end;
        Ticks time;
        std::uint64_t type;
        std::uint64_t region;

        /// Nothing if another record stands there. `most_bytes` must be left, in a little-endian chunk.
        [[gnu::always_inline]] static std::optional<RegionEvent> at(const std::uint8_t* in, Ticks time) {
            if (*in == record::timestamp) [[likely]] {
                time = load(in + 1);
                in += timestamp_size;
            }
            const std::uint64_t word = load(in);
            const std::uint64_t type = word & 0xFFU;
            const std::size_t size = in[1];
            if ((type | 1U) != static_cast<std::uint64_t>(EventType::Leave) || size > 4) [[unlikely]] {
                return std::nullopt;
            }
            return RegionEvent{in + size + 2, time, type, (word >> 16U) & masks[size]};
        }
    };

    bool next_of_any_type(Event& event);
    bool decode_next(Event& event);
    void next_chunk();
    void check_count() const;
    void skip_unknown_event(std::uint8_t id);

    ChunkFile& file_;
    const LocalDefinitions& local_;
    ClockCorrection clock_;
    Pass& pass_;
    bool skip_unknown_;

    Cursor chunk_;
    const std::uint8_t* record_start_ = nullptr;
    bool has_time_ = false;
    bool plain_ = false; // little-endian, and a time has been read
    bool skipped_ = false;
    Ticks raw_time_ = 0;
    std::uint64_t records_ = 0;
    std::uint64_t unknown_ = 0;
    std::uint64_t extended_ = 0;
};

} // namespace froom::otf2
