#include "sinks/report/panels.hpp"

#include "analysis/overview/meet.hpp"
#include "analysis/overview/phases.hpp"
#include "analysis/phases/slicing.hpp"
#include "model/text.hpp"
#include "sinks/report/json.hpp"

#include <cmath>

namespace froom::sinks::report {
namespace {

using analysis::phases::resliced;

/// A cell is one number of three digits, which leaves room for this many legend entries.
constexpr std::uint32_t share_steps = whole_share + 1;
constexpr std::uint32_t most_in_cells = 64 * 64 * 64 / (share_steps * share_steps);

/// The number for `width` neighbouring cells.
std::uint32_t cell_number(const Cell* cells, std::uint32_t width, const Legend& legend) {
    const Cell* const end = cells + width;
    const auto weaker = [](const Cell& a, const Cell& b) {
        return std::pair(a.share, a.routine != no_call) < std::pair(b.share, b.routine != no_call);
    };
    const Routine routine = std::max_element(cells, end, weaker)->routine;
    std::uint32_t share = 0;
    std::uint32_t waiting = 0;
    for (const Cell* cell = cells; cell != end; ++cell) {
        share += cell->routine == routine ? cell->share : 0U;
        waiting += cell->waiting;
    }
    const std::uint32_t entry = legend.find(routine);
    return ((entry < most_in_cells ? entry : Legend::others) * share_steps + share / width) * share_steps +
           waiting / width;
}

/// Each slice's time in the coloured routines, in the others and in no call, where the fullest slice has about 1.
std::string composition_json(const Picture& picture, const std::vector<Routine>& coloured, const Legend& legend,
                             std::size_t count) {
    const std::vector<double> whole = resliced(time_by_slice(picture), count);
    const double fullest = std::max(*std::max_element(whole.begin(), whole.end()), 1.0);
    std::map<std::uint32_t, std::vector<double>> by_entry;
    for (Routine routine = 0; routine < picture.strips.size(); ++routine) {
        const bool apart = routine == no_call || std::count(coloured.begin(), coloured.end(), routine) != 0;
        auto& amounts = by_entry[apart ? legend.find(routine) : Legend::others];
        amounts.resize(picture.slices.count());
        add_strip(amounts, picture.strips[routine]);
    }
    std::vector<std::string> parts;
    for (const auto& [entry, fine] : by_entry) {
        std::vector<double> amounts = resliced(fine, count);
        std::transform(amounts.begin(), amounts.end(), amounts.begin(), [&](double time) { return time / fullest; });
        parts.push_back(fmt::format(R"({{"region":{},"amounts":[{:.4g}]}})", entry, fmt::join(amounts, ",")));
    }
    return json_list(parts);
}

/// Blocks are joined until the cells fit the budget.
std::string matrix_json(std::uint32_t lane, const Traffic::Matrix& matrix, std::size_t budget) {
    std::vector<std::string> topology;
    std::transform(matrix.topology.begin(), matrix.topology.end(), std::back_inserter(topology), json_text);
    for (std::uint32_t factor = 1;; factor *= 2) {
        std::map<Traffic::Link, Traffic::Volume> blocks;
        for (const auto& [block, volume] : matrix.blocks) {
            blocks[{block.first / factor, block.second / factor}] += volume;
        }
        std::vector<std::uint64_t> numbers;
        for (const auto& [block, volume] : blocks) {
            numbers.insert(numbers.end(), {block.first, block.second, volume.messages, volume.bytes});
        }
        if (const std::string cells = json_list(numbers); cells.size() <= budget || blocks.size() <= 1) {
            return fmt::format(R"({{"input":{},"ranks":{},"linked":{},"topology":{},"collectives":{},"elsewhere":{},)"
                               R"("block":{},"cells":{}}})",
                               lane, matrix.ranks, matrix.linked, json_list(topology), matrix.collectives,
                               matrix.elsewhere, matrix.block * factor, cells);
        }
    }
}

std::string line_json(const MetricCurves::Line& line) {
    using Point = MetricCurves::Point;
    Point range;
    std::uint64_t recorders = 0;
    for (const Point& point : line) {
        range.merge(point);
        recorders = std::max(recorders, point.count);
    }
    if (recorders == 0) {
        return "null";
    }
    // Halved, so that the widest range stays finite.
    const double height = range.most / 2 - range.least / 2;
    const auto draw = [&](auto value_of) {
        std::vector<std::uint32_t> points;
        for (const Point& point : line) {
            const auto place = [&] { return height > 0 ? (value_of(point) / 2 - range.least / 2) / height : 0; };
            points.push_back(point.count == 0 ? curve_gap : curve_point(place()));
        }
        return packed_curve(points);
    };
    return fmt::format(
        R"({{"recorders":{},"low":{},"high":{},"mean":{},"least":{},"most":{}}})", recorders, range.least, range.most,
        draw([](const Point& point) { return point.sum.divided_by(static_cast<double>(point.count)); }),
        draw([](const Point& point) { return point.least; }), draw([](const Point& point) { return point.most; }));
}

} // namespace

std::vector<Routine> choose_colours(const Picture& picture, Legend& legend) {
    constexpr std::size_t most_colours = 16;
    constexpr double too_rare_to_see = 2e-4;
    std::vector<double> area(picture.strips.size());
    for (const auto& [row, cells] : picture.cells) {
        const double cell_area = 1 / static_cast<double>(picture.cells.size() * cells.size());
        for (const Cell& cell : cells) {
            area[cell.routine] += cell_area;
        }
    }
    std::vector<double> scores = prominence(picture);
    std::transform(scores.begin(), scores.end(), area.begin(), scores.begin(), std::plus());
    std::vector<Routine> coloured = ranked(scores, most_colours);
    std::erase_if(coloured, [&](Routine routine) { return scores[routine] < too_rare_to_see; });
    for (const Routine routine : coloured) {
        legend.number(routine);
    }
    for (const Routine routine : ranked(area, most_in_cells - legend.size())) {
        legend.number(routine);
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

std::string phases_json(const Picture& picture, const std::vector<Routine>& coloured, const Legend& legend) {
    const auto [count, levels, suggested] = find_phases(picture);
    std::vector<std::string> listed;
    listed.reserve(levels.size());
    for (const auto& level : levels) {
        listed.push_back(fmt::format(R"({{"p":{:.3g},"gain":{:.3g},"loss":{:.3g},"ends":{}}})", level.p,
                                     level.quality.gain, level.quality.loss, json_list(level.ends)));
    }
    return fmt::format(R"({{"slices":{},"suggested":{},"levels":{},"parts":{}}})", count, suggested, json_list(listed),
                       composition_json(picture, coloured, legend, count));
}

std::string hotspots_json(const Hotspots::Tops& tops, const Axis& axis, const Names& names, Legend& legend) {
    std::vector<std::string> lanes;
    for (const auto& [lane, top] : tops) {
        std::vector<std::string> entries;
        for (const auto& [routine, spread] : top.listed) {
            entries.push_back(fmt::format("[{},{:.9g},{:.9g},{},{},{:.6g},{:.6g},{}]", legend.number(routine),
                                          axis.seconds(spread.exclusive), axis.seconds(spread.inclusive), spread.visits,
                                          spread.locations, axis.seconds(spread.least), axis.seconds(spread.most),
                                          script_text(names.location(spread.busiest), 56)));
        }
        lanes.push_back(fmt::format(R"({{"input":{},"time":{:.9g},"count":{},"top":{}}})", lane, axis.seconds(top.time),
                                    top.routines, json_list(entries)));
    }
    return json_list(lanes);
}

std::string traffic_json(parallel::World& world, const Traffic::Matrices& own) {
    constexpr std::size_t budget = 600'000;
    const std::uint64_t lanes = world.sum(own.size());
    std::map<std::uint32_t, std::string> texts;
    for (const auto& [lane, matrix] : own) {
        texts[lane] = matrix_json(lane, matrix, budget / lanes);
    }
    std::vector<std::string> all;
    for (auto& [lane, text] : collect(world, std::move(texts))) {
        all.push_back(std::move(text));
    }
    return json_list(all);
}

std::string metrics_json(const MetricCurves::Drawing& drawing, const Definitions& definitions) {
    std::vector<std::string> drawn;
    for (const auto& [key, curve] : drawing.curves) {
        const MetricMember& member = definitions.metric_members[key.first];
        drawn.push_back(fmt::format(R"({{"input":{},"name":{},"unit":{},"increments":{},"recorded":{},"rate":{}}})",
                                    key.second, script_text(definitions.strings[member.name], 200),
                                    script_text(definitions.strings[member.unit], 40),
                                    (member.mode & OTF2_METRIC_TIMING_MASK) >= OTF2_METRIC_TIMING_LAST,
                                    line_json(curve.recorded), line_json(curve.rate)));
    }
    return fmt::format(R"({{"leftOut":{},"curves":{}}})", drawing.left_out, json_list(drawn));
}

} // namespace froom::sinks::report
