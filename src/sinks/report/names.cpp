#include "sinks/report/names.hpp"

#include "model/hosts.hpp"
#include "model/text.hpp"
#include "sinks/report/json.hpp"

namespace froom::sinks::report {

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

std::uint32_t Legend::number(Routine routine) {
    const auto [entry, is_new] = numbers_.try_emplace(routine, static_cast<std::uint32_t>(listed_.size()));
    if (is_new) {
        listed_.push_back(routine);
    }
    return entry->second;
}

std::uint32_t Legend::find(Routine routine) const {
    const auto entry = numbers_.find(routine);
    return entry == numbers_.end() ? others : entry->second;
}

std::string Legend::json(const Routines& routines, const Strings& strings) const {
    constexpr std::size_t budget = 300'000;
    const std::size_t limit = std::min<std::size_t>(budget / listed_.size(), 600);
    std::vector<std::string> entries{R"(["no call",2])", R"(["other regions",0])"};
    for (std::size_t at = entries.size(); at < listed_.size(); ++at) {
        const std::string_view name = strings[routines.names[listed_[at]]];
        entries.push_back(fmt::format("[{},{}]", script_text(name.empty() ? "unnamed region" : name, limit),
                                      static_cast<int>(routines.states[listed_[at]])));
    }
    return json_list(entries);
}

} // namespace froom::sinks::report
