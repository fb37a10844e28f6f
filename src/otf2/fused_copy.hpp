#pragma once

#include "model/translation.hpp"
#include "otf2/event_reader.hpp"
#include "otf2/event_writer.hpp"

namespace froom::otf2 {

/// Copies a stream that no operator touches, from chunk to chunk.
///
/// One loop takes plain Enter and Leave events from the reader's buffer to the writer's. Whatever is unusual leaves
/// the loop and takes the general path, so the bytes are those of `next`, `translate` and `put` for every event.
class FusedCopy {
public:
    static void run(EventReader& reader, Translator& translator, EventWriter& writer);

private:
    class RegionCache;

    template <bool scales>
    static void copy_region_events(EventReader& reader, const TimeMap& map, RegionCache& regions, EventWriter& writer);
};

} // namespace froom::otf2
