#include "analysis/loops/grid.hpp"

#include <fmt/format.h>

#include <set>

namespace froom::analysis::loops {
namespace gridding {
namespace {

using topology::Link;

/// Directions on more would not fit their number.
constexpr std::size_t most_sides = 20;
constexpr std::size_t most_attempts = 40;

struct Traffic {
    double messages = 0;
    double bytes = 0;
};

bool sends(const Node& node) {
    return node.kind == Node::Kind::calls && std::any_of(node.uses.begin(), node.uses.end(), [](const Use& use) {
               return std::any_of(use.targets.begin(), use.targets.end(),
                                  [](const Target& one) { return one.to < Target::unknown; });
           });
}

void add_links(const Node& node, std::map<Link, Traffic>& links) {
    const Statistics& all = node.statistics;
    double targets = 0;
    for (const Use& use : node.uses) {
        targets += static_cast<double>(use.targets.size());
    }
    for (const Use& use : node.uses) {
        for (const Target& target : use.targets) {
            if (target.to < Target::unknown && target.to != use.rank) {
                Traffic& traffic = links[std::minmax(use.rank, target.to)];
                traffic.messages += static_cast<double>(all.count) / targets;
                traffic.bytes += static_cast<double>(all.bytes) / targets;
            }
        }
    }
}

/// Sets of links that may be a lattice: all, those above each gap in the traffic, and those of single lines.
std::vector<std::vector<Link>> link_sets(const Nodes& nodes) {
    std::vector<const Node*> lines;
    std::map<Link, Traffic> all;
    for_each_node(nodes, [&](const Node& node) {
        if (sends(node)) {
            lines.push_back(&node);
            add_links(node, all);
        }
    });
    std::vector<std::vector<Link>> sets;
    const auto add_above = [&](const std::map<Link, Traffic>& links, double Traffic::*measure, double least) {
        std::vector<Link> set;
        for (const auto& [link, traffic] : links) {
            set.insert(set.end(), traffic.*measure >= least ? 1 : 0, link);
        }
        if (sets.size() < most_attempts && std::find(sets.begin(), sets.end(), set) == sets.end()) {
            sets.push_back(std::move(set));
        }
    };
    add_above(all, &Traffic::messages, 0);
    for (const auto measure : {&Traffic::messages, &Traffic::bytes}) {
        std::set<double> levels;
        for (const auto& [link, traffic] : all) {
            levels.insert(traffic.*measure);
        }
        double below = levels.empty() ? 0 : *levels.begin();
        for (const double level : levels) {
            if (level > 1.2 * std::exchange(below, level)) {
                add_above(all, measure, level);
            }
        }
    }
    std::stable_sort(lines.begin(), lines.end(),
                     [](const Node* a, const Node* b) { return a->statistics.count > b->statistics.count; });
    std::map<Link, Traffic> busiest;
    for (std::size_t at = 0; at < std::min(lines.size(), most_attempts); ++at) {
        std::map<Link, Traffic> own;
        add_links(*lines[at], own);
        add_links(*lines[at], busiest);
        add_above(own, &Traffic::messages, 0);
        add_above(busiest, &Traffic::messages, 0);
    }
    return sets;
}

} // namespace
} // namespace gridding

std::optional<Grid> Grid::find(const Nodes& nodes, const std::vector<std::uint32_t>& ranks) {
    std::optional<topology::Lattice> best;
    for (const auto& links : gridding::link_sets(nodes)) {
        auto lattice = topology::find_lattice(links);
        const auto merit = [](const topology::Lattice& one) { return std::pair(one.ranks.size(), one.sides.size()); };
        if (lattice && lattice->ranks.size() + 1 >= ranks.size() && lattice->ranks.size() > 2 &&
            lattice->sides.size() <= gridding::most_sides && (!best || merit(*lattice) > merit(*best))) {
            best = std::move(lattice);
        }
    }
    if (!best) {
        return std::nullopt;
    }
    Grid grid;
    grid.sides = std::move(best->sides);
    grid.ranks = std::move(best->ranks);
    grid.index_points();
    grid.join_sides(nodes);
    return grid;
}

void Grid::index_points() {
    for (std::uint32_t point = 0; point < ranks.size(); ++point) {
        points_[ranks[point]] = point;
    }
}

/// The links do not tell a cycle of four from two sides of two. The calls do: on a cycle, the n-th send of a line goes
/// along one of the two on half of the ranks, and along the other on the rest.
void Grid::join_sides(const Nodes& nodes) {
    std::optional<std::pair<std::size_t, std::size_t>> pair;
    for_each_node(nodes, [&](const Node& node) {
        if (pair || node.uses.size() < ranks.size() || !gridding::sends(node)) {
            return;
        }
        for (std::size_t nth = 0; !pair && nth < std::min(node.uses[0].targets.size(), 2 * gridding::most_sides);
             ++nth) {
            std::map<std::size_t, std::size_t> used;
            std::set<std::uint32_t> reached;
            for (const Use& use : node.uses) {
                const std::uint32_t to = use.targets[nth % use.targets.size()].to;
                const auto way =
                    has(use.rank) && has(to) ? steps(direction(use.rank, to)) : std::vector<std::int64_t>();
                const auto moves = [](std::int64_t step) { return step != 0; };
                if (std::count_if(way.begin(), way.end(), moves) == 1) {
                    ++used[static_cast<std::size_t>(std::find_if(way.begin(), way.end(), moves) - way.begin())];
                    reached.insert(to);
                }
            }
            const auto is_half = [&](const auto& side) {
                return sides[side.first].length == 2 && 2 * side.second == ranks.size();
            };
            if (reached.size() == ranks.size() && std::all_of(used.begin(), used.end(), is_half)) {
                pair = {used.begin()->first, used.rbegin()->first};
            }
        }
    });
    if (pair) {
        join(pair->first, pair->second);
        join_sides(nodes);
    }
}

void Grid::join(std::size_t first, std::size_t second) {
    std::vector<std::uint32_t> placed(ranks.size());
    for (const std::uint32_t rank : ranks) {
        std::vector<std::uint32_t> at = coordinates(rank);
        at[first] = 2 * at[second] + (at[first] ^ at[second]);
        std::size_t point = 0;
        for (std::size_t side = sides.size(); side-- > 0;) {
            point = side == second ? point : point * (side == first ? 4 : sides[side].length) + at[side];
        }
        placed[point] = rank;
    }
    sides[first] = {4, true};
    sides.erase(sides.begin() + static_cast<std::ptrdiff_t>(second));
    ranks = std::move(placed);
    index_points();
}

std::vector<std::uint32_t> Grid::coordinates(std::uint32_t rank) const {
    std::vector<std::uint32_t> at;
    std::uint32_t point = points_.at(rank);
    for (const Side& side : sides) {
        at.push_back(point % side.length);
        point /= side.length;
    }
    return at;
}

Grid::Direction Grid::direction(std::uint32_t from, std::uint32_t to) const {
    std::uint32_t here = points_.at(from);
    std::uint32_t there = points_.at(to);
    Direction packed = 0;
    Direction unit = 1;
    for (const Side& side : sides) {
        const std::int64_t length = side.length;
        std::int64_t step = there % length - here % length;
        if (side.periodic) {
            step = (step + length) % length;
            step -= 2 * step > length ? length : 0;
        }
        packed += unit * (step + length);
        unit *= 2 * length;
        here /= side.length;
        there /= side.length;
    }
    return packed;
}

std::vector<std::int64_t> Grid::steps(Direction direction) const {
    std::vector<std::int64_t> way;
    for (const Side& side : sides) {
        const std::int64_t length = side.length;
        way.push_back(direction % (2 * length) - length);
        direction /= 2 * length;
    }
    return way;
}

bool Grid::reaches(std::uint32_t from, Direction direction) const {
    const std::vector<std::uint32_t> at = coordinates(from);
    const std::vector<std::int64_t> way = steps(direction);
    for (std::size_t side = 0; side < sides.size(); ++side) {
        if (const std::int64_t there = at[side] + way[side];
            !sides[side].periodic && (there < 0 || there >= sides[side].length)) {
            return false;
        }
    }
    return true;
}

std::string Grid::axis_name(std::size_t side) {
    return side < 4 ? std::string(1, "xyzw"[side]) : fmt::format("d{}", side + 1);
}

std::string Grid::name() const {
    std::vector<std::uint32_t> lengths;
    std::vector<std::string> wrapped;
    for (std::size_t side = 0; side < sides.size(); ++side) {
        lengths.push_back(sides[side].length);
        wrapped.insert(wrapped.end(), sides[side].periodic ? 1 : 0, axis_name(side));
    }
    if (sides.size() == 1) {
        return wrapped.empty() ? "chain" : "ring";
    }
    const std::string shape =
        fmt::format("{} {}", fmt::join(lengths, " x "), wrapped.size() == sides.size() ? "torus" : "grid");
    return wrapped.empty() || wrapped.size() == sides.size()
               ? shape
               : fmt::format("{}, periodic in {}", shape, fmt::join(wrapped, ", "));
}

} // namespace froom::analysis::loops
