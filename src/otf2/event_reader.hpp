#pragma once

#include "model/stream.hpp"
#include "otf2/chunk_file.hpp"
#include "otf2/local_definitions.hpp"
#include "otf2/region_record.hpp"

namespace froom::otf2 {

/// Reads an event file, with the location's mapping tables and clock offsets applied.
///
/// Every read is bounded, and each chunk must hold the events that its header counts. So a file that is cut, or
/// whose records have lost their framing, gives Damage, after all the whole events before it.
class EventReader {
public:
    /// The arguments must outlive the reader. With `skip_unknown`, what is of a newer OTF2 is counted, not refused.
    EventReader(ChunkFile& file, const LocalDefinitions& local, Pass& pass, bool skip_unknown)
        : file_(file), local_(local), clock_(local.offsets), pass_(pass), skip_unknown_(skip_unknown) {}

    /// False at the end of the file.
    bool next(Event& event) {
        if (plain_ && chunk_.left() >= region_event_bound) [[likely]] {
            const bool timed = *chunk_.at == record::timestamp;
            const std::uint8_t* const start = chunk_.at + (timed ? timestamp_size : 0);
            if (const RegionRecord found = RegionRecord::at(start); is_on_region(found.type())) [[likely]] {
                raw_time_ = timed ? load(chunk_.at + 1) : raw_time_;
                chunk_.at = start + found.size();
                ++records_;
                event.type = found.type();
                event.time = clock_(raw_time_);
                event.fields[0] = local_.tables[index_of(Kind::region)](found.region()) & undefined32;
                event.values.clear();
                event.attributes.clear();
                return true;
            }
        }
        return next_of_any_type(event);
    }

    /// Goes on at the last chunk, and takes its header's word for the events before it.
    void skip_to_last_chunk();
    /// The same for the chunk with the event at this position, in a file that has been read before. Returns the
    /// position at which it goes on, if it skips any.
    std::optional<std::uint64_t> skip_towards(std::uint64_t position);

    /// The events passed so far, without unknown ones.
    [[nodiscard]] std::uint64_t events() const { return records_ - unknown_; }
    void report(Findings& findings, const std::string& label) const;

private:
    friend class TranslatingReader;

    bool next_of_any_type(Event& event);
    bool decode_next(Event& event);
    void next_chunk();
    void check_count() const;
    void skip_unknown_event(std::uint8_t id);
    void skip_unknown_attributes(std::vector<AttributeValue>& attributes);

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
    std::uint64_t unknown_attributes_ = 0;
    std::uint64_t extended_ = 0;
};

} // namespace froom::otf2
