#pragma once

// One event as bytes, without its timestamp. The code for each type is generated from its row in the table.

#include "model/event.hpp"
#include "otf2/cursor.hpp"

namespace froom::otf2 {

/// Reads the record behind the id of a known event. Sets the type, the fields and the values, and returns whether a
/// newer writer has appended fields. Throws Malformed.
bool decode_event(EventType type, Cursor& chunk, Event& event);

/// Appends the entries of an attribute list. Throws Malformed.
void decode_attributes(Cursor record, std::vector<AttributeValue>& attributes);

/// No less than the bytes that `encode_event` touches.
inline std::size_t encoded_bound(const Event& event) {
    return 128 + 10 * event.values.size() + 15 * event.attributes.size();
}

/// Writes the attribute list, if there is one, and the event. Returns the end.
std::uint8_t* encode_event(const Event& event, std::uint8_t* out);

} // namespace froom::otf2
