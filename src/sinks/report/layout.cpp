#include "sinks/report/layout.hpp"

#include "model/hosts.hpp"
#include "model/text.hpp"

#include <fmt/core.h>

#include <bit>
#include <numeric>

namespace froom::sinks::report {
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

bool has_row(const Location& location) {
    return location.type != OTF2_LOCATION_TYPE_METRIC;
}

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
    const auto locations = static_cast<std::size_t>(
        std::count_if(of_location.begin(), of_location.end(), [](std::uint32_t row) { return row != undefined32; }));
    const std::size_t load = std::bit_ceil(std::clamp<std::size_t>(locations, 128, most_rows));
    return {cell_bits - static_cast<unsigned>(std::countr_zero(load))};
}

Names::Names(const Trace& trace)
    : trace_(trace), hosts_(hosts_of_locations(trace.definitions)),
      process_sizes_(trace.definitions.location_groups.size()) {
    for (const Location& location : trace.definitions.locations) {
        if (location.group.defined() && has_row(location)) {
            ++process_sizes_[location.group.id];
        }
    }
}

std::uint64_t Names::id(Ref<Location> location) const {
    return trace_.keeps_location_ids ? trace_.definitions.locations[location].input_location : location.id;
}

std::string_view Names::process(Ref<Location> location) const {
    const Definitions& definitions = trace_.definitions;
    const Location& record = definitions.locations[location];
    const LocationGroup* group = definitions.location_groups.find(record.group);
    std::string_view name = group == nullptr ? "" : definitions.strings[group->name];
    // The page names the input beside the row, so the prefix that a merge adds would say it twice.
    const std::string& label = trace_.labels.at(index_of(record.input));
    if (name.starts_with(label) && name.substr(label.size()).starts_with(": ")) {
        name.remove_prefix(label.size() + 2);
    }
    return name;
}

std::string_view Names::host(Ref<Location> location) const {
    const SystemTreeNode* node = trace_.definitions.nodes.find(host_of(location));
    return node == nullptr ? "" : trace_.definitions.strings[node->name];
}

std::string Names::location(Ref<Location> location) const {
    const Location& record = trace_.definitions.locations[location];
    const std::string_view own = trace_.definitions.strings[record.name];
    const std::string_view group = process(location);
    if (!group.empty() && process_sizes_[record.group.id] == 1) {
        return std::string(group);
    }
    const std::string name = own.empty() ? fmt::format("location {}", id(location)) : std::string(own);
    return group.empty() || group == name ? name : fmt::format("{} / {}", group, name);
}

std::string Names::unit(Unit unit, Ref<Location> member) const {
    const std::string_view name = unit == Unit::host ? host(member) : process(member);
    return unit == Unit::location || name.empty() ? location(member) : std::string(name);
}

std::string Names::row(const Row& row) const {
    const std::string first = unit(row.unit, row.first);
    return row.units == 1 ? first : fmt::format("{} – {}", first, unit(row.unit, row.last));
}

std::string Names::row_details(const Row& row) const {
    std::string text =
        row.locations == 1 ? fmt::format("location {}", id(row.first)) : counted(row.locations, "location");
    if (row.units > 1 && row.unit != Unit::location) {
        return fmt::format("{} {} {} {}", text, row.unit == Unit::host ? "on" : "in", grouped(row.units),
                           row.unit == Unit::host ? "hosts" : "processes");
    }
    if (row.units == 1 && row.unit != Unit::host && !host(row.first).empty()) {
        text += fmt::format(" on {}", host(row.first));
    }
    return text;
}

} // namespace froom::sinks::report
