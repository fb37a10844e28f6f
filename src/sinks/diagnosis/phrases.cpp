#include "sinks/diagnosis/phrases.hpp"

#include "model/text.hpp"

#include <fmt/core.h>

namespace froom::sinks {

std::string percent_of(double part, double whole) {
    const double percent = whole > 0 ? 100 * part / whole : 0;
    const bool needs_digit = (percent > 0 && percent < 0.95) || (percent > 99.4 && percent < 99.95);
    return percent > 0 && percent < 0.05 ? "<0.1%" : fmt::format("{:.{}f}%", percent, needs_digit ? 1 : 0);
}

std::string brief_name(std::string_view name) {
    constexpr std::size_t most = 67;
    std::string text = valid_utf8(demangled(name).value_or(std::string(name)));
    std::replace_if(
        text.begin(), text.end(), [](unsigned char byte) { return byte < 0x20 || byte == 0x7F; }, ' ');
    return text.size() > most ? without_middle(text, most - 1) : text;
}

std::string of_run(const analysis::Diagnosis& diagnosis, std::uint32_t run) {
    const auto runs = std::count_if(diagnosis.runs.begin(), diagnosis.runs.end(),
                                    [](const analysis::RunDiagnosis& one) { return !one.span.empty(); });
    return runs > 1 ? " of " + brief_name(diagnosis.layout.runs[run].name) : "";
}

std::string place_name(const analysis::Diagnosis& diagnosis, Ref<Location> location) {
    const std::string name = brief_name(diagnosis.location_names.at(location.id));
    return name + of_run(diagnosis, diagnosis.layout[location].run);
}

std::string region_and_place(const analysis::Diagnosis& diagnosis, const analysis::RegionShare& share) {
    const std::string region =
        share.region.defined() ? brief_name(diagnosis.name_of(share.region)) : "the time outside all regions";
    const auto& locations = share.locations;
    const std::string first = place_name(diagnosis, locations.front().site.location);
    if (locations.front().time >= 0.9 * share.time) {
        const bool is_all = locations.front().time >= 0.995 * share.time;
        return fmt::format("{}{} on {}", region, is_all ? "" : ", mostly", first);
    }
    const bool are_ranks = std::all_of(locations.begin(), locations.end(), [&](const analysis::Share& part) {
        const Standing& standing = diagnosis.layout[part.site.location];
        return standing.is_master && standing.has_rank();
    });
    const std::string all = fmt::format("{} on {}", region, counted(locations.size(), are_ranks ? "rank" : "location"));
    return locations.front().time < 1.5 * locations[1].time
               ? all
               : fmt::format("{}, {} of it on {}", all, percent_of(locations.front().time, share.time), first);
}

std::string_view phrase_for(analysis::WaitKind kind) {
    constexpr std::array<std::string_view, analysis::wait_kind_count> phrases{"for a late sender",
                                                                              "for a late receiver",
                                                                              "at a barrier",
                                                                              "for the last rank of an all-to-all",
                                                                              "for the root of a broadcast",
                                                                              "for the senders of a reduction",
                                                                              "for the lower ranks of a scan",
                                                                              "for the last rank to finish",
                                                                              "for the last thread of a team",
                                                                              "for a GPU",
                                                                              "of unknown cause"};
    return phrases.at(static_cast<std::size_t>(kind));
}

} // namespace froom::sinks
