#include "sinks/report/picture_json.hpp"

#include "sinks/report/aggregation.hpp"
#include "sinks/report/json.hpp"
#include "sinks/report/slicing.hpp"

#include <cmath>
#include <numeric>

namespace froom::sinks::report {
namespace {

/// A cell is one number of three digits, which leaves room for this many legend entries.
constexpr std::uint32_t share_steps = whole_share + 1;
constexpr std::uint32_t most_in_cells = 64 * 64 * 64 / (share_steps * share_steps);

/// The activities with a score above 0, highest first.
std::vector<Activity> ranked(const std::vector<double>& scores, std::size_t most) {
    std::vector<Activity> order;
    for (Activity activity = no_call + 1; activity < scores.size(); ++activity) {
        if (scores[activity] > 0) {
            order.push_back(activity);
        }
    }
    std::stable_sort(order.begin(), order.end(), [&](Activity a, Activity b) { return scores[a] > scores[b]; });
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

/// An activity's share of all time, and a little for its largest share of a slice, so that a short burst counts.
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

/// The number for `width` neighbouring cells.
std::uint32_t cell_number(const Cell* cells, std::uint32_t width, const Legend& legend) {
    const Cell* const end = cells + width;
    const auto weaker = [](const Cell& a, const Cell& b) {
        return std::pair(a.share, a.activity != no_call) < std::pair(b.share, b.activity != no_call);
    };
    const Activity activity = std::max_element(cells, end, weaker)->activity;
    std::uint32_t share = 0;
    std::uint32_t waiting = 0;
    for (const Cell* cell = cells; cell != end; ++cell) {
        share += cell->activity == activity ? cell->share : 0U;
        waiting += cell->waiting;
    }
    const std::uint32_t entry = legend.find(activity);
    return ((entry < most_in_cells ? entry : Legend::others) * share_steps + share / width) * share_steps +
           waiting / width;
}

/// What the aggregation sees: the time in each region, and the state of each band of rows. The first shows a change
/// in what is done, the second a change in who waits.
std::vector<std::vector<double>> phase_model(const Picture& picture) {
    constexpr std::size_t most_regions = 96;
    std::vector<std::vector<double>> series(1, std::vector<double>(picture.slices.count()));
    std::vector<std::size_t> series_of(picture.strips.size());
    for (const Activity activity : ranked(prominence(picture), most_regions)) {
        series_of[activity] = series.size();
        series.emplace_back(picture.slices.count());
    }
    for (Activity activity = no_call + 1; activity < picture.strips.size(); ++activity) {
        add_strip(series[series_of[activity]], picture.strips[activity]);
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

/// Each slice's time in the coloured activities, in the others and in no call, where the fullest slice has about 1.
std::string composition_json(const Picture& picture, const std::vector<Activity>& coloured, const Legend& legend,
                             std::size_t count) {
    const std::vector<double> whole = resliced(time_by_slice(picture), count);
    const double fullest = std::max(*std::max_element(whole.begin(), whole.end()), 1.0);
    std::map<std::uint32_t, std::vector<double>> by_entry;
    for (Activity activity = 0; activity < picture.strips.size(); ++activity) {
        const bool apart = activity == no_call || std::count(coloured.begin(), coloured.end(), activity) != 0;
        auto& amounts = by_entry[apart ? legend.find(activity) : Legend::others];
        amounts.resize(picture.slices.count());
        add_strip(amounts, picture.strips[activity]);
    }
    std::vector<std::string> parts;
    for (const auto& [entry, fine] : by_entry) {
        std::vector<double> amounts = resliced(fine, count);
        std::transform(amounts.begin(), amounts.end(), amounts.begin(), [&](double time) { return time / fullest; });
        parts.push_back(fmt::format(R"({{"region":{},"amounts":[{:.4g}]}})", entry, fmt::join(amounts, ",")));
    }
    return json_list(parts);
}

} // namespace

std::vector<Activity> choose_colours(const Picture& picture, Legend& legend) {
    constexpr std::size_t most_colours = 16;
    constexpr double too_rare_to_see = 2e-4;
    std::vector<double> area(picture.strips.size());
    for (const auto& [row, cells] : picture.cells) {
        const double cell_area = 1 / static_cast<double>(picture.cells.size() * cells.size());
        for (const Cell& cell : cells) {
            area[cell.activity] += cell_area;
        }
    }
    std::vector<double> scores = prominence(picture);
    std::transform(scores.begin(), scores.end(), area.begin(), scores.begin(), std::plus());
    std::vector<Activity> coloured = ranked(scores, most_colours);
    std::erase_if(coloured, [&](Activity activity) { return scores[activity] < too_rare_to_see; });
    for (const Activity activity : coloured) {
        legend.number(activity);
    }
    for (const Activity activity : ranked(area, most_in_cells - legend.size())) {
        legend.number(activity);
    }
    return coloured;
}

std::string timeline_json(const Picture& picture, const Rows& rows, const Names& names, const Legend& legend,
                          std::size_t budget) {
    for (std::uint32_t width = 1;; width *= 2) {
        std::vector<std::uint32_t> numbers(rows.columns().count() / width);
        std::vector<std::string> drawn;
        for (const auto& [index, cells] : picture.cells) {
            for (std::size_t column = 0; column < numbers.size(); ++column) {
                numbers[column] = cell_number(&cells[column * width], width, legend);
            }
            const Row& row = rows.rows[index];
            drawn.push_back(fmt::format(R"({{"input":{},"name":{},"details":{},"locations":{},"cells":{}}})", row.lane,
                                        script_text(names.row(row), 100), script_text(names.row_details(row), 80),
                                        row.locations, packed(numbers, 3)));
        }
        std::string text = fmt::format(R"({{"columns":{},"rows":{}}})", numbers.size(), json_list(drawn));
        if (text.size() <= budget || numbers.size() == 1) {
            return text;
        }
    }
}

std::string waiting_json(const Picture& picture) {
    std::vector<std::string> panels;
    for (std::size_t panel = 0; panel < picture.panels.size(); ++panel) {
        const auto& [working, in_mpi, idle] = picture.panels[panel];
        std::vector<std::uint32_t> mpi_curve;
        std::vector<std::uint32_t> idle_curve;
        std::array<double, 3> totals{};
        for (std::size_t column = 0; column < working.size(); ++column) {
            const auto in_mpi_here = static_cast<double>(in_mpi[column]);
            const auto idle_here = static_cast<double>(idle[column]);
            const double all = static_cast<double>(working[column]) + in_mpi_here + idle_here;
            mpi_curve.push_back(all > 0 ? curve_point(in_mpi_here / all) : curve_gap);
            idle_curve.push_back(all > 0 ? curve_point(idle_here / all) : curve_gap);
            totals = {totals[0] + all, totals[1] + in_mpi_here, totals[2] + idle_here};
        }
        if (totals[0] > 0) {
            panels.push_back(fmt::format(R"({{"input":{},"mpiShare":{:.6g},"idleShare":{:.6g},"mpi":{},"idle":{}}})",
                                         panel, totals[1] / totals[0], totals[2] / totals[0], packed_curve(mpi_curve),
                                         packed_curve(idle_curve)));
        }
    }
    return json_list(panels);
}

std::string phases_json(const Picture& picture, const std::vector<Activity>& coloured, const Legend& legend) {
    constexpr std::size_t most_phases = 100;
    auto model = phase_model(picture);
    const std::size_t count = choose_slice_count(model);
    for (auto& amounts : model) {
        amounts = resliced(amounts, count);
    }
    const Aggregation aggregation(count, model);
    const std::vector<Partition> levels = aggregation.levels(most_phases);
    std::vector<std::string> listed;
    listed.reserve(levels.size());
    for (const Partition& level : levels) {
        listed.push_back(fmt::format(R"({{"p":{:.3g},"gain":{:.3g},"loss":{:.3g},"ends":{}}})", level.p,
                                     level.quality.gain, level.quality.loss, json_list(level.ends)));
    }
    return fmt::format(R"({{"slices":{},"suggested":{},"levels":{},"parts":{}}})", count, aggregation.suggest(levels),
                       json_list(listed), composition_json(picture, coloured, legend, count));
}

} // namespace froom::sinks::report
