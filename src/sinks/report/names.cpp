#include "sinks/report/names.hpp"

#include "model/hosts.hpp"
#include "model/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace froom::sinks::report {
namespace {

bool tells_rank(std::string_view name, std::uint32_t rank) {
    static const RE2 numbered(R"((?i)rank ?(\d{1,9})\b)");
    std::uint32_t told = 0;
    return RE2::PartialMatch(std::string(name), numbered, &told) && told == rank;
}

} // namespace

Names::Names(const Trace& trace, const JobLayout& job, const Sections& sections)
    : trace_(trace), job_(job), sections_(sections), hosts_(hosts_of_locations(trace.definitions)),
      process_sizes_(trace.definitions.location_groups.size()) {
    for (const Location& location : trace.definitions.locations) {
        if (location.group.defined() && location.type != OTF2_LOCATION_TYPE_METRIC) {
            ++process_sizes_[location.group.id];
        }
    }
}

std::string Names::range(const std::string& first, const std::string& last) {
    constexpr std::string_view dash = " – ";
    if (first == last) {
        return first;
    }
    const std::size_t in_last = last.rfind(dash);
    return fmt::format("{}{}{}", first.substr(0, first.find(dash)), dash,
                       last.substr(in_last == std::string::npos ? 0 : in_last + dash.size()));
}

std::string Names::section(std::size_t section) const {
    if (job_.runs.empty()) {
        return trace_.labels.at(0);
    }
    const std::size_t first = sections_.first_run(section);
    return range(job_.runs[first].name, job_.runs[first + sections_.runs_in(section) - 1].name);
}

std::uint64_t Names::id(Ref<Location> location) const {
    return trace_.keeps_location_ids ? trace_.definitions.locations[location].input_location : location.id;
}

/// The page names the run beside the row, so the prefix that a merge adds would say it twice.
std::string_view Names::group(Ref<LocationGroup> group, Ref<Location> member) const {
    const Definitions& definitions = trace_.definitions;
    std::string_view name = group.defined() ? definitions.strings[definitions.location_groups[group].name] : "";
    const Standing& standing = job_[member];
    const std::string& input = trace_.labels.at(index_of(definitions.locations[member].input));
    for (const std::string_view label : {std::string_view(input), std::string_view(job_.runs[standing.run].name)}) {
        if (name.starts_with(label) && name.substr(label.size()).starts_with(": ")) {
            name.remove_prefix(label.size() + 2);
        }
    }
    return name;
}

std::string Names::party(Ref<Location> location) const {
    const Standing& standing = job_[location];
    const std::string_view name = group(standing.process, location);
    if (standing.has_rank() && job_.runs[standing.run].ranks > 1 && !tells_rank(name, standing.rank)) {
        return fmt::format("Rank {}", standing.rank);
    }
    return name.empty() ? fmt::format("location {}", id(location)) : std::string(name);
}

std::string Names::process(Ref<Location> location) const {
    const Standing& standing = job_[location];
    const Ref<LocationGroup> own = trace_.definitions.locations[location].group;
    const std::string_view name = group(own, location);
    if (!standing.has_rank() || job_.runs[standing.run].ranks <= 1 || tells_rank(name, standing.rank)) {
        return std::string(name);
    }
    return own == standing.process ? party(location) : fmt::format("{} / {}", party(location), name);
}

std::string Names::system_node(Ref<SystemTreeNode> node) const {
    return node.defined() ? std::string(trace_.definitions.strings[trace_.definitions.nodes[node].name]) : "";
}

std::string Names::location(Ref<Location> location) const {
    const Location& record = trace_.definitions.locations[location];
    const std::string_view own = trace_.definitions.strings[record.name];
    std::string outer = process(location);
    if (!outer.empty() && record.group.defined() && process_sizes_[record.group.id] == 1) {
        return outer;
    }
    const std::string name = own.empty() ? fmt::format("location {}", id(location)) : std::string(own);
    return outer.empty() || outer == name || name.starts_with(outer + " ") ? name : fmt::format("{} / {}", outer, name);
}

std::string Names::unit(Unit unit, Ref<Location> member) const {
    const std::string name = unit == Unit::host ? system_node(host_of(member)) : process(member);
    return unit == Unit::location || name.empty() ? location(member) : name;
}

std::string Names::row(const Row& row) const {
    const std::string first = unit(row.unit, row.first);
    return row.units == 1 ? first : range(first, unit(row.unit, row.last));
}

std::string Names::row_details(const Row& row) const {
    std::string text =
        row.locations == 1 ? fmt::format("location {}", id(row.first)) : counted(row.locations, "location");
    if (row.units > 1 && row.unit != Unit::location) {
        text += fmt::format(" {} {} {}", row.unit == Unit::host ? "on" : "in", grouped(row.units),
                            row.unit == Unit::host ? "hosts" : "processes");
    }
    const std::string host = system_node(host_of(row.first));
    return row.unit == Unit::host || host.empty() ? text : fmt::format("{} on {}", text, host);
}

std::string Names::recorder(Ref<Location> location, Ref<Metric> metric) const {
    const Definitions& definitions = trace_.definitions;
    const Metric& record = definitions.metrics[metric];
    if (record.is_instance && record.scope_type == OTF2_SCOPE_LOCATION && record.scope < definitions.locations.size()) {
        return this->location(Ref<Location>(record.scope));
    }
    if (record.is_instance && record.scope_type == OTF2_SCOPE_LOCATION_GROUP &&
        record.scope < definitions.location_groups.size() && record.scope != definitions.locations[location].group.id) {
        return std::string(group(Ref<LocationGroup>(record.scope), location));
    }
    if (record.is_instance && record.scope_type == OTF2_SCOPE_SYSTEM_TREE_NODE &&
        record.scope < definitions.nodes.size()) {
        const Ref<SystemTreeNode> node(record.scope);
        const bool is_part = host_of(location).defined() && node > host_of(location);
        const Ref<SystemTreeNode> parent = definitions.nodes[node].parent;
        return is_part && parent == host_of(location) ? system_node(parent) + " / " + system_node(node)
                                                      : system_node(node);
    }
    return this->location(location);
}

std::string Names::device(std::size_t device) const {
    const auto& [name, run, rank] = job_.devices[device];
    const std::string ranked =
        rank != undefined32 && job_.runs[run].ranks > 1 ? fmt::format("{} of rank {}", name, rank) : name;
    return job_.runs.size() > 1 ? fmt::format("{}: {}", job_.runs[run].name, ranked) : ranked;
}

std::string Names::node(const Hierarchy::Node& node, const std::function<std::string(std::uint64_t)>& leaf) const {
    using Level = Hierarchy::Level;
    const auto name_of = [&](const Hierarchy::Step& step) -> std::string {
        switch (step.level) {
        case Level::section:
            return section(step.id);
        case Level::system_node:
            return system_node(Ref<SystemTreeNode>(step.id));
        case Level::process:
            return process(Ref<Location>(step.id));
        case Level::leaf:
            return leaf(step.id);
        default:
            return "all";
        }
    };
    return node.step.level == Level::range ? range(name_of(node.from), name_of(node.to)) : name_of(node.step);
}

} // namespace froom::sinks::report
