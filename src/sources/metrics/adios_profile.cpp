// ADIOS2's BP engines leave profiling.json in their output: an array with one object for each rank, which holds
// totals, some of them in nested objects.

#include "model/error.hpp"
#include "sources/json/json_stream.hpp"
#include "sources/metrics/cells.hpp"
#include "sources/metrics/readers.hpp"
#include "sources/metrics/time_reader.hpp"

#include <re2/re2.h>

#include <map>

namespace froom::sources::metrics {
namespace {

Quantity adios_quantity(const std::string& name, OTF2_Type type) {
    constexpr std::array<std::pair<std::string_view, const char*>, 7> units{
        {{"_mus", "us"}, {"_ms", "ms"}, {"_s", "s"}, {"_m", "min"}, {"_h", "h"}, {"bytes", "B"}, {"", "#"}}};
    const auto* unit =
        std::find_if(units.begin(), units.end(), [&](const auto& row) { return name.ends_with(row.first); });
    const OTF2_MetricMode mode = name == "threads" ? OTF2_METRIC_ABSOLUTE_POINT : OTF2_METRIC_ACCUMULATED_START;
    return {"ADIOS2 " + name, unit->second, mode, type};
}

/// The object of one rank.
struct RankEntry {
    std::optional<std::int64_t> rank;
    std::string start;
    std::map<std::string, Value> totals;
    /// The kind and file of each transport.
    std::map<std::string, std::string> descriptions;
    std::uint64_t skipped = 0;

    void take(const std::string& name, const json::Token& value) {
        if (name == "rank") {
            rank = value.integer();
        } else if (name == "start") {
            start = value.text;
        } else {
            take_total(name, value, 0);
        }
    }

    /// BP5 gives each timer twice, as "ES_mus" and as "ES": {"mus"}, so both get the first name.
    void take_total(const std::string& name, const json::Token& value, unsigned depth) {
        constexpr unsigned deepest = 4;
        if (value.kind == json::Token::Kind::object && depth < deepest) {
            json::for_each_member(value, [&](std::string_view key, const json::Token& inner) {
                take_total(name + (is_one_of(key, "mus ms s nCalls") ? "_" : ".") + printable(key), inner, depth + 1);
            });
        } else if (const auto number = value.is_container() ? std::nullopt : parse_number(value.text)) {
            const auto [known, added] = totals.try_emplace(name, number->value);
            skipped += added || known->second == number->value ? 0U : 1U;
        } else if (value.kind == json::Token::Kind::string && depth == 1) {
            std::string& description = descriptions[name.substr(0, name.find('.'))];
            description.append(description.empty() ? "" : " ").append(printable(value.text));
        } else {
            ++skipped;
        }
    }
};

RankEntry read_rank_entry(json::Cursor& cursor) {
    RankEntry entry;
    cursor.members([&](std::string_view key) { entry.take(printable(key), cursor.value()); });
    return entry;
}

} // namespace

bool is_adios_profile(std::string_view head) {
    static const RE2 array_of_objects(R"(^\s*\[\s*\{)", RE2::Latin1);
    static const RE2 rank(R"("rank"\s*:)", RE2::Latin1);
    static const RE2 total(R"((?:mus"|bytes"|nCalls"|ms")\s*:)", RE2::Latin1);
    static const RE2 chrome_phase(R"("ph"\s*:)", RE2::Latin1);
    const std::string text(without_byte_order_mark(head));
    return RE2::PartialMatch(text, array_of_objects) && RE2::PartialMatch(text, rank) &&
           RE2::PartialMatch(text, total) && !RE2::PartialMatch(text, chrome_phase);
}

Recording read_adios_profile(const Request& request, const std::string& host, Pass& pass) {
    Recorder recorder(request);
    TimeReader times(request, {});
    bool dated = false;
    salvaging(request, pass.findings, [&] {
        json::Stream stream(request.path, pass);
        stream.take('[');
        for (std::uint64_t position = 1; !stream.take(']'); ++position) {
            RankEntry entry = stream.record(read_rank_entry);
            if (entry.rank.value_or(-1) < 0) {
                fail("{}: entry {} of this ADIOS2 profile has no rank.", request.path, position);
            }
            const auto rank = static_cast<std::uint64_t>(*entry.rank);
            const auto series =
                recorder.series({host, fmt::format("ADIOS2 rank {}", rank), rank, "ADIOS2 " + request.label});
            // The array opens on a line of its own, and each entry takes one more.
            const auto start = times.read(entry.start, {}, position + 1);
            dated = dated || start;
            if (!start && dated) {
                fail("{}: rank {} has no readable start time, unlike those before it.", request.path, rank);
            }
            for (const auto& [name, value] : entry.totals) {
                Quantity quantity = adios_quantity(name, value.type);
                quantity.description = entry.descriptions[name.substr(0, name.find('.'))];
                recorder.add(recorder.channel(series, recorder.quantity(quantity)), start.value_or(0), value);
            }
            pass.findings.count(Severity::warning, request.label, "entries that are no totals, skipped", entry.skipped);
            stream.end_element(']');
        }
        stream.expect_end();
    });
    times.report(pass.findings);
    Recording recording = std::move(recorder).finish("ADIOS2 profile", pass);
    recording.catalogue.timing = times.timing(recording.span());
    recording.catalogue.totals = true;
    return recording;
}

} // namespace froom::sources::metrics
