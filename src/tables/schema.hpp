#pragma once

// A table is a flat struct for its rows, and a list of its columns. All formats follow from these.

#include "model/definitions.hpp"

#include <cstddef>
#include <typeindex>

namespace froom::tables {

/// Raised when a column goes or changes its meaning, but not when one is added.
inline constexpr int schema_version = 1;
inline constexpr std::string_view format_name = "froom-mpi export";

/// What a column's cells hold while the rows are collected.
enum class Holds : std::uint8_t {
    number,      ///< unsigned; one of 32 bits may be UNDEFINED
    bytes,       ///< a number of bytes
    location_id, ///< as users know it, of any 64 bits
    real,        ///< a double
    time,        ///< ticks of the trace's clock
    duration,    ///< a distance in ticks
    text,        ///< a Ref<String> from `Collection::text`
    word,        ///< an enumerator or an id, for which the column gives the text
    location,    ///< this and the following: a position in that list of the catalog
    region,
    communicator,
    metric,
    callpath,
};

struct Column {
    const char* name;
    Holds holds;
    std::size_t offset;
    std::size_t size;
    const char* description;
    /// Called on the root.
    std::string (*word)(const Definitions& definitions, std::uint64_t cell) = nullptr;

    /// "ns", "bytes", or empty.
    [[nodiscard]] std::string_view unit() const {
        if (holds == Holds::time || holds == Holds::duration) {
            return "ns";
        }
        return holds == Holds::bytes ? "bytes" : "";
    }
    /// The table whose ids it holds; empty if there is none.
    [[nodiscard]] std::string_view target() const {
        constexpr std::array targets{"locations", "regions", "communicators", "metrics", "callpaths"};
        return holds < Holds::location ? "" : targets.at(std::size_t(holds) - std::size_t(Holds::location));
    }
};

// clang-format off
/// The column for a member of `Row`.
#define FROOM_COLUMN(NAME, HOLDS, DESCRIPTION) \
    {#NAME, Holds::HOLDS, offsetof(Row, NAME), sizeof(Row::NAME), DESCRIPTION}
/// The column for an enumerator in `Row`, which the function WORD names.
#define FROOM_WORDS(NAME, WORD, DESCRIPTION) \
    {#NAME, Holds::word, offsetof(Row, NAME), sizeof(Row::NAME), DESCRIPTION, \
     [](const Definitions&, std::uint64_t cell) { return std::string(WORD(static_cast<decltype(Row::NAME)>(cell))); }}
/// The column for a reference in `Row`, which the function WORD looks up in the definitions.
#define FROOM_NAMES(NAME, WORD, DESCRIPTION) \
    {#NAME, Holds::word, offsetof(Row, NAME), sizeof(Row::NAME), DESCRIPTION, \
     [](const Definitions& all, std::uint64_t cell) { return std::string(WORD(all, static_cast<decltype(Row::NAME)>(cell))); }}
// clang-format on

class Collection;

struct Schema {
    std::string_view name;
    const char* row_name;
    const char* description;
    /// No two tables have the same.
    std::type_index row_type;
    std::size_t row_size;
    /// Collective: makes the rows, or adds an observer that will. Tables that share it are made by one call.
    void (*produce)(Collection&);
    std::vector<Column> columns;
    /// It is written only when it is asked for by name.
    bool on_request = false;
};

/// All tables, in the order in which they are written.
const std::vector<Schema>& schemas();

} // namespace froom::tables
