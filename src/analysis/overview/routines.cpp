#include "analysis/overview/routines.hpp"

#include "model/text.hpp"

#include <map>

namespace froom::analysis::overview {

Routines::Routines(const Definitions& definitions, const RegionKinds& kinds)
    : activities{Activity::annotation, Activity::work, Activity::idle, Activity::work}, names(activities.size()) {
    std::map<std::pair<Activity, std::string_view>, Routine> known;
    for (const Region& region : definitions.regions) {
        const Activity activity = kinds[Ref<Region>(of_region.size())].activity;
        const auto [entry, is_new] =
            known.try_emplace({activity, definitions.strings[region.name]}, static_cast<Routine>(names.size()));
        if (is_new) {
            names.push_back(region.name);
            activities.push_back(activity);
        }
        of_region.push_back(entry->second);
    }
}

std::string Routines::name(Routine routine, const Strings& strings) const {
    if (routine == unrecorded_work || routine == nothing_to_run) {
        return routine == unrecorded_work ? "work outside recorded calls" : "nothing to run";
    }
    const std::string recorded(strings[names[routine]]);
    return recorded.empty() ? "unnamed region" : demangled(recorded).value_or(recorded);
}

} // namespace froom::analysis::overview
