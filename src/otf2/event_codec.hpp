#pragma once

// One event as bytes, without its timestamp. The code for each type is generated from its row in the table.

#include "model/translation.hpp"
#include "otf2/local_definitions.hpp"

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

/// The ids of one location, from its file to the output.
struct IdRoute {
    const LocalDefinitions& local;
    const Translation& translation;
};

/// Decodes a little-endian record that begins before `end` and maps its ids, in one step. It sets all of the event but
/// its time, and returns the record's end. Null for one that needs more: one that is no known event, is malformed,
/// holds a time or refers to nothing.
const std::uint8_t* decode_plain_event(const std::uint8_t* at, const std::uint8_t* end, const IdRoute& route,
                                       Event& event);

/// A type and a value, as in an attribute or a property.
Value decode_value(Cursor& in);
/// Whether a value's type is of a newer OTF2, so that it may be a reference, to who knows what.
inline bool has_unknown_type(const Value& value) {
    return value.type > OTF2_TYPE_LOCATION_GROUP;
}

} // namespace froom::otf2
