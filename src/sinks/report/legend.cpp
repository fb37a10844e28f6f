#include "sinks/report/legend.hpp"

#include "analysis/overview/phases.hpp"
#include "sinks/report/json.hpp"

namespace froom::sinks::report {
namespace {

using namespace analysis::overview;

struct Palette {
    std::string_view others_name;
    std::string_view others;
    std::vector<std::string_view> own;
};

/// By Activity: work is blue and green, communication red, synchronisation yellow, I/O purple and idling grey.
const Palette& palette_of(Activity activity) {
    static const std::array<Palette, activity_count> palettes{{
        {"other work",
         "#7f9fbd",
         {"#3d7fc4", "#2fa88a", "#27488c", "#86bb4a", "#4cc0dc", "#1c6e52", "#6b86e8", "#2b7480", "#5fd0a0",
          "#4f7d2a"}},
        {"other communication", "#dd8f80", {"#e0523a", "#a8233f", "#f58a4b", "#ee7fa5", "#7e2f22"}},
        {"other synchronisation", "#dcc283", {"#f0b429", "#b9820f", "#f7dc5c"}},
        {"other I/O", "#b39ccb", {"#8763c2", "#c58ad8", "#5b3a8e"}},
        {"other idling", "#c4c8cd", {"#d2d5d9", "#b4b8be"}},
        {"labels of time", "#a39a8c", {"#7d7466", "#bfb5a3"}},
    }};
    return palettes.at(place_of(activity));
}

} // namespace

Legend::Legend(const Picture& picture, const Routines& routines, const Strings& strings, std::size_t most)
    : routines_(routines),
      strings_(strings), entries_{{"", Activity::annotation, "#ffffff", false}}, numbers_{{absent, 0}} {
    for (std::size_t at = 0; at < activity_count; ++at) {
        const Palette& palette = palette_of(static_cast<Activity>(at));
        entries_.push_back({std::string(palette.others_name), static_cast<Activity>(at), palette.others, false});
    }
    std::vector<double> area(picture.strips.size());
    for (const auto& [row, cells] : picture.cells) {
        for (const Cell& cell : cells) {
            area[cell.routine] += 1 / static_cast<double>(picture.cells.size() * cells.size());
        }
    }
    std::vector<double> scores = prominence(picture);
    std::transform(scores.begin(), scores.end(), area.begin(), scores.begin(), std::plus());

    constexpr double too_rare_to_see = 2e-4;
    std::array<std::size_t, activity_count> taken{};
    for (const Routine routine : ranked(scores, scores.size())) {
        const std::size_t activity = place_of(routines.activities[routine]);
        const auto& colours = palette_of(routines.activities[routine]).own;
        std::string_view colour;
        if (routine == unrecorded_work || routine == nothing_to_run) {
            colour = routine == unrecorded_work ? "#a5c8ec" : "#e6e8eb";
        } else if (scores[routine] >= too_rare_to_see && taken.at(activity) < colours.size()) {
            colour = colours[taken.at(activity)++];
        }
        if (!colour.empty()) {
            const std::uint32_t entry = number(routine);
            entries_[entry].colour = colour;
            entries_[entry].is_listed = true;
        }
    }
    for (const Routine routine : ranked(area, most - entries_.size())) {
        number(routine);
    }
}

std::uint32_t Legend::number(Routine routine) {
    const auto [entry, is_new] = numbers_.try_emplace(routine, static_cast<std::uint32_t>(entries_.size()));
    if (is_new) {
        const Activity activity = routines_.activities[routine];
        entries_.push_back({routines_.name(routine, strings_), activity, palette_of(activity).others, false});
    }
    return entry->second;
}

std::uint32_t Legend::others_like(Routine routine) const {
    return static_cast<std::uint32_t>(1 + place_of(routines_.activities[routine]));
}

std::uint32_t Legend::find(Routine routine) const {
    const auto entry = numbers_.find(routine);
    return entry == numbers_.end() ? others_like(routine) : entry->second;
}

std::uint32_t Legend::by_colour(Routine routine) const {
    return routine == absent || entries_[find(routine)].is_listed ? find(routine) : others_like(routine);
}

std::string Legend::json() const {
    constexpr std::size_t budget = 300'000;
    const std::size_t limit = std::clamp<std::size_t>(budget / entries_.size(), 32, 600);
    return json_list(entries_, [&](const Entry& entry) {
        return fmt::format(R"([{},{},"{}",{:d}])", script_text(entry.name, limit), place_of(entry.activity),
                           entry.colour, entry.is_listed);
    });
}

} // namespace froom::sinks::report
