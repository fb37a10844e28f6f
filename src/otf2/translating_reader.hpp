#pragma once

#include "otf2/event_codec.hpp"
#include "otf2/event_reader.hpp"
#include "otf2/region_cache.hpp"

namespace froom::otf2 {

/// Gives the events of `reader.next` after `translator.translate`, but reads and translates the usual ones in one step.
/// Whatever has attributes, needs a repair or makes no sense is left to those two.
class TranslatingReader {
public:
    /// Both must outlive this.
    TranslatingReader(EventReader& reader, Translator& translator);

    /// False at the end of the file.
    bool next(Event& event) { return next_if_plain(event) || next_by_general_path(event); }

    /// Hands `sink` all events, or enough to satisfy it.
    void deliver(EventSink& sink);

    /// Calls `take(time, previous_time, record)` for the Enter and Leave events that come next, and returns their
    /// number. It may stop before any of them, and takes no more than `most`.
    template <class Take>
    [[gnu::always_inline]] std::size_t take_region_events(std::size_t most, Take&& take) {
        if (steady_) {
            return scan(most, take, [shift = shift_, last = last_steady_](Ticks raw_time, Ticks& time) {
                time = raw_time + shift;
                return time <= last;
            });
        }
        return scan(most, take, [&](Ticks raw_time, Ticks& time) { return convert(raw_time, time); });
    }
    /// The time of the last event given.
    [[nodiscard]] Ticks latest() const { return translator_.latest(); }

private:
    bool next_if_plain(Event& event);
    bool next_by_general_path(Event& event);
    /// Looks at how the clocks go on from the last event, which needed no repair.
    void look_ahead();

    /// False if the time needs more than the piece of the clock correction that is in use.
    [[gnu::always_inline]] bool convert(Ticks raw_time, Ticks& time) const {
        const ClockCorrection::Piece& correct = reader_.clock_.piece();
        const Ticks corrected = correct(raw_time);
        time = time_.within_reach(corrected);
        return raw_time <= correct.end && time_.in_reach(corrected);
    }

    template <class Take, class Convert>
    [[gnu::always_inline]] std::size_t scan(std::size_t most, Take& take, Convert convert_time) {
        // Stores through a byte pointer may alias anything, so what changes lives in locals.
        const std::uint8_t* in = reader_.chunk_.at;
        Ticks raw_time = reader_.raw_time_;
        Ticks previous = translator_.latest();
        const RegionCache::Lookup regions = regions_.lookup();

        // The bounds are checked once, for as many events as are sure to lie in the chunk.
        const std::size_t sure = reader_.plain_ ? std::min(most, reader_.chunk_.left() / region_event_bound) : 0;
        std::size_t left = sure;
        for (; left != 0; --left) {
            if (*in == record::timestamp) [[likely]] {
                raw_time = load(in + 1);
                in += timestamp_size;
            }
            RegionRecord record = RegionRecord::at(in);
            const std::size_t size = record.size();
            Ticks time = 0;
            if (!regions.map(record) || !convert_time(raw_time, time) || time < previous) [[unlikely]] {
                break;
            }
            in += size;
            take(time, previous, record);
            previous = time;
        }

        reader_.chunk_.at = in;
        reader_.raw_time_ = raw_time;
        reader_.records_ += sure - left;
        translator_.set_latest(previous);
        return sure - left;
    }

    EventReader& reader_;
    Translator& translator_;
    IdRoute route_;
    const TimeMap& time_;
    bool shifts_ranks_;
    RegionCache regions_;

    // A clock drifts by a tick only now and then. While it is steady, times are merely shifted.
    bool steady_ = false;
    Ticks shift_ = 0;
    Ticks last_steady_ = 0;
    /// The numbers of the events at which `look_ahead` was last called, and before which it is not worth it.
    std::uint64_t looked_at_ = 0;
    std::uint64_t next_look_ = 0;
};

} // namespace froom::otf2
