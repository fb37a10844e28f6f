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

/// No less than the bytes that `transcode_event` touches.
inline constexpr std::size_t transcoded_bound = 128 + 10 * 255;

/// Decodes, maps and encodes the record at the cursor in one step, and returns the end of what it wrote. Null for a
/// record that needs more: one that is no plain event, is malformed, holds a time or refers to nothing. Ranks stay.
std::uint8_t* transcode_event(Cursor& chunk, const IdRoute& route, Event& scratch, std::uint8_t* out);

} // namespace froom::otf2
