#include "options/options.hpp"

#include "model/error.hpp"

namespace froom::options {
namespace {

template <class Kind>
Operator row(std::string_view name, Options (*members)(Kind&)) {
    return {name, Kind(), [members](Step& step) { return members(std::get<Kind>(step)); }};
}

void parse_regions(Connect& step, const std::string& text) {
    const std::size_t sign = text.find('=');
    if (sign == std::string::npos || sign == 0) {
        refuse_value("connect", "SEND_REGION=RECV_REGION", text);
    }
    step.send_region = text.substr(0, sign);
    step.receive_region = text.substr(sign + 1);
}

/// Names such as `operator==` have the sign too.
Classify parse_activity(const std::string& text) {
    const std::size_t sign = text.rfind('=');
    if (sign == std::string::npos || sign == 0) {
        refuse_value("activity", "GLOB=KIND, such as 'halo_*=communication'", text);
    }
    return {text.substr(0, sign), text.substr(sign + 1)};
}

void add_ranks(Select& step, const std::string& ranks) {
    if (ranks.empty()) {
        fail<UsageError>("--keep-ranks has an empty value.");
    }
    step.keep_ranks += (step.keep_ranks.empty() ? "" : ",") + ranks;
}

/// The regular expression ends at the first `=` that no backslash escapes.
Rename parse_rename(const std::string& text) {
    const std::size_t colon = text.find(':');
    for (std::size_t at = colon; colon != std::string::npos && at < text.size(); ++at) {
        if (text[at] == '\\') {
            ++at;
        } else if (text[at] == '=') {
            return {text.substr(0, colon), text.substr(colon + 1, at - colon - 1), text.substr(at + 1)};
        }
    }
    refuse_value("rename", "KIND:REGEX=TEXT, such as 'regions:_v[0-9]+$='", text);
}

} // namespace

// clang-format off
const std::vector<Operator>& all_operators() {
    static const std::vector<Operator> rows{
        row<Connect>("connect", [](Connect& step) -> Options { return {
            {"connect", Parsed{[&step](const std::string& text) { parse_regions(step, text); }, true},
             "SEND_REGION=RECV_REGION", "turn the calls of two regions into messages"},
            {{"", "send_region"}, Required{&step.send_region}},
            {{"", "receive_region"}, Required{&step.receive_region}},
            {{"connect-key", "key"}, &step.key, "ATTRIBUTE", "pair only calls that agree in this attribute"}}; }),
        row<RepairClocks>("repair_clocks", [](RepairClocks& /*step*/) -> Options { return {
            {"repair-clocks", Bare(), "", "move clocks so that no message or collective ends before it begins"}}; }),
        row<Cut>("cut", [](Cut& step) -> Options { return {
            {"from", &step.from, "TIME", "keep what follows this time since the start: 1.5s, 20%"},
            {"to", &step.to, "TIME", "keep what precedes this time since the start"},
            {"iterations", &step.iterations, "RANGE", "keep these iterations of the main loop, on every rank: 10-12"}}; }),
        row<Select>("select", [](Select& step) -> Options { return {
            {"keep-locations", &step.keep_locations, "GLOB", "keep the locations whose LABEL/GROUP/LOCATION matches"},
            {"drop-locations", &step.drop_locations, "GLOB", "drop the locations that match; type:metric names a type"},
            {"keep-ranks", Parsed{[&step](const std::string& ranks) { add_ranks(step, ranks); }}, "LIST",
             "keep these ranks of the merged trace: 0-15,32"},
            {{"", "keep_ranks"}, &step.keep_ranks}}; }),
        row<Filter>("filter", [](Filter& step) -> Options { return {
            {"drop-regions", &step.drop_regions, "GLOB", "drop the calls of these regions"},
            {{"filter", "file"}, Path{&step.file}, "FILE", "drop the regions that a Score-P filter file excludes"},
            {"min-duration", &step.min_duration, "TIME", "drop shorter calls: 10us"},
            {"drop-records", &step.drop_records, "KINDS",
             "drop any of metrics, io, mpi, messages, collectives, rma, threads, tasks, locks, regions, samples, "
             "parameters, program, measurement, attributes, markers"}}; }),
        row<Classify>("classify", [](Classify& step) -> Options { return {
            {"activity", Parsed{[&step](const std::string& text) { step = parse_activity(text); }, true}, "GLOB=KIND",
             "count these regions as work, communication, synchronisation, io, idle or annotation"},
            {{"", "regions"}, Required{&step.regions}},
            {{"", "activity"}, Required{&step.activity}}}; }),
        row<Rename>("rename", [](Rename& step) -> Options { return {
            {"rename", Parsed{[&step](const std::string& text) { step = parse_rename(text); }, true},
             "KIND:REGEX=TEXT", "rename regions, hosts, processes, locations or metrics"},
            {{"", "kind"}, Required{&step.kind}},
            {{"", "pattern"}, Required{&step.pattern}},
            {{"", "replacement"}, Required{&step.replacement}}}; }),
        row<Anonymize>("anonymize", [](Anonymize& step) -> Options { return {
            {"anonymize", Bare(), "", "replace the names that give a site or a code away"},
            {{"anonymize-map", "map_file"}, Path{&step.map_file}, "FILE",
             "anonymize, and keep the aliases in this file"},
            {{"anonymize-keep", "keep"}, &step.keep, "GLOB", "anonymize, but keep the texts that match"},
            {{"anonymize-hide", "hide"}, &step.hide, "GLOB", "anonymize, and also replace the texts that match"}}; }),
    };
    return rows;
}
// clang-format on

} // namespace froom::options
