#pragma once

#include "model/stream.hpp"
#include "otf2/layout.hpp"

#include <otf2/OTF2_GeneralDefinitions.h>

/// The rows of the events that the libotf2 of this build knows.
#if OTF2_VERSION_MAJOR * 100 + OTF2_VERSION_MINOR >= 302
#define FROOM_LIBRARY_EVENTS FROOM_EVENTS
#else
#define FROOM_LIBRARY_EVENTS FROOM_EVENTS_OF_3_0
#endif

namespace froom::otf2 {

#define FROOM_ROW(ID, NAME, ...) EventType::NAME,
inline constexpr std::array library_event_types{FROOM_LIBRARY_EVENTS(FROOM_ROW)};
#undef FROOM_ROW

/// The second reader: gives the events of a location through libotf2's callbacks, with the mapping tables and clock
/// offsets applied by libotf2. It stops after `most` events. libotf2 reads a damaged file without end, so the caller
/// must know that the file is sound that far.
void read_with_library(const ArchiveLayout& layout, const LocationFiles& files, std::uint64_t most, EventSink& sink,
                       Pass& pass);

} // namespace froom::otf2
