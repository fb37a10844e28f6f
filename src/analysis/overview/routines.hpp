#pragma once

#include "model/activity.hpp"

namespace froom::analysis::overview {

/// What a location is doing: all regions of one name and activity, since some tracers define a region anew for each
/// process.
using Routine = std::uint32_t;
/// The location does not exist, or is a lane without a slice.
inline constexpr Routine absent = 0;
/// In no recorded call: a CPU thread then works, and anything else idles.
inline constexpr Routine unrecorded_work = 1;
inline constexpr Routine nothing_to_run = 2;
inline constexpr Routine undefined_region = 3;

/// All but annotations, which come last.
inline constexpr std::size_t counted_activities = activity_count - 1;
constexpr std::size_t place_of(Activity activity) {
    return static_cast<std::size_t>(activity);
}

struct Routines {
    Routines() = default;
    Routines(const Definitions& definitions, const RegionKinds& kinds);

    [[nodiscard]] Routine of(Ref<Region> region) const {
        return region.id < of_region.size() ? of_region[region.id] : undefined_region;
    }
    /// On the root. C++ is demangled.
    [[nodiscard]] std::string name(Routine routine, const Strings& strings) const;

    std::vector<Routine> of_region;
    /// By routine.
    std::vector<Activity> activities;
    std::vector<Ref<String>> names;
    FROOM_FIELDS(of_region, activities, names)
};

} // namespace froom::analysis::overview
