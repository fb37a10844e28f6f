#include "sinks/report/hotspots.hpp"

#include "sinks/report/json.hpp"
#include "sinks/report/meet.hpp"

namespace froom::sinks::report {

void Hotspots::Spread::merge(const Spread& other) {
    exclusive += other.exclusive;
    inclusive += other.inclusive;
    visits += other.visits;
    locations += other.locations;
    least = std::min(least, other.least);
    if (std::pair(other.most, busiest) > std::pair(most, other.busiest)) {
        most = other.most;
        busiest = other.busiest;
    }
}

void Hotspots::add(std::uint32_t lane, Ref<Location> location, const std::vector<analysis::RegionTotals>& profile) {
    for (const auto& [region, visits, inclusive, exclusive] : profile) {
        spreads_[{lane, region.id}].merge({exclusive, inclusive, visits, 1, exclusive, exclusive, location});
    }
}

void Hotspots::finish(parallel::World& world) {
    constexpr std::size_t most_entries = 4 * most_rows;
    const std::size_t most_listed = std::min<std::size_t>(most_entries / lanes_.count(), 100);
    for (const auto& [key, spread] : meet(world, std::move(spreads_), [](const auto& both) { return both.first; })) {
        Top& top = tops_[key.first];
        top.time += spread.exclusive;
        ++top.activities;
        const UnsignedWide time = spread.exclusive;
        const auto place = std::partition_point(top.listed.begin(), top.listed.end(),
                                                [&](const auto& entry) { return entry.second.exclusive >= time; });
        top.listed.emplace(place, key.second, spread);
        top.listed.resize(std::min(top.listed.size(), most_listed));
    }
    tops_ = collect(world, std::move(tops_));
}

std::string Hotspots::json(const Axis& axis, const Names& names, Legend& legend) const {
    std::vector<std::string> lanes;
    for (const auto& [lane, top] : tops_) {
        std::vector<std::string> entries;
        for (const auto& [activity, spread] : top.listed) {
            entries.push_back(fmt::format("[{},{:.9g},{:.9g},{},{},{:.6g},{:.6g},{}]", legend.number(activity),
                                          axis.seconds(spread.exclusive), axis.seconds(spread.inclusive), spread.visits,
                                          spread.locations, axis.seconds(spread.least), axis.seconds(spread.most),
                                          script_text(names.location(spread.busiest), 56)));
        }
        lanes.push_back(fmt::format(R"({{"input":{},"time":{:.9g},"count":{},"top":{}}})", lane, axis.seconds(top.time),
                                    top.activities, json_list(entries)));
    }
    return json_list(lanes);
}

} // namespace froom::sinks::report
