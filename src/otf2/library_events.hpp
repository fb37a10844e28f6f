#pragma once

#include "model/stream.hpp"
#include "otf2/layout.hpp"

namespace froom::otf2 {

/// The second reader: gives the events of a location through libotf2's callbacks, with the mapping tables and clock
/// offsets applied by libotf2. It stops after `most` events. libotf2 reads a damaged file without end, so the caller
/// must know that the file is sound that far.
void read_with_library(const ArchiveLayout& layout, const LocationFiles& files, std::uint64_t most, EventSink& sink,
                       Pass& pass);

} // namespace froom::otf2
