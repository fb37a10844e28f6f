#pragma once

// The exported tables: a struct for the rows of each, and a list of its columns. All formats follow from these.

#include "model/definitions.hpp"

#include <span>

namespace froom::sinks::data {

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
    text,        ///< a Ref<String> into the catalog's texts
    location,    ///< this and the following: a position in that list of the catalog
    region,
    communicator,
    metric,
};

struct Column {
    const char* name;
    Holds holds;
    std::size_t offset;
    std::size_t size;
    const char* description;
};

/// In the order in which they are written.
enum class TableId : std::uint8_t {
    locations,
    regions,
    communicators,
    metrics,
    calls,
    messages,
    samples,
    profile,
    matrix
};

struct Schema {
    TableId id;
    const char* name;
    const char* row_name;
    const char* description;
    std::size_t row_size;
    std::vector<Column> columns;
};

/// By TableId.
const std::vector<Schema>& schemas();

inline const Schema& schema_of(TableId id) {
    return schemas()[static_cast<std::size_t>(id)];
}

struct LocationRow {
    std::uint64_t id = 0;
    Ref<String> name, type, process, host, label;
    std::uint32_t input = 0;
    std::uint32_t mpi_rank = undefined32;
};

struct RegionRow {
    std::uint32_t id = 0;
    Ref<String> name, canonical_name, paradigm, role, file;
    std::uint32_t begin_line = 0, end_line = 0;
};

struct CommunicatorRow {
    std::uint32_t id = 0;
    Ref<String> name;
};

struct MetricRow {
    std::uint32_t id = 0;
    Ref<String> name, description, unit, mode, scope;
};

struct CallRow {
    Ticks start = 0, end = 0;
    std::uint32_t depth = 0;
    Ref<Region> region;
    Ref<Location> location;
};

struct MessageRow {
    Ref<Location> sender, receiver;
    Ticks send_time = 0, receive_time = 0;
    std::uint64_t bytes = 0;
    Ref<Comm> communicator;
    std::uint32_t tag = 0;
};

struct SampleRow {
    Ticks time = 0;
    Ref<Location> location;
    std::uint64_t metric = 0;
    double value = 0;
};

struct ProfileRow {
    Ref<Location> location;
    Ref<Region> region;
    std::uint64_t visits = 0;
    Ticks inclusive = 0, exclusive = 0;
};

struct MatrixRow {
    Ref<Location> sender, receiver;
    std::uint64_t messages = 0, bytes = 0, matched = 0;
};

} // namespace froom::sinks::data
