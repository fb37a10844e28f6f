#include "analysis/overview/phases.hpp"

#include "analysis/phases/slicing.hpp"

#include <numeric>

namespace froom::analysis::overview {
namespace {

/// What the aggregation sees: the time in each region, and the state of each band of rows. The first shows a change
/// in what is done, the second a change in who waits.
std::vector<std::vector<double>> phase_model(const Picture& picture) {
    constexpr std::size_t most_regions = 96;
    std::vector<std::vector<double>> series(1, std::vector<double>(picture.slices.count()));
    std::vector<std::size_t> series_of(picture.strips.size());
    for (const Routine routine : ranked(prominence(picture), most_regions)) {
        series_of[routine] = series.size();
        series.emplace_back(picture.slices.count());
    }
    for (Routine routine = absent + 1; routine < picture.strips.size(); ++routine) {
        add_strip(series[series_of[routine]], picture.strips[routine]);
    }
    for (const Load& band : picture.bands) {
        for (const auto& amounts : band) {
            if (std::any_of(amounts.begin(), amounts.end(), [](std::uint64_t time) { return time != 0; })) {
                series.emplace_back(amounts.begin(), amounts.end());
            }
        }
    }
    return series;
}

/// A lane never idles, so by itself it would seem to work all the time. It counts with the row that it helps.
std::map<std::uint32_t, Load> loads_with_lanes(const Frame& frame, const Picture& picture) {
    std::map<std::uint32_t, Load> loads;
    for (const auto& [index, load] : picture.rows) {
        const Row& row = frame.rows.rows[index];
        const Ref<Location> owner = row.locations == 1 ? frame.job[row.first].lane_of : Ref<Location>();
        const std::uint32_t helped = owner.defined() ? frame.rows.of_location[owner.id] : index;
        Load& sum = loads[picture.rows.contains(helped) ? helped : index];
        for (std::size_t activity = 0; activity < counted_activities; ++activity) {
            add_each(sum.at(activity), load.at(activity));
        }
    }
    return loads;
}

std::vector<std::uint32_t> rows_of(const std::map<std::uint32_t, Load>& loads) {
    std::vector<std::uint32_t> rows;
    rows.reserve(loads.size());
    for (const auto& [row, load] : loads) {
        rows.push_back(row);
    }
    return rows;
}

phases::SpaceTime space_time_of(const Hierarchy& tree, std::size_t slices, const std::map<std::uint32_t, Load>& loads) {
    std::vector<std::uint32_t> parents;
    std::vector<std::vector<double>> amounts;
    for (const Hierarchy::Node& node : tree.nodes) {
        parents.push_back(node.parent);
        std::vector<double>& own = amounts.emplace_back();
        if (node.step.level != Hierarchy::Level::leaf) {
            continue;
        }
        own.resize(slices * counted_activities);
        const Load& load = loads.at(tree.leaves[node.first]);
        for (std::size_t activity = 0; activity < counted_activities; ++activity) {
            for (std::size_t fine = 0; fine < Picture::row_slices.count(); ++fine) {
                own[fine * slices / Picture::row_slices.count() * counted_activities + activity] +=
                    static_cast<double>(load.at(activity)[fine]);
            }
        }
    }
    return {std::move(parents), slices, counted_activities, amounts};
}

} // namespace

std::vector<Routine> ranked(const std::vector<double>& scores, std::size_t most) {
    std::vector<Routine> order;
    for (Routine routine = absent + 1; routine < scores.size(); ++routine) {
        if (scores[routine] > 0) {
            order.push_back(routine);
        }
    }
    std::stable_sort(order.begin(), order.end(), [&](Routine a, Routine b) { return scores[a] > scores[b]; });
    order.resize(std::min(order.size(), most));
    return order;
}

void add_strip(std::vector<double>& amounts, const Strip& strip) {
    for (std::size_t at = 0; at < strip.amounts.size(); ++at) {
        amounts[strip.first + at] += static_cast<double>(strip.amounts[at]);
    }
}

std::vector<double> time_by_slice(const Picture& picture) {
    std::vector<double> amounts(picture.slices.count());
    for (const Strip& strip : picture.strips) {
        add_strip(amounts, strip);
    }
    return amounts;
}

std::vector<double> prominence(const Picture& picture) {
    const std::vector<double> whole = time_by_slice(picture);
    const double total = std::accumulate(whole.begin(), whole.end(), 0.0);
    std::vector<double> scores;
    for (const Strip& strip : picture.strips) {
        double share = 0;
        double peak = 0;
        for (std::size_t at = 0; at < strip.amounts.size(); ++at) {
            if (const auto amount = static_cast<double>(strip.amounts[at]); amount > 0) {
                share += amount / total;
                peak = std::max(peak, amount / whole[strip.first + at]);
            }
        }
        scores.push_back(share + peak / 20);
    }
    return scores;
}

Phases find_phases(const Picture& picture) {
    constexpr std::size_t most_phases = 100;
    auto model = phase_model(picture);
    const std::size_t count = phases::choose_slice_count(model);
    for (auto& amounts : model) {
        amounts = phases::resliced(amounts, count);
    }
    const phases::Aggregation aggregation(count, model);
    const auto levels = aggregation.levels(most_phases);
    return {count, levels, aggregation.suggest(levels)};
}

// A partition takes time with the nodes and the cube of the slices, so a large tree gets half as many.
Rectangles::Rectangles(const Definitions& definitions, const Frame& frame, const Picture& picture)
    : loads(loads_with_lanes(frame, picture)), tree(Hierarchy::of_rows(definitions, frame, rows_of(loads))),
      slices(Picture::row_slices.count() / (tree.nodes.size() <= 600 ? 1 : 2)),
      aggregation(space_time_of(tree, slices, loads)), levels(aggregation.levels(500)) {}

} // namespace froom::analysis::overview
