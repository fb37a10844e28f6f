#include "analysis/overview/hotspots.hpp"

#include "analysis/overview/meet.hpp"

namespace froom::analysis::overview {

void Hotspots::Spread::merge(const Spread& other) {
    exclusive += other.exclusive;
    inclusive += other.inclusive;
    visits += other.visits;
    locations += other.locations;
    has_lanes = has_lanes || other.has_lanes;
    least = std::min(least, other.least);
    if (std::pair(other.most, busiest) > std::pair(most, other.busiest)) {
        most = other.most;
        busiest = other.busiest;
    }
}

void Hotspots::add(const Spot& spot, Ref<Location> location, const std::vector<ProfileEntry>& profile) {
    for (const auto& [routine, visits, inclusive, exclusive] : profile) {
        spreads_[{spot.section, routine}].merge(
            {exclusive, inclusive, visits, 1, exclusive, exclusive, location, spot.role == LocationRole::lane});
    }
}

Hotspots::Tops Hotspots::finish(parallel::World& world) {
    constexpr std::size_t most_entries = 4 * most_rows;
    const std::size_t most_listed = std::min<std::size_t>(most_entries / sections_.count(), 100);
    Tops tops;
    for (const auto& [key, spread] : meet(world, std::move(spreads_), [](const auto& both) { return both.first; })) {
        Top& top = tops[key.first];
        top.time += spread.exclusive;
        ++top.routines;
        const UnsignedWide time = spread.exclusive;
        const auto place = std::partition_point(top.listed.begin(), top.listed.end(),
                                                [&](const auto& entry) { return entry.second.exclusive >= time; });
        top.listed.emplace(place, key.second, spread);
        top.listed.resize(std::min(top.listed.size(), most_listed));
    }
    return world.collect(std::move(tops));
}

} // namespace froom::analysis::overview
