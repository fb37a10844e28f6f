#include "operators/select/choice.hpp"

#include "model/error.hpp"
#include "model/patterns.hpp"
#include "model/text.hpp"
#include "operators/common/needed.hpp"
#include "operators/operators.hpp"

#include <charconv>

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
        std::uint64_t value = 0;
        text = trimmed(text);
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error != std::errc() || end != text.data() + text.size()) {
            fail<UsageError>("'{}' is no list of ranks.\n  Write it as in 0-15,32.", list);
        }
        return value;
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

/// A rank has all locations of its process, and of the groups that this created, such as GPU contexts.
Choice locations_of_ranks(const std::string& list, const Definitions& definitions, Findings& findings) {
    const Group* world = definitions.groups.find(comm_locations_of(definitions, OTF2_PARADIGM_MPI));
    const std::size_t ranks = world == nullptr ? 0 : world->members.size();
    Choice chosen(definitions.locations.size());
    std::vector<bool> processes(definitions.location_groups.size());
    for (const RankRange& range : parse_ranks(list)) {
        if (range.last >= ranks) {
            findings.note(Severity::warning, "",
                          fmt::format("--keep-ranks: '{}' {}; the trace has {}", range.text,
                                      range.first >= ranks ? "matches no rank" : "goes beyond the last rank",
                                      counted(ranks, "MPI rank")));
        }
        for (std::uint64_t rank = range.first; rank < ranks && rank <= range.last; ++rank) {
            if (const Location* master = definitions.locations.find(Ref<Location>(world->members[rank]))) {
                chosen[world->members[rank]] = 1;
                if (master->group.defined()) {
                    processes[master->group.id] = true;
                }
            }
        }
    }
    for (std::size_t id = 0; id < processes.size(); ++id) {
        const LocationGroup& group = definitions.location_groups.rows[id];
        if (group.type != OTF2_LOCATION_GROUP_TYPE_PROCESS && group.creator.defined() && processes[group.creator.id]) {
            processes[id] = true;
        }
    }
    for (std::size_t id = 0; id < chosen.size(); ++id) {
        if (const Ref<LocationGroup> group = definitions.locations.rows[id].group;
            group.defined() && processes[group.id]) {
            chosen[id] = 1;
        }
    }
    return chosen;
}

std::string path_of(const Location& location, const Trace& trace) {
    const Definitions& definitions = trace.definitions;
    const std::string& label = trace.labels.at(index_of(location.input));
    const LocationGroup* group = definitions.location_groups.find(location.group);
    std::string_view process = group == nullptr ? "" : definitions.strings[group->name];
    process.remove_prefix(label_prefix_length(process, label, trace.labels.size()));
    return fmt::format("{}/{}/{}", label, process, definitions.strings[location.name]);
}

} // namespace

Choice choose_locations(const Select& step, const Trace& trace, Findings& findings) {
    const auto& locations = trace.definitions.locations.rows;
    Globs keep(step.keep_locations, Globs::Reach::leading_parts);
    Globs drop(step.drop_locations, Globs::Reach::leading_parts);
    Choice chosen = locations_of_ranks(step.keep_ranks, trace.definitions, findings);
    const bool keeps_all = keep.empty() && step.keep_ranks.empty();
    for (std::size_t id = 0; id < locations.size(); ++id) {
        const std::string path = path_of(locations[id], trace);
        const bool wanted = keep.match(path) || chosen[id] != 0 || keeps_all;
        chosen[id] = !drop.match(path) && wanted ? 1 : 0;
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
