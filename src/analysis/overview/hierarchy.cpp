#include "analysis/overview/hierarchy.hpp"

#include "model/hosts.hpp"

namespace froom::analysis::overview {
namespace {

using Level = Hierarchy::Level;
using Path = std::vector<Hierarchy::Step>;
using Paths = std::vector<const Path*>;
/// The paths beneath each child of a node.
using Branches = std::span<const Paths>;

/// The levels above a node, from the top. Of an absurdly deep tree, only the lowest are kept.
void add_ancestors(const Definitions& definitions, Ref<SystemTreeNode> node, Path& path) {
    constexpr std::size_t most_levels = 16;
    Path found;
    for (; node.defined() && found.size() < most_levels; node = definitions.nodes[node].parent) {
        found.push_back({Level::system_node, node.id});
    }
    path.insert(path.end(), found.rbegin(), found.rend());
}

void add_node(Hierarchy& tree, Hierarchy::Step step, Branches branches, std::size_t depth, std::uint32_t parent);

/// The paths agree in their first `depth` steps.
void add_subtree(Hierarchy& tree, const Paths& paths, std::size_t depth, std::uint32_t parent) {
    if (paths.size() == 1) {
        const auto first = static_cast<std::uint32_t>(tree.leaves.size());
        tree.nodes.push_back({paths[0]->back(), parent, first, first + 1, {}, {}});
        tree.leaves.push_back(static_cast<std::uint32_t>(paths[0]->back().id));
        return;
    }
    std::map<Hierarchy::Step, std::size_t> positions;
    std::vector<Paths> branches;
    for (const Path* path : paths) {
        const std::size_t at = positions.try_emplace(path->at(depth), branches.size()).first->second;
        branches.resize(positions.size());
        branches[at].push_back(path);
    }
    if (branches.size() == 1) {
        add_subtree(tree, paths, depth + 1, parent);
    } else {
        add_node(tree, depth == 0 ? Hierarchy::Step() : paths[0]->at(depth - 1), branches, depth, parent);
    }
}

void add_node(Hierarchy& tree, Hierarchy::Step step, Branches branches, std::size_t depth, std::uint32_t parent) {
    constexpr std::size_t most_children = 8;
    const auto own = static_cast<std::uint32_t>(tree.nodes.size());
    tree.nodes.push_back({step, parent, static_cast<std::uint32_t>(tree.leaves.size()), 0,
                          branches.front()[0]->at(depth), branches.back()[0]->at(depth)});
    std::size_t length = 1;
    while (length * most_children < branches.size()) {
        length *= most_children;
    }
    for (std::size_t at = 0; at < branches.size(); at += length) {
        const Branches range = branches.subspan(at, std::min(length, branches.size() - at));
        range.size() == 1 ? add_subtree(tree, range[0], depth + 1, own)
                          : add_node(tree, {Level::range, 0}, range, depth, own);
    }
    tree.nodes[own].end = static_cast<std::uint32_t>(tree.leaves.size());
}

} // namespace

Hierarchy::Hierarchy(const std::vector<Path>& paths) {
    Paths all;
    all.reserve(paths.size());
    for (const Path& path : paths) {
        all.push_back(&path);
    }
    if (!all.empty()) {
        add_subtree(*this, all, 0, undefined32);
    }
}

Hierarchy Hierarchy::of_rows(const Definitions& definitions, const Frame& frame,
                             const std::vector<std::uint32_t>& rows) {
    const auto hosts = hosts_of_locations(definitions);
    std::map<Ref<LocationGroup>, Ref<Location>> firsts;
    std::vector<Path> paths;
    for (const std::uint32_t index : rows) {
        const Row& row = frame.rows.rows[index];
        Path& path = paths.emplace_back(1, Step{Level::section, row.section});
        const Ref<SystemTreeNode> host = hosts[row.first.id];
        add_ancestors(definitions, row.unit == Unit::host && host.defined() ? definitions.nodes[host].parent : host,
                      path);
        const Ref<LocationGroup> group = definitions.locations[row.first].group;
        if (row.unit == Unit::location && group.defined() && group == definitions.locations[row.last].group) {
            path.push_back({Level::process, firsts.try_emplace(group, row.first).first->second.id});
        }
        path.push_back({Level::leaf, index});
    }
    return Hierarchy(paths);
}

Hierarchy Hierarchy::of_hosts(const Definitions& definitions, const Hosts& hosts) {
    std::vector<Path> paths(hosts.nodes.size());
    for (std::size_t at = 0; at < paths.size(); ++at) {
        add_ancestors(definitions, definitions.nodes[hosts.nodes[at].first].parent, paths[at]);
        paths[at].push_back({Level::leaf, at});
    }
    return Hierarchy(paths);
}

} // namespace froom::analysis::overview
