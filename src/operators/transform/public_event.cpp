#include "operators/transform/public_event.hpp"

#include "model/error.hpp"

#include <cmath>

namespace froom::transform {
namespace {

/// Where an event holds a value, and as which type.
struct Slot {
    OTF2_Type type = OTF2_TYPE_NONE;
    std::uint64_t* bits = nullptr;
    std::optional<Kind> target;
};

OTF2_Type type_of(Encoding encoding) {
    switch (encoding) {
    case Encoding::u8:
        return OTF2_TYPE_UINT8;
    case Encoding::c32:
        return OTF2_TYPE_UINT32;
    case Encoding::s64:
        return OTF2_TYPE_INT64;
    default:
        return OTF2_TYPE_UINT64;
    }
}

Slot find_slot(froom::Event& record, const Names& names, std::string_view name) {
    const auto fields = record.spec().fields();
    for (std::size_t at = 0; at < fields.size(); ++at) {
        if (name_of(fields[at].field) == name) {
            const bool refers = fields[at].meaning == Meaning::reference;
            return {type_of(fields[at].encoding), &record.fields[at],
                    refers ? std::optional(fields[at].kind) : std::nullopt};
        }
    }
    if (const auto metric = record.ref<Metric>(); metric.id < names.members.size()) {
        const auto& members = names.members[metric.id];
        for (std::size_t at = 0; at < std::min(members.size(), record.values.size()); ++at) {
            if (names.strings[members[at]] == name) {
                return {record.values[at].type, &record.values[at].bits};
            }
        }
    }
    for (auto& [attribute, value] : record.attributes) {
        if (names.of(Kind::attribute, attribute.id) == name) {
            return {value.type, &value.bits, value.target()};
        }
    }
    return {};
}

bool is_signed_type(OTF2_Type type) {
    return type >= OTF2_TYPE_INT8 && type <= OTF2_TYPE_INT64;
}

bool is_real_type(OTF2_Type type) {
    return type == OTF2_TYPE_FLOAT || type == OTF2_TYPE_DOUBLE;
}

std::optional<Wide> whole_number(const Value& value) {
    if (const auto* number = std::get_if<std::uint64_t>(&value)) {
        return *number;
    }
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
        return *number;
    }
    const auto* real = std::get_if<double>(&value);
    if (real != nullptr && std::abs(*real) < 0x1p65 && std::trunc(*real) == *real) {
        return static_cast<Wide>(*real);
    }
    return std::nullopt;
}

/// Nothing if `value` is no number, or one that the type cannot hold.
std::optional<std::uint64_t> bits_as(OTF2_Type type, const Value& value) {
    const auto whole = whole_number(value);
    if (is_real_type(type)) {
        if (!whole && !std::holds_alternative<double>(value)) {
            return std::nullopt;
        }
        const double real =
            std::holds_alternative<double>(value) ? std::get<double>(value) : static_cast<double>(*whole);
        return type == OTF2_TYPE_DOUBLE ? std::bit_cast<std::uint64_t>(real)
                                        : std::bit_cast<std::uint32_t>(static_cast<float>(real));
    }
    const Wide range = Wide{1} << (8 * froom::Value::width(type));
    const Wide lowest = is_signed_type(type) ? -range / 2 : 0;
    if (!whole || *whole < lowest || *whole >= lowest + range) {
        return std::nullopt;
    }
    return static_cast<std::uint64_t>(*whole & (range - 1));
}

} // namespace

Event::Event() : state_(std::make_unique<State>()) {}
Event::Event(const Event& other) : state_(std::make_unique<State>(*other.state_)) {}
Event::~Event() = default;

Event& Event::operator=(const Event& other) {
    if (this != &other) {
        *state_ = *other.state_;
    }
    return *this;
}

std::string_view Event::type() const {
    return state_->record.spec().name;
}

std::uint64_t Event::time() const {
    return state_->record.time;
}

void Event::set_time(std::uint64_t time) {
    froom::Event& record = state_->record;
    if (record.type == EventType::BufferFlush) {
        record[Field::stop_time] += time - record.time;
    }
    record.time = time;
}

std::string_view Event::region() const {
    const froom::Event& record = state_->record;
    if (record.has(Field::calling_context)) {
        return state_->vocabulary->name_of(Kind::calling_context, record[Field::calling_context]);
    }
    return state_->vocabulary->name_of(Kind::region, record.ref<Region>().id);
}

void Event::set_region(std::string_view name) {
    if (!state_->record.has(Field::region)) {
        fail("set_region takes an Enter or a Leave, and this is a {}", type());
    }
    state_->record[Field::region] = state_->vocabulary->region(name).id;
}

Value Event::get(std::string_view name) const {
    const Slot slot = find_slot(state_->record, state_->vocabulary->names(), name);
    if (slot.bits == nullptr) {
        return {};
    }
    if (slot.target) {
        return state_->vocabulary->name_of(*slot.target, *slot.bits);
    }
    if (is_real_type(slot.type)) {
        return *froom::Value{slot.type, *slot.bits}.number();
    }
    if (is_signed_type(slot.type)) {
        const unsigned unused = 64 - 8 * froom::Value::width(slot.type);
        return static_cast<std::int64_t>(*slot.bits << unused) >> unused;
    }
    return *slot.bits;
}

void Event::set(std::string_view name, const Value& number) {
    const Slot slot = find_slot(state_->record, state_->vocabulary->names(), name);
    if (slot.bits == nullptr || slot.target) {
        fail("this {} has no number called '{}'", type(), name);
    }
    const auto bits = bits_as(slot.type, number);
    if (!bits) {
        fail("the new value does not fit '{}' of this {}", name, type());
    }
    *slot.bits = *bits;
}

} // namespace froom::transform
