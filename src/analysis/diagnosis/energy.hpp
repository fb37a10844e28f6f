#pragma once

#include "analysis/diagnosis/resources.hpp"
#include "analysis/survey.hpp"
#include "io/scratch.hpp"
#include "model/job_layout.hpp"
#include "model/metric_meaning.hpp"

namespace froom::analysis {

/// Integrates the metrics of power and energy.
class EnergyMeter final : public Observer {
public:
    /// Collective.
    explicit EnergyMeter(const Survey& survey);

    [[nodiscard]] bool is_needed() const { return !channels_.empty(); }
    /// Collective, once. `layout`, the spans of its `runs` and the result are on the root.
    std::vector<RunEnergy> finish(const JobLayout& layout, std::vector<Span> runs);

    void begin(const Stream& stream) override { location_ = stream.location; }
    void event(Event& event, const EventPlace& place) override;
    void run(std::span<const RegionEvent> /*run*/, const EventPlace& /*place*/) override {}

private:
    /// The members of a metric that count, by their positions.
    using Channels = std::map<std::uint32_t, Ref<MetricMember>>;
    struct Series {
        Ref<Location> location;
        Ref<Metric> metric;
        Ref<MetricMember> member;
        FROOM_FIELDS(location, metric, member)
        friend auto operator<=>(const Series&, const Series&) = default;
    };
    struct Sample {
        Series series;
        bool ends_gap = false;
        Ticks time = 0;
        double value = 0;
    };
    struct Integral {
        double joules = 0;
        double seconds = 0;
    };
    /// By run.
    using Integrals = std::map<Series, std::map<std::uint32_t, Integral>>;
    class Attribution;

    using Meanings = std::map<Ref<MetricMember>, MetricMeaning>;

    static std::map<Ref<Metric>, Channels> channels_of(const Definitions& definitions);
    /// Calls `visit(before, now)` for each two successive samples of a series.
    template <class Visit>
    void for_each_step(Visit visit) const;
    Meanings agree_on_meanings();
    [[nodiscard]] Integrals integrate(const std::vector<Span>& runs, const Meanings& meanings, double rate) const;

    parallel::World& world_;
    const Definitions& definitions_;
    std::map<Ref<Metric>, Channels> channels_;
    MetricGaps gaps_;
    Ref<Location> location_;
    io::ScratchArray<Sample> samples_;
};

} // namespace froom::analysis
