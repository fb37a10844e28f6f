#include "analysis/overview/layout.hpp"

#include "model/hosts.hpp"

#include <bit>
#include <numeric>

namespace froom::analysis::overview {
namespace {

/// A location, and the units around it. A unit is known by its first location in the lane, which keeps ranks in order.
struct Member {
    std::uint64_t host = 0;
    std::uint64_t process = 0;
    std::uint64_t location = 0;

    [[nodiscard]] std::uint64_t key(Unit unit) const {
        return std::array{location, process, host}.at(static_cast<std::size_t>(unit));
    }
};

std::vector<std::vector<Member>> members_by_lane(const Definitions& definitions, const Lanes& lanes) {
    const auto hosts = hosts_of_locations(definitions);
    std::vector<std::vector<Member>> members(lanes.count());
    std::map<std::pair<std::uint32_t, Ref<SystemTreeNode>>, std::uint64_t> first_on_host;
    std::vector<std::uint64_t> first_in_process(definitions.location_groups.size(), undefined64);
    for (std::uint64_t id = 0; id < definitions.locations.size(); ++id) {
        const Location& location = definitions.locations.rows[id];
        if (!has_row(location)) {
            continue;
        }
        const std::uint32_t lane = lanes.of(location.input);
        Member member{first_on_host.try_emplace({lane, hosts[id]}, id).first->second, id, id};
        if (location.group.defined()) {
            member.process = first_in_process[location.group.id] = std::min(first_in_process[location.group.id], id);
        }
        members.at(lane).push_back(member);
    }
    return members;
}

/// Sorts the members so that those of one unit are together, and counts the units.
std::size_t sort_into(Unit unit, std::vector<Member>& members) {
    const auto order = [&](const Member& m) {
        return std::tuple(unit == Unit::host ? m.host : 0, m.process, m.location);
    };
    std::sort(members.begin(), members.end(), [&](const Member& a, const Member& b) { return order(a) < order(b); });
    std::size_t units = 0;
    for (std::size_t at = 0; at < members.size(); ++at) {
        units += at == 0 || members[at].key(unit) != members[at - 1].key(unit) ? 1U : 0U;
    }
    return units;
}

/// The finest unit that fits. If that would leave only a few rows, runs of the next finer unit show more.
Unit choose_unit(std::vector<Member>& members, std::size_t share) {
    if (members.size() <= share) {
        return Unit::location;
    }
    const std::size_t too_few = share / 32;
    if (const std::size_t processes = sort_into(Unit::process, members); processes <= share) {
        return processes >= too_few ? Unit::process : Unit::location;
    }
    return sort_into(Unit::host, members) >= too_few ? Unit::host : Unit::process;
}

/// Small lanes get a row for each location, and the others divide the rest evenly.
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

} // namespace

Rows::Rows(const Definitions& definitions, const Lanes& lanes, std::size_t most)
    : of_location(definitions.locations.size(), undefined32) {
    auto by_lane = members_by_lane(definitions, lanes);
    const auto shares = share_rows(by_lane, most);
    for (std::uint32_t lane = 0; lane < by_lane.size(); ++lane) {
        std::vector<Member>& members = by_lane[lane];
        if (members.empty()) {
            continue;
        }
        const Unit unit = choose_unit(members, shares[lane]);
        const std::size_t run = (sort_into(unit, members) + shares[lane] - 1) / shares[lane];
        for (std::size_t at = 0; at < members.size(); ++at) {
            const Ref<Location> location(members[at].location);
            if (at == 0 || members[at].key(unit) != members[at - 1].key(unit)) {
                if (at == 0 || rows.back().units == run) {
                    rows.push_back({.lane = lane, .unit = unit, .first = location});
                }
                ++rows.back().units;
            }
            ++rows.back().locations;
            rows.back().last = location;
            of_location[location.id] = static_cast<std::uint32_t>(rows.size() - 1);
        }
    }
}

Columns Rows::columns() const {
    // A million cells at most. Each location of a folded row costs a walk over the columns, so it counts too.
    constexpr unsigned cell_bits = 20;
    std::size_t locations = 0;
    for (const Row& row : rows) {
        locations += row.locations;
    }
    const std::size_t load = std::bit_ceil(std::clamp<std::size_t>(locations, 128, most_rows));
    return {cell_bits - static_cast<unsigned>(std::countr_zero(load))};
}

} // namespace froom::analysis::overview
