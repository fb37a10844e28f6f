#include "otf2/fused_copy.hpp"

namespace froom::otf2 {
namespace {

/// A function of its own, so that the loop has all registers to itself.
[[gnu::noinline]] void copy_region_events(TranslatingReader& reader, EventWriter& writer) {
    EventWriter::Room room = writer.room();
    const std::size_t count =
        reader.take_region_events(room.events, [&](Ticks time, Ticks previous, RegionRecord record) {
            room.at = record.put(room.at, time, previous);
        });
    writer.commit(room.at, count, reader.latest());
}

} // namespace

void fused_copy(EventReader& reader, Translator& translator, EventWriter& writer) {
    TranslatingReader translating(reader, translator);
    for (Event event; translating.next(event);) {
        writer.put(event);
        copy_region_events(translating, writer);
    }
}

} // namespace froom::otf2
