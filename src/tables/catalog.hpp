#pragma once

#include "analysis/call_paths.hpp"
#include "model/activity.hpp"
#include "model/job_layout.hpp"
#include "tables/schema.hpp"

namespace froom::tables {

struct LocationRow {
    std::uint64_t id = 0;
    Ref<String> name, type, process, host, label;
    std::uint32_t input = 0;
    std::uint32_t mpi_rank = undefined32;
    std::uint32_t run = 0, rank = undefined32, device = undefined32;
    Ref<String> run_name;
};

struct RegionRow {
    std::uint32_t id = 0;
    Ref<String> name, canonical_name, paradigm, role, file;
    std::uint32_t begin_line = 0, end_line = 0;
    Ref<String> activity;
};

struct CommunicatorRow {
    std::uint32_t id = 0;
    Ref<String> name;
};

struct MetricRow {
    std::uint32_t id = 0;
    Ref<String> name, description, unit, mode, scope;
};

/// What the cells of all tables refer to. The lists are by position, and empty on all ranks but the root.
struct Catalog {
    /// `trace` must outlive this.
    explicit Catalog(const Trace& trace);

    /// The cell for a text.
    Ref<String> text(std::string_view content);
    /// What users read for a cell that is a text, a word or a reference. It is valid UTF-8.
    [[nodiscard]] std::string name_of(const Column& column, std::uint64_t cell) const;
    /// The regions of a call path from the outermost, between semicolons.
    [[nodiscard]] std::string path_name(std::uint64_t path) const;
    [[nodiscard]] std::uint64_t id_of_location(std::uint64_t position) const {
        return position < locations.size() ? locations[position].id : undefined64;
    }
    /// The position of its location group. Locations without one share the position after the last.
    [[nodiscard]] std::uint32_t process_of(Ref<Location> location) const {
        return std::min(definitions.locations[location].group.id,
                        static_cast<std::uint32_t>(definitions.location_groups.size()));
    }

    const Definitions& definitions;
    JobLayout layout;
    RegionKinds kinds;
    /// All valid UTF-8.
    Strings texts;
    std::vector<LocationRow> locations;
    std::vector<RegionRow> regions;
    std::vector<CommunicatorRow> communicators;
    std::vector<MetricRow> metrics;
    /// Filled by a producer that follows them.
    std::vector<analysis::CallPaths::Node> callpaths;
};

/// The name of what a value refers to; empty for a number.
std::string name_of_value(const Definitions& all, Value value);
template <class T>
std::string name_of_ref(const Definitions& all, Ref<T> ref) {
    return name_of_value(all, Value::of(ref));
}

/// The members of a metric class or instance, which have a row each in `metrics`.
std::vector<MetricMember> members_of(const Definitions& definitions, const Metric& metric);

} // namespace froom::tables
