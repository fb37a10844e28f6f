#pragma once

#include "analysis/profile.hpp"
#include "sinks/report/activities.hpp"
#include "sinks/report/layout.hpp"

namespace froom::sinks::report {

/// Finds the activities with the most exclusive time in each lane, and how evenly its locations share them.
class Hotspots {
public:
    explicit Hotspots(const Lanes& lanes) : lanes_(lanes) {}

    /// The profile of one location, with activities in place of regions.
    void add(std::uint32_t lane, Ref<Location> location, const std::vector<analysis::RegionTotals>& profile);

    /// Collective, once: brings the top of each lane to the root.
    void finish(parallel::World& world);
    /// On the root, after `finish`.
    [[nodiscard]] std::string json(const Axis& axis, const Names& names, Legend& legend) const;

private:
    /// One activity, over the locations that visit it.
    struct Spread {
        UnsignedWide exclusive = 0;
        UnsignedWide inclusive = 0;
        std::uint64_t visits = 0;
        std::uint64_t locations = 0;
        Ticks least = undefined64;
        Ticks most = 0;
        Ref<Location> busiest;

        void merge(const Spread& other);
    };
    struct Top {
        /// Of all the lane's activities, listed or not.
        UnsignedWide time = 0;
        std::uint64_t activities = 0;
        std::vector<std::pair<Activity, Spread>> listed;
        FROOM_FIELDS(time, activities, listed)
    };

    const Lanes& lanes_;
    std::map<std::pair<std::uint32_t, Activity>, Spread> spreads_; // by lane and activity
    std::map<std::uint32_t, Top> tops_;
};

} // namespace froom::sinks::report
