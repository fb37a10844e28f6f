#include "otf2/event_codec.hpp"

#include "model/error.hpp"

namespace froom::otf2 {
namespace {

/// Floating-point numbers and small integers keep their width. Everything else is compressed.
bool has_fixed_width(OTF2_Type type) {
    return type == OTF2_TYPE_FLOAT || type == OTF2_TYPE_DOUBLE || Value::width(type) < 4;
}

template <class Visit, std::size_t... slot>
[[gnu::always_inline]] inline void visit_slots([[maybe_unused]] Visit& visit, std::index_sequence<slot...> /*slots*/) {
    (visit(std::integral_constant<std::size_t, slot>()), ...);
}

/// Calls `visit(slot)` with each slot of a type as a constant.
template <EventType type, class Visit>
[[gnu::always_inline]] inline void for_each_slot(Visit visit) {
    visit_slots(visit, std::make_index_sequence<spec_of(type).count>());
}

template <Encoding encoding, bool is_reference>
[[gnu::always_inline]] inline std::uint64_t decode_field(Cursor& in) {
    if constexpr (encoding == Encoding::u8) {
        const std::uint8_t value = in.byte();
        return is_reference && value == escape ? undefined32 : value;
    } else if constexpr (encoding == Encoding::u64) {
        return in.fixed(8);
    } else {
        return in.compressed(encoding == Encoding::c32 ? 4 : 8);
    }
}

template <Encoding encoding>
[[gnu::always_inline]] inline std::uint8_t* encode_field(std::uint8_t* out, std::uint64_t value) {
    if constexpr (encoding == Encoding::u8 || encoding == Encoding::u64) {
        return put_fixed(out, value, encoding == Encoding::u8 ? 1 : 8);
    } else {
        return put_compressed(out, value, encoding == Encoding::c32 ? undefined32 : undefined64);
    }
}

template <EventType type>
[[gnu::always_inline]] inline bool decode_as(Cursor& chunk, Event& event) {
    constexpr Layout layout = spec_of(type).layout;
    Cursor in = layout == Layout::bare ? chunk : chunk.record();
    for_each_slot<type>([&](auto slot) __attribute__((always_inline)) {
        constexpr FieldSpec field = spec_of(type).specs[slot];
        event.fields[slot] = decode_field<field.encoding, field.meaning == Meaning::reference>(in);
    });
    if constexpr (layout == Layout::with_metric_values) {
        for (unsigned count = in.byte(); count != 0; --count) {
            Value& value = event.values.emplace_back();
            value.type = in.byte();
            value.bits = in.compressed(8);
        }
    } else if constexpr (layout == Layout::with_strings) {
        const std::uint64_t count = in.compressed(4);
        event.values.resize(in.plausible(count, 1));
        for (Value& value : event.values) {
            value = {OTF2_TYPE_STRING, in.compressed(4)};
        }
    } else if constexpr (layout == Layout::bare) {
        chunk.at = in.at;
        return false;
    }
    return in.left() != 0;
}

template <EventType type>
[[gnu::flatten]] std::uint8_t* encode_as(const Event& event, std::uint8_t* start) {
    constexpr Layout layout = spec_of(type).layout;
    *start = static_cast<std::uint8_t>(type);
    std::uint8_t* out = start + (layout == Layout::bare ? 1 : 2);
    for_each_slot<type>(
        [&](auto slot) { out = encode_field<spec_of(type).specs[slot].encoding>(out, event.fields[slot]); });
    if constexpr (layout == Layout::with_metric_values) {
        if (event.values.size() > escape) {
            fail("a Metric event has {} values, and OTF2 allows 255.", event.values.size());
        }
        out = put_fixed(out, event.values.size(), 1);
        for (const Value& value : event.values) {
            out = put_compressed(put_fixed(out, value.type, 1), value.bits);
        }
    } else if constexpr (layout == Layout::with_strings) {
        out = put_compressed(out, event.values.size(), undefined32);
        for (const Value& value : event.values) {
            out = put_compressed(out, value.bits, undefined32);
        }
    }
    return layout == Layout::bare ? out : close_record(start + 1, out);
}

template <EventType type>
[[gnu::flatten]] const std::uint8_t* decode_plain_as(const std::uint8_t* at, const std::uint8_t* end,
                                                     const IdRoute& route, Event& event) {
    if constexpr (type == EventType::BufferFlush || spec_of(type).layout == Layout::with_strings) {
        return nullptr;
    } else {
        Cursor chunk{at, end};
        event.type = type;
        bool plain = !decode_as<type>(chunk, event);
        for_each_slot<type>([&](auto slot) {
            if constexpr (constexpr FieldSpec field = spec_of(type).specs[slot]; field.meaning == Meaning::reference) {
                std::uint64_t& id = event.fields[slot];
                id = id == undefined32 ? id : route.local(field.kind, id) & undefined32;
                id = id == undefined32 ? undefined64 : route.translation[field.kind](id);
                plain = plain && id != undefined64;
            }
        });
        return plain ? chunk.at : nullptr;
    }
}

[[gnu::noinline]] std::uint8_t* encode_attributes(const std::vector<AttributeValue>& attributes, std::uint8_t* start) {
    *start = record::attributes;
    std::uint8_t* out = put_compressed(start + 2, attributes.size(), undefined32);
    for (const auto& [attribute, value] : attributes) {
        const unsigned width = Value::width(value.type);
        out = put_fixed(put_compressed(out, attribute.id, undefined32), value.type, 1);
        out = has_fixed_width(value.type) ? put_fixed(out, value.bits, width)
                                          : put_compressed(out, value.bits, low_bytes(undefined64, width));
    }
    return close_record(start + 1, out);
}

struct Codec {
    bool (*decode)(Cursor&, Event&) = nullptr;
    std::uint8_t* (*encode)(const Event&, std::uint8_t*) = nullptr;
    const std::uint8_t* (*decode_plain)(const std::uint8_t*, const std::uint8_t*, const IdRoute&, Event&) = nullptr;
};

constexpr auto codecs = [] {
    std::array<Codec, event_specs.size()> table{};
#define FROOM_ROW(ID, NAME, ...)                                                                                       \
    table[ID] = {decode_as<EventType::NAME>, encode_as<EventType::NAME>, decode_plain_as<EventType::NAME>};
    FROOM_EVENTS(FROOM_ROW)
#undef FROOM_ROW
    return table;
}();

} // namespace

bool decode_event(EventType type, Cursor& chunk, Event& event) {
    event.type = type;
    event.values.clear();
    return codecs[static_cast<std::size_t>(type)].decode(chunk, event);
}

const std::uint8_t* decode_plain_event(const std::uint8_t* at, const std::uint8_t* end, const IdRoute& route,
                                       Event& event) {
    event.values.clear();
    event.attributes.clear();
    const auto decode = *at < codecs.size() ? codecs[*at].decode_plain : nullptr;
    try {
        return decode != nullptr ? decode(at + 1, end, route, event) : nullptr;
    } catch (const Malformed&) {
        return nullptr;
    }
}

Value decode_value(Cursor& in) {
    const OTF2_Type type = in.byte();
    const unsigned width = Value::width(type);
    return {type, has_fixed_width(type) ? in.fixed(width) : in.compressed(width)};
}

void decode_attributes(Cursor record, std::vector<AttributeValue>& attributes) {
    const std::uint64_t declared = record.compressed(4);
    for (std::size_t count = record.plausible(declared, 3); count != 0; --count) {
        auto& [attribute, value] = attributes.emplace_back();
        attribute = Ref<Attribute>(record.compressed(4));
        value = decode_value(record);
    }
}

std::uint8_t* encode_event(const Event& event, std::uint8_t* out) {
    if (!event.attributes.empty()) {
        out = encode_attributes(event.attributes, out);
    }
    return codecs[static_cast<std::size_t>(event.type)].encode(event, out);
}

} // namespace froom::otf2
