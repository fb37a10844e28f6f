#include "sinks/diagnosis/diagnosis_output.hpp"

#include "analysis/diagnosis/digest.hpp"
#include "model/json.hpp"
#include "sinks/diagnosis/resources_output.hpp"

namespace froom::sinks {
namespace {

constexpr int diagnosis_version = 1;

Json efficiency_json(const analysis::Diagnosis& diagnosis, const std::optional<analysis::Efficiency>& efficiency) {
    Json json;
    if (efficiency) {
        json["seconds"] = diagnosis.seconds(static_cast<double>(efficiency->length));
        for (const auto& [name, value] : analysis::factors_of(*efficiency)) {
            json[name] = value;
        }
    }
    return json;
}

Json shares_json(const analysis::Diagnosis& diagnosis, const std::vector<analysis::RegionShare>& shares, bool on_path) {
    Json list = Json::array();
    for (const analysis::RegionShare& share : shares) {
        Json& entry = list.emplace_back();
        entry["region"] = share.region.defined() ? Json(diagnosis.name_of(share.region)) : Json();
        entry["seconds"] = diagnosis.seconds(share.time);
        if (on_path) {
            entry["imbalance_seconds"] = diagnosis.seconds(share.imbalance);
        }
        Json& locations = entry["locations"];
        for (const analysis::Share& part : share.locations) {
            const Standing& standing = diagnosis.layout[part.site.location];
            locations.push_back({{"name", diagnosis.location_names[part.site.location.id]},
                                 {"run", standing.run},
                                 {"rank", standing.has_rank() ? Json(standing.rank) : Json()},
                                 {"seconds", diagnosis.seconds(part.time)}});
        }
    }
    return list;
}

Json runs_json(const analysis::Diagnosis& diagnosis, const analysis::Digest& digest) {
    const auto seconds = [&](Ticks ticks) { return diagnosis.seconds(static_cast<double>(ticks)); };
    const Ticks origin = diagnosis.span().first;
    Json list = Json::array();
    for (const analysis::RunDiagnosis& run : diagnosis.runs) {
        const std::size_t index = list.size();
        list.push_back(
            {{"name", diagnosis.layout.runs[index].name},
             {"ranks", diagnosis.layout.runs[index].ranks},
             {"threads", run.threads},
             {"start_seconds", run.span.empty() ? Json() : Json(seconds(run.span.first - origin))},
             {"seconds", seconds(run.span.length())},
             {"gap_before_seconds", 0},
             {"critical_path_seconds", diagnosis.seconds(digest.path_by_run[index])},
             {"efficiency",
              {{"run", efficiency_json(diagnosis, run.whole)}, {"main", efficiency_json(diagnosis, run.main)}}}});
    }
    for (const auto& [span, before] : digest.gaps) {
        list[before]["gap_before_seconds"] = seconds(span.length());
    }
    return list;
}

} // namespace

std::string diagnosis_json(const analysis::Diagnosis& diagnosis) {
    const analysis::Digest digest(diagnosis);
    Json kinds = Json::array();
    for (const analysis::KindTotal& total : digest.kinds) {
        kinds.push_back({{"kind", name_of(total.kind)}, {"seconds", diagnosis.seconds(total.time)}});
    }
    return json_document({{"format", "froom-mpi analysis"},
                          {"version", diagnosis_version},
                          {"verdict", verdict_of(diagnosis)},
                          {"seconds", diagnosis.seconds(static_cast<double>(diagnosis.span().length()))},
                          {"thread_seconds", diagnosis.seconds(digest.time)},
                          {"waiting_seconds", diagnosis.seconds(digest.waiting)},
                          {"runs", runs_json(diagnosis, digest)},
                          {"waits", kinds},
                          {"blame", shares_json(diagnosis, digest.causes, false)},
                          {"critical_path", shares_json(diagnosis, digest.path, true)},
                          {"gpus", gpus_json(diagnosis)},
                          {"steps", steps_json(diagnosis)},
                          {"energy", energy_json(diagnosis)},
                          {"caveats", diagnosis.caveats}});
}

} // namespace froom::sinks
