#include "pipeline/commands/account.hpp"

#include "pipeline/commands/json_writer.hpp"

namespace froom::pipeline {
namespace {

constexpr std::uint64_t summary_version = 1;

void put_inputs(JsonWriter& json, const Account& account) {
    const Span all = total_of(account.extents).span;
    for (std::size_t index = 0; index < account.labels.size(); ++index) {
        json.object(nullptr, [&] {
            json.put("label", account.labels[index]);
            if (index < account.inputs.size()) {
                const InputFacts& input = account.inputs[index];
                json.put("path", input.located.path);
                json.put("format", input.format);
                json.put("producer", input.anchor.creator);
                json.put("locations", input.definitions[index_of(Kind::location)]);
                json.put_clock(input.clock);
            }
            const Extent& extent = account.extents.at(index);
            json.put("events", extent.events);
            if (!extent.span.empty()) {
                json.put("start_seconds", account.seconds(extent.span.first - all.first));
                json.put("end_seconds", account.seconds(extent.span.last - all.first));
            }
        });
    }
}

void put_output(JsonWriter& json, const OutputAccount& account) {
    constexpr std::array kinds{"archive", "data", "report"};
    json.put("path", account.output.path);
    json.put("kind", kinds.at(static_cast<std::size_t>(account.output.kind)));
    if (const auto& written = account.written) {
        json.put("locations", written->locations);
        json.put("linked_locations", written->linked);
        json.put("events", total_of(written->by_input).events);
        json.put_clock(written->clock);
        json.put_definitions("definitions", written->definitions);
    }
}

void put_findings(JsonWriter& json, const Findings& findings, Severity severity) {
    for (const auto& entry : findings.topics()) {
        for (const auto& counted : entry.first.severity == severity ? entry.second : Findings::Counts()) {
            json.object(nullptr, [&] {
                counted.first.empty() ? json.put_null("input") : json.put("input", counted.first);
                json.put("text", entry.first.text);
                counted.second == 0 ? json.put_null("count") : json.put("count", counted.second);
            });
        }
    }
}

void put_rank(JsonWriter& json, const RankLoad& rank) {
    json.put("locations", rank.locations);
    json.put("load_bytes", rank.bytes);
    json.put("files_opened", rank.files_opened);
    json.put("files_examined", rank.files_examined);
    json.put("bytes_exchanged", rank.bytes_exchanged);
}

} // namespace

std::string summary_json(const Account& account, const Session& session) {
    JsonWriter json("froom-mpi summary", summary_version);
    json.put("program_version", FROOM_VERSION);
    json.put_flag("complete", !session.published().any(Severity::loss));
    json.put("alignment", account.alignment);
    json.list("inputs", [&] { put_inputs(json, account); });
    json.object("in", [&] {
        std::array<std::uint64_t, all_kinds> definitions{};
        for (std::size_t kind = 0; kind < all_kinds; ++kind) {
            definitions[kind] = account.definitions_in(static_cast<Kind>(kind));
        }
        json.put("locations", account.unified[index_of(Kind::location)]);
        json.put("events", total_of(account.extents).events);
        json.put("bytes", account.bytes_in());
        json.put_definitions("definitions", definitions);
    });
    json.object("inexact_matches", [&] {
        json.put("regions", account.region_matches);
        json.put("hosts", account.host_matches);
    });
    json.list("outputs", [&] {
        for (const OutputAccount& output : account.outputs) {
            json.object(nullptr, [&] { put_output(json, output); });
        }
    });
    json.list("notices", [&] { put_findings(json, session.published(), Severity::notice); });
    json.list("warnings", [&] { put_findings(json, session.published(), Severity::warning); });
    json.list("losses", [&] { put_findings(json, session.published(), Severity::loss); });
    json.list("phases", [&] {
        // The last one has only just begun.
        std::for_each(session.phases().begin(), session.phases().end() - 1, [&](const auto& phase) {
            json.object(nullptr, [&] {
                json.put("name", phase.first);
                json.put("seconds", phase.second);
            });
        });
    });
    json.list("ranks", [&] {
        for (const RankLoad& rank : account.ranks) {
            json.object(nullptr, [&] { put_rank(json, rank); });
        }
    });
    return json.finish();
}

} // namespace froom::pipeline
