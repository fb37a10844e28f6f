#pragma once

// The table of events as types and constants.

#include "model/event_records.hpp"
#include "model/ref.hpp"

#include <array>
#include <initializer_list>
#include <span>
#include <string_view>

namespace froom {

enum class Field : std::uint8_t {
#define FROOM_ROW(NAME, SPEC) NAME,
    FROOM_EVENT_FIELDS(FROOM_ROW)
#undef FROOM_ROW
};

enum class EventType : std::uint8_t {
#define FROOM_ROW(ID, NAME, ...) NAME = (ID),
    FROOM_EVENTS(FROOM_ROW)
#undef FROOM_ROW
};

/// Fixed width, or compressed: a size byte and that many value bytes. s64 is a c64 in two's complement.
enum class Encoding : std::uint8_t { u8, u64, c32, c64, s64 };

enum class Meaning : std::uint8_t {
    number,
    reference,
    rank, ///< within the event's communicator or window
    time,
};

enum class Layout : std::uint8_t {
    bare,               ///< no length byte
    sized,              ///< a length, then the fields
    with_metric_values, ///< sized, and the fields are followed by typed values
    with_strings,       ///< sized, and the fields are followed by string references
};

/// Ranks from here up stand for no peer, and never shift.
inline constexpr std::uint64_t first_special_rank = 0xFFFFFFFD;
inline constexpr std::size_t max_event_fields = 6;

struct FieldSpec {
    Encoding encoding{};
    Meaning meaning{};
    Kind kind{}; ///< of a reference
    Field field{};
};

namespace event_table {

using enum Encoding;

constexpr FieldSpec number(Encoding encoding) {
    return {encoding, Meaning::number};
}
constexpr FieldSpec ref(Kind kind) {
    return {kind == Kind::io_paradigm ? u8 : c32, Meaning::reference, kind};
}
constexpr FieldSpec rank() {
    return {c32, Meaning::rank};
}
constexpr FieldSpec time() {
    return {u64, Meaning::time};
}

inline constexpr std::array field_specs {
#define FROOM_ROW(NAME, SPEC) SPEC,
    FROOM_EVENT_FIELDS(FROOM_ROW)
#undef FROOM_ROW
};

inline constexpr std::array field_names {
#define FROOM_ROW(NAME, SPEC) #NAME,
    FROOM_EVENT_FIELDS(FROOM_ROW)
#undef FROOM_ROW
};

} // namespace event_table

constexpr std::string_view name_of(Field field) {
    return event_table::field_names.at(static_cast<std::size_t>(field));
}

struct EventSpec {
    /// The slot of a field that the event does not have.
    static constexpr std::uint8_t absent = max_event_fields;

    constexpr EventSpec() = default;
    constexpr EventSpec(const char* record_name, Layout record_layout, std::initializer_list<Field> list)
        : name(record_name), layout(record_layout) {
        slot_of_field.fill(absent);
        slot_of_kind.fill(absent);
        for (const Field field : list) {
            FieldSpec spec = event_table::field_specs.at(static_cast<std::size_t>(field));
            spec.field = field;
            slot_of_field.at(static_cast<std::size_t>(field)) = count;
            if (spec.meaning == Meaning::reference && slot_of_kind.at(index_of(spec.kind)) == absent) {
                slot_of_kind.at(index_of(spec.kind)) = count;
            }
            rank_slot = spec.meaning == Meaning::rank ? count : rank_slot;
            specs.at(count++) = spec;
        }
    }

    [[nodiscard]] constexpr bool known() const { return !name.empty(); }
    [[nodiscard]] constexpr std::span<const FieldSpec> fields() const { return {specs.data(), count}; }

    std::string_view name{};
    Layout layout{};
    std::uint8_t count = 0;
    std::uint8_t rank_slot = absent;
    std::array<FieldSpec, max_event_fields> specs{};
    std::array<std::uint8_t, event_table::field_specs.size()> slot_of_field{};
    std::array<std::uint8_t, event_kinds> slot_of_kind{}; ///< of the first reference to each kind
};

inline constexpr std::array all_event_types {
#define FROOM_ROW(ID, NAME, ...) EventType::NAME,
    FROOM_EVENTS(FROOM_ROW)
#undef FROOM_ROW
};

/// Indexed by record id.
inline constexpr auto event_specs = [] {
    using enum Field;
    std::array<EventSpec, static_cast<std::size_t>(all_event_types.back()) + 1> specs{};
#define FROOM_ROW(ID, NAME, LAYOUT, ...) specs[ID] = EventSpec(#NAME, Layout::LAYOUT, {__VA_ARGS__});
    FROOM_EVENTS(FROOM_ROW)
#undef FROOM_ROW
    return specs;
}();

constexpr const EventSpec& spec_of(EventType type) {
    return event_specs[static_cast<std::size_t>(type)];
}

} // namespace froom
