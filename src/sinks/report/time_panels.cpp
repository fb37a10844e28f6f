#include "analysis/overview/phases.hpp"
#include "analysis/phases/slicing.hpp"
#include "model/hosts.hpp"
#include "model/text.hpp"
#include "sinks/report/json.hpp"
#include "sinks/report/panels.hpp"

#include <cmath>
#include <numeric>

namespace froom::sinks::report {
namespace {

using analysis::phases::resliced;

std::uint32_t cell_number(const Cell& cell, const Legend& legend) {
    const std::uint32_t own = legend.find(cell.routine);
    const std::uint32_t entry = own < Subject::most_in_cells ? own : legend.others_like(cell.routine);
    return (entry * Subject::share_steps + cell.share) * Subject::share_steps + cell.waiting;
}

/// With `width` columns as one.
std::string rows_json(const Subject& subject, std::size_t width) {
    return json_list(subject.picture.cells, [&](const auto& entry) {
        const Row& row = subject.frame.rows.rows[entry.first];
        const Grid& grid = subject.frame.grids[row.section];
        std::vector<std::uint32_t> numbers;
        for (std::size_t column = grid.first / width * width; column < grid.first + grid.count; column += width) {
            numbers.push_back(cell_number(subject.cell(entry.first, column, column + width), subject.legend));
        }
        // Only rows of one kind can be held against each other.
        const Standing& standing = subject.frame.job[row.first];
        const int kind =
            row.unit == Unit::host ? -1 : 2 * static_cast<int>(standing.role) + (standing.is_master ? 1 : 0);
        return fmt::format("[{},{},{},{},{},{},{},{},{}]", entry.first, row.section, kind,
                           script_text(subject.names.row(row), 140), script_text(subject.names.row_details(row), 80),
                           row.is_annotation ? 0 : row.locations, grid.columns.count() / width, grid.first / width,
                           packed(numbers, 3));
    });
}

/// Each slice's time in each colour, where the fullest slice has about 1.
std::string composition_json(const Subject& subject, std::size_t count) {
    const Picture& picture = subject.picture;
    const std::vector<double> whole = resliced(time_by_slice(picture), count);
    const double fullest = std::max(*std::max_element(whole.begin(), whole.end()), 1.0);
    std::map<std::uint32_t, std::vector<double>> by_entry;
    for (Routine routine = absent + 1; routine < picture.strips.size(); ++routine) {
        if (!picture.strips[routine].amounts.empty()) {
            auto& amounts = by_entry[subject.legend.by_colour(routine)];
            amounts.resize(picture.slices.count());
            add_strip(amounts, picture.strips[routine]);
        }
    }
    return json_list(by_entry, [&](const auto& entry) {
        std::vector<double> amounts = resliced(entry.second, count);
        std::transform(amounts.begin(), amounts.end(), amounts.begin(), [&](double time) { return time / fullest; });
        return fmt::format(R"({{"region":{},"amounts":[{:.4g}]}})", entry.first, fmt::join(amounts, ","));
    });
}

std::string shares_json(const std::vector<std::uint64_t>& parts, const std::vector<std::uint64_t>& wholes) {
    std::vector<double> shares;
    for (std::size_t at = 0; at < parts.size(); ++at) {
        shares.push_back(wholes[at] == 0 ? NAN : static_cast<double>(parts[at]) / static_cast<double>(wholes[at]));
    }
    return packed_curve(shares);
}

} // namespace

std::string axis_json(const Subject& subject) {
    const Axis& axis = subject.frame.axis;
    return json_list(axis.pieces(), [&](const Axis::Piece& piece) {
        return fmt::format("[{:.12g},{:.15g},{:.12g},{:d}]", static_cast<double>(piece.start) / axis_end,
                           axis.seconds_at(piece.first), axis.seconds(piece.length), piece.is_fold);
    });
}

std::string inputs_json(const Subject& subject) {
    const Frame& frame = subject.frame;
    struct Census {
        std::uint64_t locations = 0;
        std::set<Ref<SystemTreeNode>> hosts;
        std::set<InputIndex> inputs;
    };
    std::vector<Census> all(frame.sections.count());
    for (std::size_t id = 0; id < frame.job.locations.size(); ++id) {
        Census& census = all[frame.sections.of(frame.job.locations[id])];
        ++census.locations;
        const Ref<SystemTreeNode> host = subject.names.host_of(Ref<Location>(id));
        census.hosts.insert(is_named_host(subject.trace.definitions, host) ? host : Ref<SystemTreeNode>());
        census.inputs.insert(subject.trace.definitions.locations.rows[id].input);
    }
    return json_list(all, [&](const Census& census) {
        const auto section = static_cast<std::size_t>(&census - all.data());
        const auto& [events, span] = frame.reaches[section].all;
        JsonObject input;
        input("label", script_text(subject.names.section(section), 100))("runs", frame.sections.runs_in(section));
        input("inputs", census.inputs.size())("events", events)("locations", census.locations);
        input("hosts", census.hosts.contains({}) ? 0 : census.hosts.size());
        if (!span.empty()) {
            input("from", frame.axis.share_at(span.first))("to", frame.axis.share_at(span.last));
            input("seconds", frame.axis.seconds(span.length()));
            const auto start = subject.date_of(span.first);
            input("start", start ? json_text(*start) : "null");
        }
        return input.text();
    });
}

std::string timeline_json(const Subject& subject, std::size_t budget) {
    for (std::size_t width = 1;; width *= 2) {
        std::string text = rows_json(subject, width);
        if (text.size() <= budget || width == subject.frame.rows.columns.count()) {
            return text;
        }
    }
}

std::string activities_json(const Subject& subject) {
    std::vector<std::string> panels;
    for (std::size_t panel = 0; panel < subject.picture.panels.size(); ++panel) {
        std::vector<std::uint64_t> all;
        for (const Coverage& activity : subject.picture.panels[panel]) {
            add_each(all, activity.amounts());
        }
        if (std::all_of(all.begin(), all.end(), [](std::uint64_t time) { return time == 0; })) {
            continue;
        }
        JsonObject object;
        object("label", script_text(subject.panel_name(panel), 100));
        object("seconds", json_list(subject.overview.times[panel],
                                    [&](UnsignedWide time) { return json_number(subject.frame.axis.seconds(time)); }));
        object("curves", json_list(subject.picture.panels[panel],
                                   [&](const Coverage& activity) { return shares_json(activity.amounts(), all); }));
        panels.push_back(object.text());
    }
    return json_list(panels);
}

std::string devices_json(const Subject& subject) {
    return json_list(subject.overview.devices, [&](const DeviceRow& row) {
        const std::string name =
            Names::range(subject.names.device(row.first), subject.names.device(row.first + row.count - 1));
        JsonObject object;
        object("name", script_text(name, 140))("curve", shares_json(row.busy.amounts(), row.present.amounts()));
        object("seconds", subject.frame.axis.seconds(row.present_time) / row.count);
        object("busy", static_cast<double>(row.busy_time) / static_cast<double>(row.present_time));
        return object.text();
    });
}

std::string phases_json(const Subject& subject) {
    if (subject.picture.rows.empty()) {
        return "null";
    }
    const Phases found = find_phases(subject.picture);
    const std::string levels = json_list(found.levels, [](const analysis::phases::Partition& level) {
        return fmt::format(R"({{"p":{:.3g},"loss":{:.3g},"ends":{}}})", level.p, level.quality.loss,
                           json_list(level.ends));
    });
    JsonObject object;
    object("slices", found.slices)("suggested", found.suggested)("levels", levels);
    return object("parts", composition_json(subject, found.slices)).text();
}

std::string tree_json(const Subject& subject, const Hierarchy& tree,
                      const std::function<std::string(std::uint64_t)>& leaf) {
    return json_list(tree.nodes, [&](const Hierarchy::Node& node) {
        return fmt::format("[{},{},{},{}]", script_text(subject.names.node(node, leaf), 80),
                           static_cast<std::int32_t>(node.parent), node.first, node.end);
    });
}

std::string rectangles_json(const Subject& subject) {
    using analysis::phases::SpaceTime;
    if (subject.picture.rows.size() < 2) {
        return "null";
    }
    const Rectangles found(subject.trace.definitions, subject.frame, subject.picture);
    if (found.loads.size() < 2 || found.levels.size() < 2) {
        return "null";
    }
    const auto level_json = [&](const SpaceTime::Level& level) {
        std::vector<std::uint32_t> numbers;
        for (const SpaceTime::Area& area : level.areas) {
            numbers.insert(numbers.end(),
                           {area.node, static_cast<std::uint32_t>(area.first), static_cast<std::uint32_t>(area.end)});
            const std::vector<double> amounts = found.aggregation.amounts(area);
            const double all = std::accumulate(amounts.begin(), amounts.end(), 0.0);
            for (const double amount : amounts) {
                numbers.push_back(all > 1e-12 ? static_cast<std::uint32_t>(std::lround(4000 * amount / all)) : 0);
            }
        }
        return JsonObject()("loss", level.loss)("areas", packed(numbers, 2)).text();
    };
    JsonObject object;
    object("slices", found.slices)("rows", json_list(found.tree.leaves));
    object("nodes", tree_json(subject, found.tree,
                              [&](std::uint64_t row) { return subject.names.row(subject.frame.rows.rows[row]); }));
    return object("suggested", found.aggregation.suggest(found.levels))("levels", json_list(found.levels, level_json))
        .text();
}

} // namespace froom::sinks::report
