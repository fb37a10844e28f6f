#include "analysis/topology/topology.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>

namespace froom::analysis::topology {
namespace {

using Vertex = std::uint32_t;

/// An undirected graph of the ranks that have links, numbered from 0.
class Graph {
public:
    explicit Graph(const std::vector<Link>& links) {
        std::vector<Link> arcs;
        for (const auto& [from, to] : links) {
            if (from != to) {
                arcs.emplace_back(from, to);
                arcs.emplace_back(to, from);
            }
        }
        std::sort(arcs.begin(), arcs.end());
        arcs.erase(std::unique(arcs.begin(), arcs.end()), arcs.end());

        for (std::size_t arc = 0; arc < arcs.size(); ++arc) {
            if (ranks.empty() || ranks.back() != arcs[arc].first) {
                ranks.push_back(arcs[arc].first);
                starts_.push_back(arc);
            }
        }
        starts_.push_back(arcs.size());
        for (const Link& arc : arcs) {
            targets_.push_back(
                static_cast<Vertex>(std::lower_bound(ranks.begin(), ranks.end(), arc.second) - ranks.begin()));
        }
    }

    [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
    [[nodiscard]] std::size_t edges() const { return targets_.size() / 2; }
    /// Ascending.
    [[nodiscard]] std::span<const Vertex> neighbours(Vertex v) const {
        return std::span(targets_).subspan(starts_[v], starts_[v + 1] - starts_[v]);
    }
    [[nodiscard]] bool joins(Vertex a, Vertex b) const {
        const auto near = neighbours(a);
        return std::binary_search(near.begin(), near.end(), b);
    }

    /// The fourth corner of a square in which `a` and `b` lie next to `corner`.
    [[nodiscard]] std::optional<Vertex> opposite(Vertex corner, Vertex a, Vertex b) const {
        for (const Vertex v : neighbours(a)) {
            if (v != corner && joins(b, v)) {
                return v;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] bool is_connected() const {
        std::vector<bool> seen(size());
        std::vector<Vertex> reached{0};
        seen[0] = true;
        for (std::size_t next = 0; next < reached.size(); ++next) {
            for (const Vertex v : neighbours(reached[next])) {
                if (!seen[v]) {
                    seen[v] = true;
                    reached.push_back(v);
                }
            }
        }
        return reached.size() == size();
    }

    /// By vertex.
    std::vector<std::uint32_t> ranks;

private:
    std::vector<std::size_t> starts_;
    std::vector<Vertex> targets_;
};

/// One dimension of a lattice: a chain or a cycle. A cycle of four is found as two chains of two, which it equals.
struct Dimension {
    std::vector<Vertex> line;
    bool periodic = false;
};

/// Goes straight on from `origin` through `next`. In a lattice, two links are in line unless they span a square.
Dimension walk_straight(const Graph& graph, Vertex origin, Vertex next) {
    Dimension dimension{{origin, next}};
    while (dimension.line.size() <= graph.size()) {
        const Vertex here = dimension.line.back();
        const Vertex before = dimension.line[dimension.line.size() - 2];
        const auto near = graph.neighbours(here);
        const auto ahead = std::find_if(near.begin(), near.end(),
                                        [&](Vertex v) { return v != before && !graph.opposite(here, before, v); });
        if (ahead == near.end() || *ahead == origin) {
            dimension.periodic = ahead != near.end();
            break;
        }
        dimension.line.push_back(*ahead);
    }
    return dimension;
}

/// The only dimensions that the graph can have if it is a lattice: the lines through a corner.
std::vector<Dimension> guess_dimensions(const Graph& graph) {
    // Each dimension adds at most two neighbours, and at least doubles the number of ranks.
    constexpr std::size_t most_neighbours = 64;
    Vertex corner = 0;
    for (Vertex v = 0; v < graph.size(); ++v) {
        if (graph.neighbours(v).size() > most_neighbours) {
            return {};
        }
        corner = graph.neighbours(v).size() < graph.neighbours(corner).size() ? v : corner;
    }
    std::vector<Dimension> dimensions;
    std::size_t volume = 1;
    for (const Vertex next : graph.neighbours(corner)) {
        const auto closes = [&](const Dimension& known) { return known.periodic && known.line.back() == next; };
        if (std::none_of(dimensions.begin(), dimensions.end(), closes)) {
            dimensions.push_back(walk_straight(graph, corner, next));
            volume *= dimensions.back().line.size();
        }
        if (volume > graph.size()) {
            return {};
        }
    }
    return volume == graph.size() ? dimensions : std::vector<Dimension>();
}

/// The vertex at each point of the lattice, with the first dimension running fastest. Empty if a square is missing.
std::vector<Vertex> place_vertices(const Graph& graph, const std::vector<Dimension>& dimensions) {
    std::vector<Vertex> at{dimensions[0].line[0]};
    std::vector<std::size_t> inward{0}; // for each point, how far back a neighbour in the same layer lies
    for (const Dimension& dimension : dimensions) {
        const std::size_t layer = at.size();
        for (std::size_t step = 1; step < dimension.line.size(); ++step) {
            at.push_back(dimension.line[step]);
            for (std::size_t point = 1; point < layer; ++point) {
                const std::size_t beside = at.size() - inward[point];
                const auto found = graph.opposite(at[beside - layer], at[beside], at[at.size() - layer]);
                if (!found) {
                    return {};
                }
                at.push_back(*found);
            }
        }
        inward.resize(at.size(), layer);
    }
    return at;
}

/// Whether the graph has every link of the lattice, and no other.
bool is_lattice(const Graph& graph, const std::vector<Dimension>& dimensions, const std::vector<Vertex>& at) {
    std::vector<bool> placed(graph.size());
    for (const Vertex v : at) {
        placed[v] = true;
    }
    if (std::find(placed.begin(), placed.end(), false) != placed.end()) {
        return false;
    }
    std::size_t edges = 0;
    std::size_t stride = 1;
    for (const auto& [line, periodic] : dimensions) {
        for (std::size_t point = 0; point < at.size(); ++point) {
            const std::size_t step = point / stride % line.size();
            const bool wraps = step + 1 == line.size();
            if (wraps && !periodic) {
                continue;
            }
            if (!graph.joins(at[point], at[wraps ? point - step * stride : point + stride])) {
                return false;
            }
            ++edges;
        }
        stride *= line.size();
    }
    return edges == graph.edges();
}

std::optional<Lattice> lattice_of(const Graph& graph) {
    const std::vector<Dimension> dimensions = guess_dimensions(graph);
    if (dimensions.empty()) {
        return std::nullopt;
    }
    const std::vector<Vertex> at = place_vertices(graph, dimensions);
    if (!is_lattice(graph, dimensions, at)) {
        return std::nullopt;
    }
    Lattice lattice;
    for (const auto& [line, periodic] : dimensions) {
        lattice.sides.push_back({static_cast<std::uint32_t>(line.size()), periodic});
    }
    for (const Vertex v : at) {
        lattice.ranks.push_back(graph.ranks[v]);
    }
    return lattice;
}

/// A side of two is the same whether it wraps or not, so it follows the others.
std::string lattice_name(std::vector<Side> sides) {
    std::sort(sides.begin(), sides.end(), std::greater());
    std::vector<std::size_t> lengths;
    std::vector<std::size_t> wrapped;
    bool any_open = false;
    for (const auto& [length, periodic] : sides) {
        lengths.push_back(length);
        if (periodic) {
            wrapped.push_back(length);
        }
        any_open = any_open || (!periodic && length > 2);
    }
    const std::string shape = fmt::format("{}", fmt::join(lengths, " × "));
    if (wrapped.empty()) {
        return fmt::format("{}-D grid, {}", sides.size(), shape);
    }
    return any_open ? fmt::format("{}-D grid, {}, periodic along {}", sides.size(), shape, fmt::join(wrapped, " and "))
                    : fmt::format("{}-D torus, {}", sides.size(), shape);
}

/// The plainest name comes first: a hypercube, then fewer dimensions, and last a grid that wraps only in part.
void add_lattice_names(std::vector<Side> sides, std::vector<std::string>& names) {
    std::sort(sides.begin(), sides.end(), std::greater());
    if (sides.size() >= 2 && sides.front().length == 2) {
        names.push_back(fmt::format("{}-D hypercube", sides.size()));
    }
    const auto plain = static_cast<std::ptrdiff_t>(names.size());
    while (sides.size() >= 2) {
        if (sides.size() <= 3) {
            names.insert(names.begin() + plain, lattice_name(sides));
        }
        if (sides[sides.size() - 2].length != 2) {
            break;
        }
        sides.resize(sides.size() - 2);
        sides.insert(sides.begin(), {4, true});
    }
    std::stable_partition(names.begin(), names.end(),
                          [](const std::string& name) { return name.find("periodic") == std::string::npos; });
}

} // namespace

std::vector<std::string> topology_names(const std::vector<Link>& links) {
    const Graph graph(links);
    std::vector<std::string> names;
    if (graph.size() == 0 || !graph.is_connected()) {
        return names;
    }
    std::size_t most_neighbours = 0;
    for (Vertex v = 0; v < graph.size(); ++v) {
        most_neighbours = std::max(most_neighbours, graph.neighbours(v).size());
    }
    if (graph.edges() == graph.size() && most_neighbours == 2) {
        names.emplace_back("ring");
    }
    if (graph.edges() == graph.size() * (graph.size() - 1) / 2) {
        names.emplace_back("all-to-all");
    } else if (graph.edges() + 1 == graph.size()) {
        const char* const unless_chain = most_neighbours == graph.edges() ? "tree (a star)" : "tree";
        names.emplace_back(most_neighbours == 2 ? "tree (a chain)" : unless_chain);
    } else if (const auto lattice = lattice_of(graph)) {
        add_lattice_names(lattice->sides, names);
    }
    return names;
}

std::optional<Lattice> find_lattice(const std::vector<Link>& links) {
    const Graph graph(links);
    return graph.size() == 0 ? std::nullopt : lattice_of(graph);
}

} // namespace froom::analysis::topology
