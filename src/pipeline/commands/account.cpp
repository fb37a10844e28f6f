#include "pipeline/commands/account.hpp"

#include "model/text.hpp"
#include "model/time_text.hpp"

#include <fmt/format.h>

namespace froom::pipeline {

std::uint64_t Account::definitions_in(Kind kind) const {
    std::uint64_t count = 0;
    for (const InputFacts& input : inputs) {
        count += input.definitions[index_of(kind)];
    }
    return count;
}

std::uint64_t Account::bytes_in() const {
    std::uint64_t bytes = 0;
    for (const RankLoad& rank : ranks) {
        bytes += rank.bytes;
    }
    return bytes;
}

Extent total_of(const std::vector<Extent>& extents) {
    Extent total;
    for (const Extent& extent : extents) {
        total.include(extent);
    }
    return total;
}

const char* plural_name(Kind kind) {
    constexpr std::array<const char*, all_kinds> names{"strings",
                                                       "attributes",
                                                       "locations",
                                                       "regions",
                                                       "groups",
                                                       "metrics",
                                                       "communicators",
                                                       "parameters",
                                                       "rma_windows",
                                                       "source_code_locations",
                                                       "calling_contexts",
                                                       "interrupt_generators",
                                                       "io_files",
                                                       "io_handles",
                                                       "location_groups",
                                                       "io_paradigms",
                                                       "system_tree_nodes",
                                                       "call_sites",
                                                       "call_paths",
                                                       "metric_members",
                                                       "cartesian_dimensions",
                                                       "cartesian_topologies",
                                                       "marker_types"};
    return names.at(index_of(kind));
}

std::string closing_text(const Account& account, const Session& session) {
    std::string text;
    std::vector<std::string> regions;
    std::vector<std::string> sizes;
    // Outputs differ only by their own steps.
    const auto mention = [](std::vector<std::string>& figures, const std::string& figure) {
        figures.insert(figures.end(), figures.empty() || figures.back() != figure ? 1 : 0, figure);
    };
    for (const auto& [output, written, description, region_count] : account.outputs) {
        mention(regions, grouped(region_count));
        if (!written) {
            text += fmt::format("Wrote {}: {}\n", output.path, description);
            continue;
        }
        mention(sizes, format_bytes(written->bytes));
        const Extent total = total_of(written->by_input);
        text += fmt::format("Wrote {}{}traces.otf2: {}, {}, {}{}\n", output.path, output.path.ends_with('/') ? "" : "/",
                            counted(written->locations, "location"), counted(total.events, "event"),
                            format_duration(account.seconds(total.span.length())),
                            written->clock.realtime ? " from " + format_date(*written->clock.realtime) : "");
        if (written->linked != 0) {
            text += fmt::format("  {} linked, not rewritten\n", counted(written->linked, "event file"));
        }
    }
    if (account.alignment.empty() || account.outputs.empty()) {
        return text;
    }
    text += fmt::format("  {} aligned by {}; {} became {}", counted(account.labels.size(), "input"), account.alignment,
                        counted(account.definitions_in(Kind::region), "region"), fmt::join(regions, " and "));
    if (const std::uint64_t matches = account.region_matches + account.host_matches; matches != 0) {
        text += fmt::format(", with {} (matches.csv)", counted(matches, "inexact pair"));
    }
    const std::string became = !account.has_steps ? ""
                               : sizes.empty()    ? " of input"
                                                  : fmt::format(" of input became {}", fmt::join(sizes, " and "));
    return text + fmt::format("\n  {}{} in {} on {}\n", format_bytes(account.bytes_in()), became,
                              format_duration(session.seconds()), session.workers());
}

} // namespace froom::pipeline
