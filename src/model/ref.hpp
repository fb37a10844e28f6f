#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace froom {

/// The id spaces of OTF2. The first fifteen have the numbers of their mapping tables.
enum class Kind : std::uint8_t {
    string,
    attribute,
    location,
    region,
    group,
    metric,
    comm,
    parameter,
    rma_win,
    source_code_location,
    calling_context,
    interrupt_generator,
    io_file,
    io_handle,
    location_group,
    io_paradigm,
    system_tree_node,
    callsite,
    callpath,
    metric_member,
    cart_dimension,
    cart_topology,
    marker_type,
};

constexpr std::size_t index_of(Kind kind) {
    return static_cast<std::size_t>(kind);
}

/// Kinds below this can have a mapping table.
inline constexpr std::size_t mapped_kinds = index_of(Kind::io_paradigm);
/// Kinds below this can occur in events.
inline constexpr std::size_t event_kinds = index_of(Kind::system_tree_node);
inline constexpr std::size_t all_kinds = index_of(Kind::marker_type) + 1;

inline constexpr std::uint64_t undefined64 = std::numeric_limits<std::uint64_t>::max();
inline constexpr std::uint32_t undefined32 = std::numeric_limits<std::uint32_t>::max();

/// The UNDEFINED reference of a kind.
constexpr std::uint64_t undefined_id(Kind kind) {
    return kind == Kind::location ? undefined64 : undefined32;
}

struct Location;

/// The id of a definition of type T. It starts UNDEFINED.
template <class T>
struct Ref {
    using Target = T;
    using Id = std::conditional_t<std::is_same_v<T, Location>, std::uint64_t, std::uint32_t>;

    constexpr Ref() = default;
    constexpr explicit Ref(std::uint64_t value) : id(static_cast<Id>(value)) {}

    [[nodiscard]] constexpr bool defined() const { return id != std::numeric_limits<Id>::max(); }
    friend constexpr auto operator<=>(Ref, Ref) = default;

    Id id = std::numeric_limits<Id>::max();
};

/// The position of an input in a job, from 0.
enum class InputIndex : std::uint32_t {};

constexpr std::size_t index_of(InputIndex input) {
    return static_cast<std::size_t>(input);
}

} // namespace froom
