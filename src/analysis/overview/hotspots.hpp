#pragma once

#include "analysis/overview/layout.hpp"
#include "analysis/overview/routines.hpp"
#include "analysis/profile.hpp"
#include "parallel/world.hpp"

namespace froom::analysis::overview {

/// Finds the routines with the most exclusive time in each section, and how evenly its locations share them.
class Hotspots {
public:
    /// One routine, over the locations that visit it.
    struct Spread {
        UnsignedWide exclusive = 0;
        UnsignedWide inclusive = 0;
        std::uint64_t visits = 0;
        std::uint64_t locations = 0;
        Ticks least = undefined64;
        Ticks most = 0;
        Ref<Location> busiest;
        /// Which lane gets a slice is arbitrary, so the spread over lanes says nothing of balance.
        bool has_lanes = false;

        void merge(const Spread& other);
    };
    struct Top {
        /// Of all the section's routines, listed or not.
        UnsignedWide time = 0;
        std::uint64_t routines = 0;
        std::vector<std::pair<Routine, Spread>> listed;
        FROOM_FIELDS(time, routines, listed)
    };
    /// By section.
    using Tops = std::map<std::uint32_t, Top>;

    explicit Hotspots(const Sections& sections) : sections_(sections) {}

    /// The profile of one location, with routines in place of regions.
    void add(const Spot& spot, Ref<Location> location, const std::vector<ProfileEntry>& profile);

    /// Collective, once: the tops, on the root.
    Tops finish(parallel::World& world);

private:
    const Sections& sections_;
    std::map<std::pair<std::uint32_t, Routine>, Spread> spreads_; // by section and routine
};

} // namespace froom::analysis::overview
