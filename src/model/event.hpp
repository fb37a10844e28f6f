#pragma once

#include "model/event_spec.hpp"
#include "model/time.hpp"
#include "model/value.hpp"

#include <vector>

namespace froom {

struct Attribute;

struct AttributeValue {
    Ref<Attribute> attribute;
    Value value;
    friend bool operator==(const AttributeValue&, const AttributeValue&) = default;
};

/// One event of any type. A field is found by its name, `event[Field::msg_tag]`, or a reference by its type,
/// `event.ref<Region>()`.
struct Event {
    Event() = default;
    /// The fields are in the order of the type's row in event_records.hpp.
    Event(EventType event_type, Ticks event_time, std::initializer_list<std::uint64_t> list = {})
        : type(event_type), time(event_time) {
        std::copy_n(list.begin(), std::min(list.size(), max_event_fields), fields.begin());
    }

    [[nodiscard]] const EventSpec& spec() const { return spec_of(type); }

    [[nodiscard]] bool has(Field field) const { return slot(field) != EventSpec::absent; }
    /// Throws if the event has no such field.
    std::uint64_t& operator[](Field field) { return fields.at(slot(field)); }
    std::uint64_t operator[](Field field) const { return fields.at(slot(field)); }

    /// The first field that refers to a T; UNDEFINED if there is none.
    template <class T>
    [[nodiscard]] Ref<T> ref() const {
        const std::uint8_t at = spec().slot_of_kind[index_of(T::kind)];
        return at == EventSpec::absent ? Ref<T>() : Ref<T>(fields[at]);
    }

    friend bool operator==(const Event& a, const Event& b) {
        return a.type == b.type && a.time == b.time && a.values == b.values && a.attributes == b.attributes &&
               std::equal(a.fields.begin(), a.fields.begin() + a.spec().count, b.fields.begin());
    }

    EventType type = EventType::Enter;
    Ticks time = 0;
    /// Only the first `spec().count` mean anything. An UNDEFINED reference is `undefined_id(kind)`.
    std::array<std::uint64_t, max_event_fields> fields{};
    /// A Metric's values, or ProgramBegin's arguments as string references.
    std::vector<Value> values;
    std::vector<AttributeValue> attributes;

private:
    [[nodiscard]] std::uint8_t slot(Field field) const { return spec().slot_of_field[static_cast<std::size_t>(field)]; }
};

constexpr bool is_on_region(EventType type) {
    return type == EventType::Enter || type == EventType::Leave;
}

inline bool enters(const Event& event) {
    return event.type == EventType::Enter || event.type == EventType::CallingContextEnter;
}

inline bool leaves(const Event& event) {
    return event.type == EventType::Leave || event.type == EventType::CallingContextLeave;
}

/// Where an event stands in a trace.
struct EventPlace {
    std::uint32_t location = undefined32;
    /// The rank that reads the location, to which anything about the event can be sent.
    int reader = 0;
    /// In its stream, from 0.
    std::uint64_t position = 0;

    [[nodiscard]] bool defined() const { return location != undefined32; }
    [[nodiscard]] Ref<Location> on() const { return Ref<Location>(location); }
    /// Another event of the same location.
    [[nodiscard]] EventPlace at(std::uint64_t other) const { return {location, reader, other}; }
    friend auto operator<=>(const EventPlace&, const EventPlace&) = default;
};

/// An Enter or a Leave without attributes, as most events of any trace are.
struct RegionEvent {
    Ticks time;
    std::uint32_t region;
    EventType type;

    /// 0 for an Enter and 1 for a Leave, in a form that compilers do not turn into a branch.
    [[nodiscard]] unsigned leaves() const {
        return static_cast<unsigned>(type) - static_cast<unsigned>(EventType::Enter);
    }
};

/// Replaces each reference in an event that is not UNDEFINED by `map(kind, id)`, which may return `undefined64`.
template <class Map>
void map_event_refs(Event& event, Map&& map) {
    const auto replace = [&](Kind kind, std::uint64_t& id) {
        if (id != undefined_id(kind)) {
            id = map(kind, id) & undefined_id(kind);
        }
    };
    const EventSpec& spec = event.spec();
    for (std::size_t slot = 0; slot < spec.count; ++slot) {
        if (spec.specs[slot].meaning == Meaning::reference) {
            replace(spec.specs[slot].kind, event.fields[slot]);
        }
    }
    if (spec.layout == Layout::with_strings) {
        for (Value& value : event.values) {
            replace(Kind::string, value.bits);
        }
    }
    for (auto& [attribute, value] : event.attributes) {
        if (attribute.defined()) {
            attribute = Ref<Attribute>(map(Kind::attribute, attribute.id));
        }
        if (const auto kind = value.target()) {
            replace(*kind, value.bits);
        }
    }
}

} // namespace froom
