#pragma once

// Values as bytes, for messages between the ranks of one program and for content hashes. Never stored.

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

/// Lists the members of a struct, so that it can be sent, hashed and searched for references.
#define FROOM_FIELDS(...)                                                                                              \
    auto fields() {                                                                                                    \
        return std::tie(__VA_ARGS__);                                                                                  \
    }                                                                                                                  \
    auto fields() const {                                                                                              \
        return std::tie(__VA_ARGS__);                                                                                  \
    }

namespace froom {

using Bytes = std::string;

namespace serial {

template <class T>
concept HasFields = requires(T value) {
    value.fields();
};
template <class T>
concept Flat = std::is_trivially_copyable_v<T>;
/// An array of these is copied whole. Where the fields are known, padding stays behind, since it would enter a hash.
template <class T>
concept Dense = Flat<T> &&(!HasFields<T> || std::has_unique_object_representations_v<T>);
template <class T>
concept TupleLike = requires {
    std::tuple_size<T>::value;
};
template <class T>
concept Optional = requires(T value) {
    value.has_value();
};
template <class T>
concept Map = requires {
    typename T::mapped_type;
};

/// `out` needs only `append(const char*, size_t)`.
template <class Out, class T>
void write(Out& out, const T& value) {
    if constexpr (HasFields<T>) {
        write(out, value.fields());
    } else if constexpr (TupleLike<T>) {
        std::apply([&](const auto&... parts) { (write(out, parts), ...); }, value);
    } else if constexpr (Optional<T>) {
        write(out, value.has_value());
        if (value) {
            write(out, *value);
        }
    } else if constexpr (Flat<T>) {
        out.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
        write(out, std::uint64_t{value.size()});
        if constexpr (!Map<T> && Dense<typename T::value_type>) {
            if (!value.empty()) {
                out.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
            }
        } else {
            for (const auto& item : value) {
                write(out, item);
            }
        }
    }
}

inline void take(std::string_view& in, void* to, std::size_t size) {
    if (size != 0) {
        std::memcpy(to, in.data(), size);
        in.remove_prefix(size);
    }
}

template <class T>
void read(std::string_view& in, T& value) {
    if constexpr (HasFields<T>) {
        auto parts = value.fields();
        read(in, parts);
    } else if constexpr (TupleLike<T>) {
        std::apply([&](auto&... parts) { (read(in, parts), ...); }, value);
    } else if constexpr (Optional<T>) {
        bool present = false;
        read(in, present);
        value.reset();
        if (present) {
            read(in, value.emplace());
        }
    } else if constexpr (Flat<T>) {
        take(in, &value, sizeof value);
    } else {
        std::uint64_t size = 0;
        read(in, size);
        value.clear();
        if constexpr (Map<T>) {
            for (; size != 0; --size) {
                typename T::key_type key{};
                read(in, key);
                read(in, value[std::move(key)]);
            }
        } else if constexpr (Dense<typename T::value_type>) {
            value.resize(size);
            take(in, value.data(), size * sizeof value[0]);
        } else {
            value.resize(size);
            for (auto& item : value) {
                read(in, item);
            }
        }
    }
}

} // namespace serial

/// Takes flat types, structs with FROOM_FIELDS, and strings, vectors, maps, optionals and tuples of these.
template <class T>
Bytes to_bytes(const T& value) {
    Bytes bytes;
    serial::write(bytes, value);
    return bytes;
}

template <class T>
T from_bytes(std::string_view bytes) {
    T value{};
    serial::read(bytes, value);
    return value;
}

} // namespace froom
