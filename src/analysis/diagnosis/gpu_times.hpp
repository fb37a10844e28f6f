#pragma once

#include "analysis/device_load.hpp"
#include "analysis/diagnosis/resources.hpp"

namespace froom::analysis {

/// Where several threads of a device's process are in calls, the host is in the one that began last. So PyTorch's
/// backward pass shows as the operators of its own thread, for which the main thread only waits.
class GpuTimes final : public StackObserver<GpuTimes> {
public:
    /// Collective. `layout` and `kinds` are read on the root.
    GpuTimes(const Survey& survey, const JobLayout& layout, const RegionKinds& kinds);

    /// This one and its helpers, which must see the same reading.
    std::vector<Observer*> observers() { return {this, &busy_, &computing_}; }
    /// Collective, once: by device, on the root.
    std::vector<GpuTime> finish();

    void begin(const Stream& stream) override;
    [[nodiscard]] bool satisfied() const override { return thread_->devices.empty(); }
    void opened(OpenCall& call);
    void closed(const OpenCall& call, Ticks end, Ending ending);

private:
    struct HostThread {
        std::vector<std::uint32_t> devices;
        bool is_master = false;
        FROOM_FIELDS(devices, is_master)
    };
    /// A time in which one call is the innermost of its thread.
    struct HostStretch {
        std::uint32_t device = 0;
        Ticks start = 0;
        Ticks end = 0;
        Ticks entered = 0;
        Ref<Region> region;
        friend auto operator<=>(const HostStretch&, const HostStretch&) = default;
    };

    static std::map<Ref<Location>, HostThread> host_threads(const Survey& survey, const JobLayout& layout);
    void end_stretch(Ticks now);
    void explain_gap(std::uint32_t device, Ticks from, Ticks to, std::map<Ref<Region>, Ticks>& times);

    parallel::World& world_;
    RegionKinds kinds_;
    DeviceLoad busy_;
    DeviceLoad computing_;
    std::map<Ref<Location>, HostThread> threads_;
    parallel::Shuffle<HostStretch> stretches_;

    const HostThread* thread_ = nullptr;
    /// The open calls that count, and since when the last has been the innermost.
    std::vector<std::pair<Ref<Region>, Ticks>> calls_;
    Ticks since_ = 0;

    /// While gaps are explained: the stretches that have begun, and the next one.
    std::vector<HostStretch> begun_;
    std::optional<HostStretch> next_;
};

} // namespace froom::analysis
