#include "analysis/device_load.hpp"

namespace froom::analysis {

DeviceLoad::DeviceLoad(const Survey& survey, const JobLayout& layout, const RegionKinds& kinds)
    : StackObserver(survey), world_(survey.world), device_count_(layout.devices.size()),
      kinds_(world_.broadcast(kinds)), devices_(survey.by_stream([&](Ref<Location> location) {
          return layout[location].role == LocationRole::annotation ? undefined32 : layout[location].device;
      })),
      stretches_(world_) {}

void DeviceLoad::begin(const Stream& stream) {
    device_ = devices_.at(stream.location);
}

void DeviceLoad::event(Event& event, const EventPlace& place) {
    if (!satisfied()) {
        StackObserver::event(event, place);
    }
}

void DeviceLoad::run(std::span<const RegionEvent> run, const EventPlace& place) {
    if (!satisfied()) {
        StackObserver::run(run, place);
    }
}

void DeviceLoad::opened(const OpenCall& call) {
    busy_calls_ += kinds_[call.region].keeps_device_busy() ? 1U : 0U;
}

void DeviceLoad::closed(const OpenCall& call, Ticks end, Ending /*ending*/) {
    if (kinds_[call.region].keeps_device_busy() && --busy_calls_ == 0) {
        stretches_.add(world_.owner_of(device_), {device_, call.start, end});
    }
}

std::vector<DeviceLoad::Totals> DeviceLoad::finish(const Visit& visit) {
    stretches_.deliver();
    std::map<std::uint32_t, Totals> own;
    for (auto next = stretches_.next(); next;) {
        Stretch joined = *next;
        while ((next = stretches_.next()) && next->device == joined.device && next->start <= joined.end) {
            joined.end = std::max(joined.end, next->end);
        }
        Totals& totals = own[joined.device];
        totals.span.include({joined.start, joined.end});
        totals.busy += joined.end - joined.start;
        if (visit) {
            visit(joined.device, {joined.start, joined.end});
        }
    }
    std::vector<Totals> all(world_.is_root() ? device_count_ : 0);
    for (const auto& [device, totals] : world_.collect(std::move(own))) {
        all[device] = totals;
    }
    return all;
}

} // namespace froom::analysis
