#include "analysis/overview/layout.hpp"

#include "model/hosts.hpp"

#include <bit>
#include <map>
#include <numeric>
#include <set>

namespace froom::analysis::overview {
namespace {

/// A location, and the units around it. A unit is known by its first location in the section. A device is a unit of its
/// own, and follows the process that drives it.
struct Member {
    std::uint64_t host = 0;
    std::uint64_t driver = 0;
    std::uint64_t process = 0;
    std::uint64_t location = 0;
    std::pair<std::uint32_t, std::uint32_t> rank; // with its run
    bool is_annotation = false;

    [[nodiscard]] std::uint64_t key(Unit unit) const {
        return std::array{location, process, host}.at(static_cast<std::size_t>(unit));
    }
};

std::vector<std::vector<Member>> members_by_section(const Definitions& definitions, const JobLayout& job,
                                                    const Sections& sections) {
    const auto hosts = hosts_of_locations(definitions);
    std::vector<std::vector<Member>> members(sections.count());
    std::map<std::pair<std::uint32_t, Ref<SystemTreeNode>>, std::uint64_t> first_on_host;
    std::vector<std::uint64_t> first_in_group(definitions.location_groups.size(), undefined64);
    for (std::uint64_t id = 0; id < definitions.locations.size(); ++id) {
        const Standing& standing = job.locations[id];
        if (standing.role == LocationRole::metrics) {
            continue;
        }
        const auto first_in = [&](Ref<LocationGroup> group) {
            return group.defined() ? first_in_group[group.id] = std::min(first_in_group[group.id], id) : id;
        };
        const std::uint32_t section = sections.of(standing);
        members.at(section).push_back({first_on_host.try_emplace({section, hosts[id]}, id).first->second,
                                       first_in(standing.process),
                                       first_in(definitions.locations.rows[id].group),
                                       id,
                                       {standing.run, standing.rank},
                                       standing.role == LocationRole::annotation});
    }
    return members;
}

std::size_t count_units(Unit unit, const std::vector<Member>& members) {
    std::set<std::uint64_t> keys;
    for (const Member& member : members) {
        keys.insert(member.key(unit));
    }
    return keys.size();
}

/// The finest unit that fits. If that would leave only a few rows, runs of the next finer unit show more.
Unit choose_unit(const std::vector<Member>& members, std::size_t share) {
    if (members.size() <= share) {
        return Unit::location;
    }
    const std::size_t too_few = share / 32;
    if (const std::size_t processes = count_units(Unit::process, members); processes <= share) {
        return processes >= too_few ? Unit::process : Unit::location;
    }
    return count_units(Unit::host, members) >= too_few ? Unit::host : Unit::process;
}

/// Small sections get a row for each location, and the others divide the rest evenly.
std::vector<std::size_t> share_rows(const std::vector<std::vector<Member>>& members, std::size_t rows) {
    std::vector<std::size_t> order(members.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return members[a].size() < members[b].size(); });
    std::vector<std::size_t> shares(members.size());
    for (std::size_t done = 0; done < order.size(); ++done) {
        shares[order[done]] = std::min(members[order[done]].size(), rows / (order.size() - done));
        rows -= shares[order[done]];
    }
    return shares;
}

void add_rows(Rows& all, std::uint32_t section, std::vector<Member>& members, std::size_t share) {
    const Unit unit = choose_unit(members, share);
    const std::size_t units = count_units(unit, members);
    // A row of several processes stays on one host, which may leave a short row on each.
    const bool by_host = unit == Unit::host || units > share;
    const std::size_t room = share - (by_host && unit != Unit::host ? count_units(Unit::host, members) - 1 : 0);
    const std::size_t length = (units + room - 1) / room;
    const auto order = [&](const Member& m) {
        return std::tuple(by_host ? m.host : 0, m.rank, m.driver, m.process, m.location);
    };
    std::sort(members.begin(), members.end(), [&](const Member& a, const Member& b) { return order(a) < order(b); });
    for (std::size_t at = 0; at < members.size(); ++at) {
        const Member& member = members[at];
        const Ref<Location> location(member.location);
        if (at == 0 || member.key(unit) != members[at - 1].key(unit)) {
            if (at == 0 || all.rows.back().units == length ||
                (unit != Unit::host && member.host != members[at - 1].host)) {
                all.rows.push_back({section, unit, member.is_annotation, 0, 0, location, location});
            }
            ++all.rows.back().units;
        }
        ++all.rows.back().locations;
        all.rows.back().last = location;
        all.of_location[location.id] = static_cast<std::uint32_t>(all.rows.size() - 1);
    }
}

} // namespace

Grid Grid::covering(Position from, Position to, Columns most) {
    constexpr unsigned finest = 30;
    const auto spare = static_cast<unsigned>(std::bit_width(axis_end / std::max<Position>(to - from, 1))) - 1;
    const Columns columns{std::min(most.bits + spare, finest)};
    return {columns, columns.within(from), columns.within(to) + 1 - columns.within(from)};
}

Rows::Rows(const Definitions& definitions, const JobLayout& job, const Sections& sections, std::size_t most)
    : of_location(definitions.locations.size(), undefined32) {
    auto by_section = members_by_section(definitions, job, sections);
    const auto shares = share_rows(by_section, most);
    std::size_t locations = 0;
    for (std::uint32_t section = 0; section < by_section.size(); ++section) {
        std::vector<Member>& members = by_section[section];
        if (members.size() > shares[section]) {
            std::erase_if(members, [](const Member& member) { return member.is_annotation; });
        }
        if (!members.empty()) {
            add_rows(*this, section, members, shares[section]);
        }
        locations += members.size();
    }
    // A million cells at most. Each location of a folded row costs a walk over the columns, so it counts too.
    constexpr unsigned cell_bits = 20;
    const std::size_t load = std::bit_ceil(std::clamp<std::size_t>(locations, 128, most_rows));
    columns = {cell_bits - static_cast<unsigned>(std::countr_zero(load))};
}

Hosts::Hosts(const Definitions& definitions)
    : of_location(definitions.locations.size(), undefined32), of_system_node(definitions.nodes.size(), undefined32) {
    constexpr std::size_t most_nodes = 256;
    const auto hosts = hosts_of_locations(definitions);
    std::set<Ref<SystemTreeNode>> used(hosts.begin(), hosts.end());
    used.erase(Ref<SystemTreeNode>());
    // What hangs on a node above the hosts, such as a meter for a whole rack, makes no host of it.
    for (const Ref<SystemTreeNode> host : std::set(used)) {
        for (const SystemTreeNode* node = definitions.nodes.find(host); node != nullptr;
             node = definitions.nodes.find(node->parent)) {
            used.erase(node->parent);
        }
    }
    const auto is_named = [&](Ref<SystemTreeNode> host) { return is_named_host(definitions, host); };
    if (used.size() < 2 || std::none_of(used.begin(), used.end(), is_named)) {
        return;
    }
    const std::size_t length = (used.size() + most_nodes - 1) / most_nodes;
    std::size_t seen = 0;
    for (const Ref<SystemTreeNode> host : used) {
        if (seen++ % length == 0) {
            nodes.emplace_back(host, host);
        }
        nodes.back().second = host;
        of_system_node[host.id] = static_cast<std::uint32_t>(nodes.size() - 1);
    }
    const auto host_of_node = hosts_of_nodes(definitions);
    for (std::size_t id = 0; id < of_system_node.size(); ++id) {
        of_system_node[id] = of_system_node[host_of_node[id].id];
    }
    for (std::size_t id = 0; id < hosts.size(); ++id) {
        of_location[id] = hosts[id].defined() ? of_system_node[hosts[id].id] : undefined32;
    }
}

} // namespace froom::analysis::overview
