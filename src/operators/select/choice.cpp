#include "operators/select/choice.hpp"

#include "model/error.hpp"
#include "model/job_layout.hpp"
#include "model/patterns.hpp"
#include "model/text.hpp"
#include "operators/operators.hpp"

#include <set>

namespace froom::operators {
namespace selecting {
namespace {

struct RankRange {
    std::uint64_t first = 0;
    std::uint64_t last = 0;
    std::string text;
};

std::vector<RankRange> parse_ranks(const std::string& list) {
    const auto number = [&](std::string_view text) {
        const auto value = whole_number<std::uint64_t>(trimmed(text));
        if (!value) {
            fail<UsageError>("'{}' is no list of ranks.\n  Write it as in 0-15,32.", list);
        }
        return *value;
    };
    std::vector<RankRange> ranges;
    for (const std::string_view part : list.empty() ? std::vector<std::string_view>() : comma_separated(list)) {
        const std::size_t dash = part.find('-');
        ranges.push_back({number(part.substr(0, dash)),
                          number(dash == std::string_view::npos ? part : part.substr(dash + 1)), std::string(part)});
        if (ranges.back().first > ranges.back().last) {
            fail<UsageError>("in the ranks '{}', {} runs backwards.", list, part);
        }
    }
    return ranges;
}

void warn_of_missing_ranks(const RankRange& range, const std::set<std::uint64_t>& ranks, Findings& findings) {
    const auto found =
        static_cast<std::uint64_t>(std::distance(ranks.lower_bound(range.first), ranks.upper_bound(range.last)));
    if (found > range.last - range.first) {
        return;
    }
    const bool has_gaps = !ranks.empty() && *ranks.rbegin() >= ranks.size();
    const char* fault = has_gaps ? "names ranks that are missing" : "goes beyond the last rank";
    findings.note(Severity::warning, "",
                  fmt::format("--keep-ranks: '{}' {}; the trace has {}{}", range.text,
                              found == 0 ? "matches no rank" : fault, counted(ranks.size(), "rank"),
                              has_gaps ? fmt::format(", from {} to {}", *ranks.begin(), *ranks.rbegin()) : ""));
}

/// A rank has all locations of its process, and of the groups that this created, such as GPU contexts.
Choice locations_of_ranks(const std::string& list, const JobLayout& layout, Findings& findings) {
    std::set<std::uint64_t> ranks;
    for (const Standing& standing : layout.locations) {
        ranks.insert(standing.trace_rank);
    }
    ranks.erase(undefined32);
    std::set<std::uint64_t> wanted;
    for (const RankRange& range : parse_ranks(list)) {
        warn_of_missing_ranks(range, ranks, findings);
        wanted.insert(ranks.lower_bound(range.first), ranks.upper_bound(range.last));
    }
    Choice chosen;
    chosen.reserve(layout.locations.size());
    for (const Standing& standing : layout.locations) {
        chosen.push_back(wanted.contains(standing.trace_rank) ? 1 : 0);
    }
    return chosen;
}

std::string_view process_name(const Location& location, const Trace& trace) {
    const LocationGroup* group = trace.definitions.location_groups.find(location.group);
    const std::string_view name = group == nullptr ? "" : trace.definitions.strings[group->name];
    return name.substr(label_prefix_length(name, trace.labels.at(index_of(location.input)), trace.labels.size()));
}

std::string path_of(const Location& location, const Trace& trace) {
    return fmt::format("{}/{}/{}", trace.labels.at(index_of(location.input)), process_name(location, trace),
                       trace.definitions.strings[location.name]);
}

/// A location also goes by the label that it had in an earlier merge, by the name of its run, and by its
/// input's second label.
std::vector<std::string> paths_of(const Location& location, const Trace& trace, const Value& origin,
                                  const std::string& run) {
    const Strings& strings = trace.definitions.strings;
    const std::string& label = trace.labels.at(index_of(location.input));
    const std::string first(origin.type == OTF2_TYPE_STRING ? strings[Ref<String>(origin.bits)] : label);
    std::string_view process = process_name(location, trace);
    if (const std::size_t at = process.find(first + ": "); at != std::string_view::npos && first != label) {
        process.remove_prefix(at + first.size() + 2);
    }
    std::vector<std::string> paths{path_of(location, trace)};
    const auto second = trace.second_labels.find(label);
    for (const std::string& name : {first, run, second == trace.second_labels.end() ? label : second->second}) {
        if (name != label) {
            paths.push_back(fmt::format("{}/{}/{}", name, process, strings[location.name]));
        }
    }
    return paths;
}

/// "type:metric" and the like count only as a whole pattern, so that no wildcard meets them.
bool match_type(Globs& globs, const std::vector<std::string>& patterns, const Location& location) {
    constexpr std::array names{"type:unknown", "type:cpu_thread", "type:accelerator_stream", "type:metric"};
    const char* const name = names[location.type < names.size() ? location.type : 0];
    return std::count(patterns.begin(), patterns.end(), name) != 0 && globs.match(name);
}

} // namespace

Choice choose_locations(const Select& step, const Trace& trace, Findings& findings) {
    const auto& locations = trace.definitions.locations.rows;
    Globs keep(step.keep_locations, Globs::Reach::leading_parts);
    Globs drop(step.drop_locations, Globs::Reach::leading_parts);
    const JobLayout layout(trace.definitions, trace.labels);
    const std::vector<Value> origins = location_property(trace.definitions, origin_label_property);
    Choice chosen = locations_of_ranks(step.keep_ranks, layout, findings);
    const bool keeps_all = keep.empty() && step.keep_ranks.empty();
    for (std::size_t id = 0; id < locations.size(); ++id) {
        bool wanted = match_type(keep, step.keep_locations, locations[id]) || chosen[id] != 0 || keeps_all;
        bool unwanted = match_type(drop, step.drop_locations, locations[id]);
        for (const std::string& path :
             paths_of(locations[id], trace, origins[id], layout.runs[layout.locations[id].run].name)) {
            wanted = keep.match(path) || wanted;
            unwanted = drop.match(path) || unwanted;
        }
        chosen[id] = wanted && !unwanted ? 1 : 0;
    }
    keep.warn_of_unmatched(findings, "--keep-locations", "location");
    drop.warn_of_unmatched(findings, "--drop-locations", "location");
    return chosen;
}

void require_any(const Choice& chosen, const Trace& trace) {
    if (!chosen.empty() && std::count(chosen.begin(), chosen.end(), 1) == 0) {
        fail("the selection keeps none of the {}.\n  Patterns match LABEL/GROUP/LOCATION, such as '{}'. Ranks count "
             "from 0.",
             counted(chosen.size(), "location"), path_of(trace.definitions.locations.rows.front(), trace));
    }
}

} // namespace selecting

void validate(const Select& step) {
    selecting::parse_ranks(step.keep_ranks);
}

} // namespace froom::operators
