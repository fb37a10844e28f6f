#pragma once

#include "analysis/context.hpp"
#include "sinks/export/schema.hpp"

namespace froom::sinks::data {

/// What every rank needs of the definitions to make and encode rows. The lists are by position.
struct Catalog {
    /// A location as a viewer shows it.
    struct Track {
        /// "PROCESS / NAME"
        Ref<String> title;
        /// The position of its location group. Locations without one share the position after the last.
        std::uint32_t process = 0;
    };
    /// How a recorded value comes to be in its unit. Dividing keeps 1234 milliwatts at exactly 1.234.
    struct Scale {
        double factor = 1;
        double divisor = 1;
    };

    /// Collective.
    static Catalog share(parallel::World& world, const Trace& trace);

    /// What users call a position in the list that `holds` names.
    [[nodiscard]] Ref<String> name_of(Holds holds, std::uint64_t position) const;

    /// All valid UTF-8.
    Strings texts;
    std::vector<LocationRow> locations;
    std::vector<Track> tracks;
    std::vector<RegionRow> regions;
    std::vector<CommunicatorRow> communicators;
    std::vector<MetricRow> metrics;
    std::vector<Scale> scales;
    /// Where the rows of each Metric definition begin in `metrics`, and where those of the last end.
    std::vector<std::uint32_t> first_metric;
    FROOM_FIELDS(texts, locations, tracks, regions, communicators, metrics, scales, first_metric)
};

} // namespace froom::sinks::data
