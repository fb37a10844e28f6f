#include "model/layout_memory.hpp"

#include <algorithm>
#include <set>

namespace froom {

LayoutMemory::LayoutMemory(const Definitions& definitions, const std::vector<std::string>& labels)
    : layout_(definitions, labels) {
    identities_.reserve(definitions.locations.size());
    for (const Location& location : definitions.locations) {
        identities_.emplace_back(location.input, location.input_location);
    }
}

void LayoutMemory::restore(Definitions& definitions, const std::vector<std::string>& labels) const {
    // Operators keep the order of the locations.
    std::vector<const Standing*> before;
    auto identity = identities_.begin();
    for (const Location& location : definitions.locations) {
        identity = std::find(identity, identities_.end(), std::pair(location.input, location.input_location));
        if (identity != identities_.end()) {
            before.push_back(&layout_.locations[static_cast<std::size_t>(identity++ - identities_.begin())]);
        }
    }
    JobLayout now(definitions, labels);
    const auto keep = [&](std::string_view property, auto Standing::*member, bool for_all) {
        const auto differs = [&](std::size_t id) { return before[id]->*member != now.locations[id].*member; };
        bool any = false;
        for (std::size_t id = 0; id < before.size(); ++id) {
            any = any || differs(id);
        }
        if (!any) {
            return;
        }
        std::vector<Value> values = location_property(definitions, property);
        for (std::size_t id = 0; id < before.size(); ++id) {
            const auto number = static_cast<std::uint64_t>(before[id]->*member);
            values[id] = differs(id) || (for_all && number != undefined32) ? Value::of(number) : values[id];
        }
        set_location_property(definitions, property, values);
        now = JobLayout(definitions, labels);
    };
    std::set<std::uint32_t> runs;
    for (const Standing* standing : before) {
        runs.insert(standing->run);
    }
    if (runs.size() != now.runs.size()) {
        keep(run_index_property, &Standing::run, true);
    }
    keep(rank_property, &Standing::rank, true);
    keep(role_property, &Standing::role, false);
    keep(master_property, &Standing::is_master, false);
    keep(device_property, &Standing::device, true);
}

} // namespace froom
