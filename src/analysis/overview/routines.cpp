#include "analysis/overview/routines.hpp"

#include "model/text.hpp"

#include <unordered_map>

namespace froom::analysis::overview {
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

Routines::Routines(const Definitions& definitions) : states{State::idle, State::working}, names(2) {
    std::unordered_map<std::string_view, Routine> by_name;
    for (const Region& region : definitions.regions) {
        const std::string_view name = definitions.strings[region.name];
        const auto [entry, is_new] = by_name.try_emplace(name, static_cast<Routine>(names.size()));
        if (is_new) {
            names.push_back(region.name);
            states.push_back(state_of(region, name));
        }
        of_region.push_back(entry->second);
    }
}

} // namespace froom::analysis::overview
