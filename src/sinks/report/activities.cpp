#include "sinks/report/activities.hpp"

#include "model/text.hpp"
#include "sinks/report/json.hpp"

namespace froom::sinks::report {
namespace {

/// Not every tracer sets a region's paradigm and role, so the name counts too.
State state_of(const Region& region, std::string_view name) {
    const std::string start = lower_case(name.substr(0, 16));
    if (region.paradigm == OTF2_PARADIGM_MPI || name.starts_with("MPI_") || name.starts_with("PMPI_") ||
        (name.starts_with("mpi_") && name.ends_with('_'))) {
        return State::in_mpi;
    }
    const bool waits = region.role == OTF2_REGION_ROLE_BARRIER || region.role == OTF2_REGION_ROLE_IMPLICIT_BARRIER ||
                       region.role == OTF2_REGION_ROLE_TASK_WAIT || region.role == OTF2_REGION_ROLE_THREAD_WAIT;
    return waits || start == "idle" || start == "sleeping" || start.starts_with("<idle>") ? State::idle
                                                                                          : State::working;
}

} // namespace

Activities::Activities(const Definitions& definitions) : states{State::idle, State::working}, names(2) {
    std::unordered_map<std::string_view, Activity> by_name;
    for (const Region& region : definitions.regions) {
        const std::string_view name = definitions.strings[region.name];
        const auto [entry, is_new] = by_name.try_emplace(name, static_cast<Activity>(names.size()));
        if (is_new) {
            names.push_back(region.name);
            states.push_back(state_of(region, name));
        }
        of_region.push_back(entry->second);
    }
}

std::uint32_t Legend::number(Activity activity) {
    const auto [entry, is_new] = numbers_.try_emplace(activity, static_cast<std::uint32_t>(listed_.size()));
    if (is_new) {
        listed_.push_back(activity);
    }
    return entry->second;
}

std::uint32_t Legend::find(Activity activity) const {
    const auto entry = numbers_.find(activity);
    return entry == numbers_.end() ? others : entry->second;
}

std::string Legend::json(const Activities& activities, const Strings& strings) const {
    constexpr std::size_t budget = 300'000;
    const std::size_t limit = std::min<std::size_t>(budget / listed_.size(), 600);
    std::vector<std::string> entries{R"(["no call",2])", R"(["other regions",0])"};
    for (std::size_t at = entries.size(); at < listed_.size(); ++at) {
        const std::string_view name = strings[activities.names[listed_[at]]];
        entries.push_back(fmt::format("[{},{}]", script_text(name.empty() ? "unnamed region" : name, limit),
                                      static_cast<int>(activities.states[listed_[at]])));
    }
    return json_list(entries);
}

} // namespace froom::sinks::report
