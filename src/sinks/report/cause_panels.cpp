#include "analysis/overview/rerun.hpp"
#include "sinks/diagnosis/diagnosis_output.hpp"
#include "sinks/diagnosis/phrases.hpp"
#include "sinks/report/json.hpp"
#include "sinks/report/panels.hpp"

#include <cmath>

namespace froom::sinks::report {
namespace {

using analysis::Diagnosis;

/// Finds the stretches of a diagnosis in the timeline, which shows the times as recorded.
class Places {
public:
    Places(const Subject& subject, const Diagnosis& diagnosis) : frame_(subject.frame), diagnosis_(diagnosis) {
        for (const analysis::MovedClock& clock : diagnosis.repair.moved) {
            offsets_[clock_of(clock.location)] = clock.offset;
        }
    }

    /// Its row, and its ends on the axis; null if it has no row.
    [[nodiscard]] std::string json(Ref<Location> location, const Span& span) const {
        if (!location.defined() || span.empty() || frame_.rows.of_location[location.id] == undefined32) {
            return "null";
        }
        const auto moved = offsets_.find(clock_of(location));
        const double seconds = diagnosis_.repair.lift + (moved == offsets_.end() ? 0 : moved->second);
        const auto shift = static_cast<Wide>(seconds * static_cast<double>(diagnosis_.resolution));
        const auto place = [&](Ticks time) {
            return frame_.axis.share_at(static_cast<Ticks>(std::clamp<Wide>(time - shift, 0, undefined64)));
        };
        return fmt::format("[{},{:.10g},{:.10g}]", frame_.rows.of_location[location.id], place(span.first),
                           place(span.last));
    }

private:
    using ClockKey = std::pair<Ref<LocationGroup>, std::uint32_t>;

    [[nodiscard]] ClockKey clock_of(Ref<Location> location) const {
        return {frame_.job[location].process, frame_.job[location].device};
    }

    const Frame& frame_;
    const Diagnosis& diagnosis_;
    std::map<ClockKey, double> offsets_;
};

std::string factors_json(std::string_view name, double seconds, const analysis::Factors& factors,
                         std::optional<double> serialization = {}, std::optional<double> transfer = {}) {
    const std::array numbers{seconds,
                             factors.parallel,
                             factors.load_balance,
                             factors.communication,
                             serialization.value_or(NAN),
                             transfer.value_or(NAN)};
    return fmt::format("[{},{}]", script_text(name, 100), json_list(numbers, json_number));
}

/// Of the longest runs, in their order.
std::string efficiency_json(const Subject& subject, const Diagnosis& diagnosis, const Places& places) {
    constexpr std::size_t most_runs = 32;
    std::vector<std::size_t> runs;
    for (std::size_t run = 0; run < diagnosis.runs.size(); ++run) {
        if (diagnosis.runs[run].whole && diagnosis.runs[run].threads >= 2) {
            runs.push_back(run);
        }
    }
    std::stable_sort(runs.begin(), runs.end(), [&](std::size_t a, std::size_t b) {
        return diagnosis.runs[a].span.length() > diagnosis.runs[b].span.length();
    });
    runs.resize(std::min(runs.size(), most_runs));
    std::sort(runs.begin(), runs.end());
    return json_list(runs, [&](std::size_t index) {
        const analysis::RunDiagnosis& run = diagnosis.runs[index];
        std::vector<std::string> lines;
        const auto add = [&](std::string_view name, const analysis::Efficiency& one) {
            lines.push_back(factors_json(name, subject.frame.axis.seconds(one.length), one.overall, one.serialization,
                                         one.transfer));
        };
        add(diagnosis.layout.runs[index].name, *run.whole);
        const analysis::Efficiency& inner = run.main ? *run.main : *run.whole;
        if (run.main) {
            add("MPI_Init to MPI_Finalize", inner);
        }
        if (inner.mpi && inner.openmp) {
            lines.push_back(factors_json("due to MPI", NAN, *inner.mpi));
            lines.push_back(factors_json("due to OpenMP", NAN, *inner.openmp));
        }
        return JsonObject()("lines", json_list(lines))("busiest", places.json(inner.busiest, run.span)).text();
    });
}

/// The first few of the rows that matter, each with its words, its seconds and its place.
template <class Row, class Describe>
std::string shares_list(const Diagnosis& diagnosis, const std::vector<Row>& rows, double whole, Describe describe) {
    constexpr std::size_t most_lines = 5;
    std::vector<std::string> lines;
    for (std::size_t at = 0; at < std::min(rows.size(), most_lines) && (at == 0 || rows[at].time >= 0.01 * whole);
         ++at) {
        const auto [words, place] = describe(rows[at]);
        lines.push_back(
            fmt::format("[{},{},{}]", script_text(words, 300), json_number(diagnosis.seconds(rows[at].time)), place));
    }
    return JsonObject()("seconds", diagnosis.seconds(whole))("lines", json_list(lines)).text();
}

} // namespace

std::string cause_json(const Subject& subject, const Diagnosis& diagnosis) {
    const analysis::Digest digest(diagnosis);
    if (digest.path.empty()) {
        return "null";
    }
    const Places places(subject, diagnosis);
    const auto describe_share = [&](const analysis::RegionShare& share) {
        const analysis::Share& worst = share.locations.front();
        return std::pair(region_and_place(diagnosis, share), places.json(worst.site.location, worst.worst));
    };
    const auto describe_kind = [&](const analysis::KindTotal& total) {
        return std::pair(
            fmt::format("{}, mostly in {}", phrase_for(total.kind), brief_name(diagnosis.name_of(total.region))),
            "null");
    };
    std::vector<std::string> caveats = diagnosis.caveats;
    if (diagnosis.repair.changed()) {
        caveats.emplace_back(
            "The panels below show the times as recorded. With --repair-clocks they are drawn repaired.");
    }
    if (std::any_of(diagnosis.waits.begin(), diagnosis.waits.end(), [&](const analysis::WaitSum& sum) {
            return diagnosis.kinds[sum.site.region].runtime == Runtime::ccl &&
                   diagnosis.layout[sum.site.location].role == LocationRole::worker;
        })) {
        caveats.emplace_back("The waiting is on helper threads. A main thread that sleeps meanwhile is in no recorded "
                             "call, so the panels below draw it as at work.");
    }
    JsonObject object;
    object("verdict", script_text(verdict_of(diagnosis), 2000));
    object("caveats", json_list(caveats, [](const std::string& caveat) { return script_text(caveat, 1000); }));
    object("efficiency", efficiency_json(subject, diagnosis, places));
    object("waiting", shares_list(diagnosis, digest.kinds, digest.waiting, describe_kind));
    object("blame", shares_list(diagnosis, digest.causes, digest.waiting, describe_share));
    object("path", shares_list(diagnosis, digest.path, digest.path_length, describe_share));
    object("route", json_list(diagnosis.route, [&](const analysis::PathStretch& stretch) {
               return places.json(stretch.location, stretch.span);
           }));
    return object.text();
}

std::string iterations_json(const Subject& subject, const MainLoops& loops) {
    return json_list(loops, [&](const auto& entry) {
        const MainLoop& loop = entry.second;
        std::vector<Ticks> borders = loop.starts;
        borders.push_back(loop.end);
        JsonObject object;
        object("input", entry.first)("name", script_text(subject.names.location(loop.location), 60));
        object("count", loop.count)("stride", loop.stride);
        return object("borders",
                      json_list(borders, [&](Ticks time) { return json_number(subject.frame.axis.share_at(time)); }))
            .text();
    });
}

std::string rerun_json(const Diagnosis& diagnosis) {
    constexpr std::size_t most_lines = 5;
    const auto comparison = compare_with_rerun(diagnosis);
    if (!comparison) {
        return "null";
    }
    const auto line = [](std::string_view name, double before, double after) {
        return fmt::format("[{},{},{}]", script_text(name, 300), json_number(before), json_number(after));
    };
    const auto first_few = [&](const auto& changes) {
        return std::span(changes).first(std::min(changes.size(), most_lines));
    };
    const analysis::RunChange& run = comparison->runs.at(0);
    const analysis::Factors& before = run.efficiency[0]->overall;
    const analysis::Factors& after = run.efficiency[1]->overall;
    JsonObject object;
    object("names", json_list(run.name, [](const std::string& name) { return script_text(name, 100); }));
    object("lengths",
           json_list(comparison->totals, [](const analysis::JobTotals& totals) { return json_number(totals.length); }));
    object("factors", json_list(std::vector{line("parallel", before.parallel, after.parallel),
                                            line("load balance", before.load_balance, after.load_balance),
                                            line("communication", before.communication, after.communication)}));
    object("regions", json_list(first_few(comparison->regions), [&](const analysis::RegionChange& change) {
               return line(change.name, change.times[0] ? change.times[0]->most : NAN,
                           change.times[1] ? change.times[1]->most : NAN);
           }));
    object("waits", json_list(first_few(comparison->waits), [&](const analysis::WaitChange& change) {
               return line(phrase_for(change.kind), change.time[0], change.time[1]);
           }));
    return object.text();
}

} // namespace froom::sinks::report
