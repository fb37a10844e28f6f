#pragma once

#include "model/trace.hpp"
#include "tables/schema.hpp"

namespace froom::tables {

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

/// What the cells of all tables refer to. The lists are by position.
struct Catalog {
    /// A location as a viewer shows it.
    struct Track {
        /// "PROCESS / NAME"
        Ref<String> title;
        /// The position of its location group. Locations without one share the position after the last.
        std::uint32_t process = 0;
    };

    /// On the root.
    static Catalog of(const Trace& trace);

    /// What users call a position in the list that `holds` names.
    [[nodiscard]] Ref<String> name_of(Holds holds, std::uint64_t position) const;

    /// All valid UTF-8.
    Strings texts;
    std::vector<LocationRow> locations;
    std::vector<Track> tracks;
    std::vector<RegionRow> regions;
    std::vector<CommunicatorRow> communicators;
    std::vector<MetricRow> metrics;
    FROOM_FIELDS(texts, locations, tracks, regions, communicators, metrics)
};

/// The members of a metric class or instance, which have a row each in `metrics`.
std::vector<MetricMember> members_of(const Definitions& definitions, const Metric& metric);

} // namespace froom::tables
