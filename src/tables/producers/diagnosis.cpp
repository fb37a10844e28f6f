#include "analysis/diagnosis/digest.hpp"
#include "tables/collection.hpp"

#include <cmath>

namespace froom::tables {
namespace {

struct WaitRow {
    Ref<Location> location;
    std::uint64_t count = 0;
    Ticks time = 0;
    Ref<Region> region;
    std::uint32_t callpath = 0;
    Ref<String> kind;
};

struct BlameRow {
    Ref<Location> location;
    Ticks time = 0;
    Ref<Region> region;
    std::uint32_t callpath = 0;
};

struct CriticalPathRow : BlameRow {};

struct EfficiencyRow {
    double value = 0;
    std::uint32_t run = 0;
    Ref<String> scope, factor;
};

/// What rounding takes from one row goes to the next, so the sum stays true.
template <class Row>
std::vector<Row> share_rows(const std::vector<analysis::Share>& shares) {
    std::vector<Row> rows;
    double carried = 0;
    for (const analysis::Share& share : shares) {
        const double time = std::max(0.0, std::round(share.time + carried));
        carried += share.time - time;
        if (time != 0) {
            rows.push_back(
                {BlameRow{share.site.location, static_cast<Ticks>(time), share.site.region, share.site.path}});
        }
    }
    return rows;
}

void make_diagnosis(Collection& collection) {
    // The collection's own reading reports what is odd about the events.
    Findings repeated;
    analysis::Diagnosis diagnosis =
        analysis::diagnose({collection.context.world, repeated}, collection.trace, analysis::Detail::call_paths);
    for (const std::string& caveat : diagnosis.caveats) {
        collection.context.findings.note(Severity::notice, "", caveat.substr(0, caveat.size() - 1));
    }
    collection.catalog.callpaths = std::move(diagnosis.callpaths);

    std::vector<WaitRow> waits;
    for (const auto& [site, kind, count, time] : diagnosis.waits) {
        waits.push_back({site.location, count, time, site.region, site.path, collection.text(name_of(kind))});
    }
    std::vector<EfficiencyRow> factors;
    for (std::uint32_t run = 0; run < diagnosis.runs.size(); ++run) {
        const auto add = [&](std::string_view scope, const std::optional<analysis::Efficiency>& efficiency) {
            for (const auto& [name, value] : efficiency ? factors_of(*efficiency) : analysis::NamedFactors()) {
                factors.push_back({value, run, collection.text(scope), collection.text(name)});
            }
        };
        add("run", diagnosis.runs[run].whole);
        add("main", diagnosis.runs[run].main);
    }
    collection.fill(waits);
    collection.fill(share_rows<BlameRow>(diagnosis.blame));
    collection.fill(share_rows<CriticalPathRow>(diagnosis.critical_path));
    collection.fill(factors);
}

} // namespace

// clang-format off
Schema waits_table() {
    using Row = WaitRow;
    return {"waits", "waiting total", "Time spent waiting, by location, call path and kind",
            typeid(Row), sizeof(Row), make_diagnosis, {
        FROOM_COLUMN(location, location, "The location that waits"),
        FROOM_COLUMN(region, region, "The call that waits"),
        FROOM_COLUMN(callpath, callpath, "Its call path"),
        FROOM_COLUMN(kind, text, "What it waits for, such as late_sender"),
        FROOM_COLUMN(count, number, "How many calls waited"),
        FROOM_COLUMN(time, duration, "For how long in all")}};
}

Schema blame_table() {
    using Row = BlameRow;
    return {"blame", "blame total", "The waiting that each call path causes, directly or through other waits",
            typeid(Row), sizeof(Row), make_diagnosis, {
        FROOM_COLUMN(location, location, "The location to blame, or -1 where the trail ends in waiting of unknown cause"),
        FROOM_COLUMN(region, region, "The region to blame, or -1 outside all regions"),
        FROOM_COLUMN(callpath, callpath, "Its call path"),
        FROOM_COLUMN(time, duration, "Its share of all waiting but the unknown")}};
}

Schema critical_path_table() {
    using Row = BlameRow;
    return {"critical_path", "critical path total", "The time on the critical path, by location and call path",
            typeid(CriticalPathRow), sizeof(Row), make_diagnosis, {
        FROOM_COLUMN(location, location, "The location"),
        FROOM_COLUMN(region, region, "The region, or -1 outside all regions"),
        FROOM_COLUMN(callpath, callpath, "Its call path"),
        FROOM_COLUMN(time, duration, "How long the path runs there")}};
}

Schema efficiency_table() {
    using Row = EfficiencyRow;
    return {"efficiency", "efficiency factor", "The POP factors of each run",
            typeid(Row), sizeof(Row), make_diagnosis, {
        FROOM_COLUMN(run, number, "The run"),
        FROOM_COLUMN(scope, text, "run, or main for the time between MPI_Init and MPI_Finalize"),
        FROOM_COLUMN(factor, text, "Its name, such as load_balance"),
        FROOM_COLUMN(value, real, "1 is perfect")}};
}
// clang-format on

} // namespace froom::tables
