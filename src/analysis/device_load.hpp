#pragma once

#include "analysis/survey.hpp"
#include "model/activity.hpp"
#include "model/job_layout.hpp"
#include "parallel/shuffle.hpp"

namespace froom::analysis {

/// Finds when each device is busy: while any of its streams runs a kernel, copy or fill.
class DeviceLoad final : public StackObserver<DeviceLoad> {
public:
    struct Totals {
        /// From the start of its first busy stretch to the end of its last.
        Span span;
        Ticks busy = 0;
    };
    using Visit = std::function<void(std::uint32_t device, Span busy)>;

    /// Collective. `layout` and `kinds` are read on the root.
    DeviceLoad(const Survey& survey, const JobLayout& layout, const RegionKinds& kinds);

    void begin(const Stream& stream) override;
    void event(Event& event, const EventPlace& place) override;
    void run(std::span<const RegionEvent> run, const EventPlace& place) override;
    void migrate(const Migration& /*migration*/) override {}
    [[nodiscard]] bool satisfied() const override { return device_ == undefined32; }

    void opened(const OpenCall& call);
    void closed(const OpenCall& call, Ticks end, Ending ending);

    /// Collective, once: by device, on the root. `visit` gets the busy stretches of each device on one rank, in order,
    /// with a gap between any two.
    std::vector<Totals> finish(const Visit& visit = {});

private:
    struct Stretch {
        std::uint32_t device = 0;
        Ticks start = 0;
        Ticks end = 0;
        friend auto operator<=>(const Stretch&, const Stretch&) = default;
    };

    parallel::World& world_;
    std::size_t device_count_;
    RegionKinds kinds_;
    std::map<Ref<Location>, std::uint32_t> devices_; // of this rank's locations
    parallel::Shuffle<Stretch> stretches_;
    std::uint32_t device_ = undefined32;
    std::size_t busy_calls_ = 0;
};

} // namespace froom::analysis
