#pragma once

#include "otf2/event_writer.hpp"
#include "otf2/translating_reader.hpp"

namespace froom::otf2 {

/// Copies a stream that no operator touches. Enter and Leave go straight from the reader's buffer to the writer's, and
/// the bytes are those of `next`, `translate` and `put` for every event.
void fused_copy(EventReader& reader, Translator& translator, EventWriter& writer);

} // namespace froom::otf2
