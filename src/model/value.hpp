#pragma once

#include "model/ref.hpp"
#include "model/serial.hpp"

#include <otf2/OTF2_GeneralDefinitions.h>

#include <bit>
#include <optional>

namespace froom {

/// A typed value of an attribute, property or metric. `bits` holds the value's own bytes, extended with zeros.
struct Value {
    OTF2_Type type = OTF2_TYPE_NONE;
    std::uint64_t bits = 0;
    FROOM_FIELDS(type, bits)

    static constexpr Value of(std::uint64_t number) { return {OTF2_TYPE_UINT64, number}; }
    static constexpr Value of(std::int64_t number) { return {OTF2_TYPE_INT64, static_cast<std::uint64_t>(number)}; }
    static constexpr Value of(double number) { return {OTF2_TYPE_DOUBLE, std::bit_cast<std::uint64_t>(number)}; }
    template <class T>
    static constexpr Value of(Ref<T> ref) {
        static_assert(index_of(T::kind) < mapped_kinds, "OTF2 has no value type for this reference");
        return {static_cast<OTF2_Type>(OTF2_TYPE_STRING + index_of(T::kind)), ref.id};
    }

    /// What the value refers to, if it is a reference.
    [[nodiscard]] constexpr std::optional<Kind> target() const {
        if (type < OTF2_TYPE_STRING || type > OTF2_TYPE_LOCATION_GROUP) {
            return std::nullopt;
        }
        return static_cast<Kind>(type - OTF2_TYPE_STRING);
    }

    /// The value, if it is a number.
    [[nodiscard]] constexpr std::optional<double> number() const {
        switch (type) {
        case OTF2_TYPE_UINT8:
        case OTF2_TYPE_UINT16:
        case OTF2_TYPE_UINT32:
        case OTF2_TYPE_UINT64:
            return static_cast<double>(bits);
        case OTF2_TYPE_INT8:
            return static_cast<std::int8_t>(bits);
        case OTF2_TYPE_INT16:
            return static_cast<std::int16_t>(bits);
        case OTF2_TYPE_INT32:
            return static_cast<std::int32_t>(bits);
        case OTF2_TYPE_INT64:
            return static_cast<double>(static_cast<std::int64_t>(bits));
        case OTF2_TYPE_FLOAT:
            return static_cast<double>(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
        case OTF2_TYPE_DOUBLE:
            return std::bit_cast<double>(bits);
        default:
            return std::nullopt;
        }
    }

    /// How many bytes of `bits` a value of this type uses.
    static constexpr unsigned width(OTF2_Type type) {
        switch (type) {
        case OTF2_TYPE_UINT8:
        case OTF2_TYPE_INT8:
            return 1;
        case OTF2_TYPE_UINT16:
        case OTF2_TYPE_INT16:
            return 2;
        case OTF2_TYPE_UINT32:
        case OTF2_TYPE_INT32:
        case OTF2_TYPE_FLOAT:
            return 4;
        default:
            return Value{type}.target().value_or(Kind::location) == Kind::location ? 8 : 4;
        }
    }

    friend constexpr bool operator==(const Value&, const Value&) = default;
};

} // namespace froom
