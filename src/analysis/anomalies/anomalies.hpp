#pragma once

// Tasks that take unusually long for their kind, after StarVZ.

#include "analysis/survey.hpp"
#include "model/activity.hpp"
#include "model/job_layout.hpp"
#include "parallel/shuffle.hpp"

namespace froom::analysis {

struct Anomaly {
    Ref<Location> location;
    Ref<Region> region;
    Ticks start = 0;
    Ticks end = 0;
    /// Without the time in which it was suspended, or ran other tasks.
    Ticks duration = 0;
    /// The median of its kind or, where sizes are known, what the fit gives for its own.
    Ticks expected = 0;

    friend auto operator<=>(const Anomaly& a, const Anomaly& b) {
        return std::tie(a.location, a.start, a.end, a.region) <=> std::tie(b.location, b.start, b.end, b.region);
    }
};

/// Judges the tasks of StarPU, Spark, Flink and OpenMP, and GPU kernels, against those of the same name, run and type
/// of resource. One is anomalous beyond the third quartile plus 1.5 times the interquartile range: of the durations or,
/// where the tasks have different known sizes, of their ratios to a power law that is fitted to the sizes.
class AnomalyFinder final : public StackObserver<AnomalyFinder> {
public:
    /// Collective. `layout` and `kinds` are read on the root.
    AnomalyFinder(const Survey& survey, const JobLayout& layout, const RegionKinds& kinds);

    void begin(const Stream& stream) override;
    void event(Event& event, const EventPlace& place) override;
    void run(std::span<const RegionEvent> run, const EventPlace& place) override;
    void migrate(const Migration& migration) override;
    void end(const EventPlace& place) override;
    [[nodiscard]] bool satisfied() const override { return resource_.number == undefined32; }

    void opened(OpenCall& call);
    void ran(const OpenCall& call, Ticks from, Ticks to);
    void closed(const OpenCall& call, Ticks end, Ending ending);

    /// Collective, once: `visit` gets each anomaly on the rank that reads its location, by location and time. Returns
    /// how many tasks were judged.
    std::uint64_t finish(const std::function<void(const Anomaly&)>& visit);

    struct Task {
        /// The type of resource in the upper half, and the name in the lower.
        std::uint64_t kind = 0;
        Anomaly call;
        /// 0 if it is not known.
        double size = 0;
        int reader = 0;

        friend bool operator<(const Task& a, const Task& b) {
            return std::tie(a.kind, a.call.duration, a.call, a.size) <
                   std::tie(b.kind, b.call.duration, b.call, b.size);
        }
    };

private:
    /// Where a trace has its tasks, and their sizes.
    struct Terms {
        Terms() = default;
        Terms(const Definitions& definitions, const RegionKinds& kinds);

        /// By region: a number for its name, or `undefined32` if it is no task.
        std::vector<std::uint32_t> on_devices;
        std::vector<std::uint32_t> elsewhere;
        /// Of an Enter, the most telling first.
        std::vector<Ref<Attribute>> size_attributes;
        /// The texts that are a kernel's grid, with their numbers of blocks.
        std::map<std::uint64_t, double> grids;
        /// By metric, the members that count what a task has read.
        std::map<Ref<Metric>, std::vector<std::size_t>> bytes_read;
        FROOM_FIELDS(on_devices, elsewhere, size_attributes, grids, bytes_read)
    };
    /// A type of resource in one run.
    struct Resource {
        /// `undefined32` for a location without tasks.
        std::uint32_t number = undefined32;
        bool is_device = false;
    };

    static std::map<Ref<Location>, Resource> find_resources(const Survey& survey, const JobLayout& layout,
                                                            const Terms& terms);
    [[nodiscard]] double size_in(const Event& enter) const;

    parallel::World& world_;
    Terms terms_;
    std::map<Ref<Location>, Resource> resources_;
    parallel::Shuffle<Task> tasks_;

    Ref<Location> location_;
    Resource resource_;
    double entering_size_ = 0;
    std::vector<Task> open_;
    std::map<EventPlace, Task> suspended_; // by their Enter
};

} // namespace froom::analysis
