#include "analysis/diagnosis/gpu_times.hpp"

#include <set>

namespace froom::analysis {
namespace {

RegionKinds without_communication(RegionKinds kinds, const Definitions& definitions) {
    for (std::size_t id = 0; id < definitions.regions.size(); ++id) {
        if (const Activity activity = kinds[Ref<Region>(id)].activity;
            activity == Activity::communication || activity == Activity::synchronisation) {
            kinds.set(Ref<Region>(id), Activity::idle);
        }
    }
    return kinds;
}

} // namespace

GpuTimes::GpuTimes(const Survey& survey, const JobLayout& layout, const RegionKinds& kinds)
    : StackObserver(survey), world_(survey.world), kinds_(world_.broadcast(kinds)), busy_(survey, layout, kinds),
      computing_(survey, layout, without_communication(kinds, survey.trace.definitions)),
      threads_(host_threads(survey, layout)), stretches_(world_) {}

std::map<Ref<Location>, GpuTimes::HostThread> GpuTimes::host_threads(const Survey& survey, const JobLayout& layout) {
    std::map<Ref<LocationGroup>, std::set<std::uint32_t>> driven;
    for (const Standing& standing : layout.locations) {
        if (standing.device != undefined32) {
            driven[standing.process].insert(standing.device);
        }
    }
    return survey.by_stream([&](Ref<Location> location) {
        const Standing& standing = layout[location];
        if (standing.device != undefined32 || standing.role == LocationRole::annotation ||
            standing.role == LocationRole::metrics) {
            return HostThread();
        }
        const std::set<std::uint32_t>& devices = driven[standing.process];
        return HostThread{{devices.begin(), devices.end()},
                          (standing.lane_of.defined() ? layout[standing.lane_of] : standing).is_master};
    });
}

void GpuTimes::begin(const Stream& stream) {
    thread_ = &threads_.at(stream.location);
}

void GpuTimes::opened(OpenCall& call) {
    if (!satisfied() && kinds_[call.region].activity != Activity::annotation) {
        end_stretch(call.start);
        calls_.emplace_back(call.region, call.start);
    }
}

void GpuTimes::closed(const OpenCall& call, Ticks end, Ending /*ending*/) {
    if (!satisfied() && kinds_[call.region].activity != Activity::annotation) {
        end_stretch(end);
        calls_.pop_back();
    }
}

void GpuTimes::end_stretch(Ticks now) {
    const Ticks start = std::exchange(since_, now);
    if (calls_.empty() || start == now) {
        return;
    }
    const auto [region, entered] = calls_.back();
    const RegionKind kind = kinds_[region];
    // Helper threads sleep in poll or on a lock for most of their lives.
    if (!thread_->is_master && kind.runtime != Runtime::gpu_api &&
        (kind.activity == Activity::idle || kind.activity == Activity::synchronisation)) {
        return;
    }
    for (const std::uint32_t device : thread_->devices) {
        stretches_.add(world_.owner_of(device), {device, start, now, entered, region});
    }
}

void GpuTimes::explain_gap(std::uint32_t device, Ticks from, Ticks to, std::map<Ref<Region>, Ticks>& times) {
    for (Ticks now = from; now < to;) {
        const auto is_over = [&](const HostStretch& stretch) { return stretch.device != device || stretch.end <= now; };
        std::erase_if(begun_, is_over);
        for (; next_ && std::tie(next_->device, next_->start) <= std::tie(device, now); next_ = stretches_.next()) {
            if (!is_over(*next_)) {
                begun_.push_back(*next_);
            }
        }
        const auto latest = std::max_element(begun_.begin(), begun_.end(), [](const auto& a, const auto& b) {
            return std::tie(a.entered, a.region) < std::tie(b.entered, b.region);
        });
        const Ticks until = std::min(
            {to, next_ && next_->device == device ? next_->start : to, latest == begun_.end() ? to : latest->end});
        times[latest == begun_.end() ? Ref<Region>() : latest->region] += until - now;
        now = until;
    }
}

std::vector<GpuTime> GpuTimes::finish() {
    stretches_.deliver();
    next_ = stretches_.next();
    std::map<std::uint32_t, std::map<Ref<Region>, Ticks>> own;
    Ticks busy_until = 0;
    const auto loads = busy_.finish([&](std::uint32_t device, Span busy) {
        if (const auto [times, is_first] = own.try_emplace(device); !is_first) {
            explain_gap(device, busy_until, busy.first, times->second);
        }
        busy_until = busy.last;
    });
    const auto computed = computing_.finish();
    std::vector<GpuTime> all;
    all.reserve(loads.size());
    for (std::size_t device = 0; device < loads.size(); ++device) {
        all.push_back({loads[device].span, loads[device].busy, loads[device].busy - computed[device].busy});
    }
    for (const auto& [device, times] : world_.collect(std::move(own))) {
        auto& host = all[device].host;
        host.assign(times.begin(), times.end());
        std::stable_sort(host.begin(), host.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
    }
    return all;
}

} // namespace froom::analysis
