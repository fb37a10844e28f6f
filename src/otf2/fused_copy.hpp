#pragma once

#include "model/translation.hpp"
#include "otf2/event_reader.hpp"
#include "otf2/event_writer.hpp"

namespace froom::otf2 {

/// Copies a stream that no operator touches, from chunk to chunk.
///
/// Events without attributes go straight from the reader's buffer to the writer's. Whatever is unusual takes the
/// general path, so the bytes are those of `next`, `translate` and `put` for every event.
class FusedCopy {
public:
    static void run(EventReader& reader, Translator& translator, EventWriter& writer);

private:
    class RegionCache;

    FusedCopy(EventReader& reader, const Translation& translation, EventWriter& writer);

    /// Goes on until a record needs the general path.
    void copy_plain_events();
    /// Stops at any other record, and at a region that is not in the cache.
    template <bool scales>
    void copy_region_events();
    /// Returns whether the record at hand could be dealt with.
    bool take_other_record();

    EventReader& reader_;
    const Translation& translation_;
    EventWriter& writer_;
    RegionCache& regions_;
    Event scratch_;
};

} // namespace froom::otf2
