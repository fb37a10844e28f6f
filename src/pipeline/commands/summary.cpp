#include "pipeline/commands/account.hpp"

#include "model/time_text.hpp"
#include "pipeline/commands/account_json.hpp"

namespace froom::pipeline {
namespace {

constexpr std::uint64_t summary_version = 1;

Json inputs_json(const Account& account) {
    const Span all = total_of(account.extents).span;
    Json inputs = Json::array();
    for (std::size_t index = 0; index < account.labels.size(); ++index) {
        Json& json = inputs.emplace_back(Json{{"label", account.labels[index]}});
        if (index < account.inputs.size()) {
            const InputFacts& input = account.inputs[index];
            json["path"] = input.located.path;
            json["format"] = input.format;
            json["producer"] = input.anchor.creator;
            json["locations"] = input.definitions[index_of(Kind::location)];
            json["clock"] = clock_json(input.clock);
        }
        const Extent& extent = account.extents.at(index);
        json["events"] = extent.events;
        if (!extent.span.empty()) {
            json["start_seconds"] = account.seconds(extent.span.first - all.first);
            json["end_seconds"] = account.seconds(extent.span.last - all.first);
        }
    }
    return inputs;
}

Json output_json(const OutputAccount& account) {
    constexpr std::array kinds{"archive", "data", "report"};
    Json json{{"path", account.output.path}, {"kind", kinds.at(static_cast<std::size_t>(account.output.kind))}};
    if (const auto& written = account.written) {
        json["locations"] = written->locations;
        json["linked_locations"] = written->linked;
        json["events"] = total_of(written->by_input).events;
        json["clock"] = clock_json(written->clock);
        json["definitions"] = definitions_json(written->definitions);
    }
    return json;
}

Json findings_json(const Findings& findings, Severity severity) {
    Json list = Json::array();
    for (const auto& [topic, counts] : findings.topics()) {
        for (const auto& [input, count] : topic.severity == severity ? counts : Findings::Counts()) {
            list.push_back({{"input", input.empty() ? Json() : Json(input)},
                            {"text", topic.text},
                            {"count", count == 0 ? Json() : Json(count)}});
        }
    }
    return list;
}

} // namespace

Json clock_json(const Clock& clock) {
    return {{"ticks_per_second", clock.rate},
            {"global_offset", clock.offset},
            {"length", clock.length},
            {"wall_clock", clock.realtime ? Json(format_date(*clock.realtime)) : Json()}};
}

Json definitions_json(const std::array<std::uint64_t, all_kinds>& counts) {
    Json json;
    for (std::size_t kind = 0; kind < all_kinds; ++kind) {
        json[plural_name(static_cast<Kind>(kind))] = counts[kind];
    }
    return json;
}

std::string summary_json(const Account& account, const Session& session) {
    std::array<std::uint64_t, all_kinds> definitions{};
    for (std::size_t kind = 0; kind < all_kinds; ++kind) {
        definitions[kind] = account.definitions_in(static_cast<Kind>(kind));
    }
    Json json{{"format", "froom-mpi summary"},
              {"version", summary_version},
              {"program_version", FROOM_VERSION},
              {"complete", !session.published().any(Severity::loss)},
              {"alignment", account.alignment.empty() ? "raw" : account.alignment},
              {"inputs", inputs_json(account)},
              {"in",
               {{"locations", account.unified[index_of(Kind::location)]},
                {"events", total_of(account.extents).events},
                {"bytes", account.bytes_in()},
                {"definitions", definitions_json(definitions)}}},
              {"inexact_matches", {{"regions", account.region_matches}, {"hosts", account.host_matches}}},
              {"outputs", Json::array()},
              {"notices", findings_json(session.published(), Severity::notice)},
              {"warnings", findings_json(session.published(), Severity::warning)},
              {"losses", findings_json(session.published(), Severity::loss)},
              {"phases", Json::array()},
              {"ranks", Json::array()}};
    for (const OutputAccount& output : account.outputs) {
        json["outputs"].push_back(output_json(output));
    }
    // The last one has only just begun.
    std::for_each(session.phases().begin(), session.phases().end() - 1, [&](const auto& phase) {
        json["phases"].push_back({{"name", phase.first}, {"seconds", phase.second}});
    });
    for (const RankLoad& rank : account.ranks) {
        json["ranks"].push_back({{"locations", rank.locations},
                                 {"load_bytes", rank.bytes},
                                 {"files_opened", rank.files_opened},
                                 {"files_examined", rank.files_examined},
                                 {"bytes_exchanged", rank.bytes_exchanged}});
    }
    return json_document(json);
}

} // namespace froom::pipeline
