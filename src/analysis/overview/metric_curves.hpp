#pragma once

#include "analysis/context.hpp"
#include "analysis/overview/layout.hpp"
#include "analysis/overview/orderless_sum.hpp"

#include <set>

namespace froom::analysis::overview {

/// Draws a curve for each metric and panel: the mean, least and most of its recorders, column by column. A counter
/// is drawn both as its rate and as recorded, since tracers often declare the wrong mode.
class MetricCurves {
public:
    struct Point {
        OrderlessSum sum;
        std::uint64_t count = 0;
        double least = HUGE_VAL;
        double most = -HUGE_VAL;

        static Point of(double value);
        void merge(const Point& other);
    };
    using Line = std::vector<Point>;
    struct Curve {
        Line recorded;
        /// Empty unless the metric is a counter.
        Line rate;
        FROOM_FIELDS(recorded, rate)
    };
    using Key = std::pair<Ref<MetricMember>, std::uint32_t>; // with the panel
    using Curves = std::map<Key, Curve>;
    struct Drawing {
        Curves curves;
        std::size_t left_out = 0;
    };

    /// Collective. `axis` must outlive this.
    MetricCurves(parallel::World& world, const Trace& trace, const Axis& axis);

    /// A Metric event of the current location.
    void add(std::uint32_t panel, const Event& event);
    /// After the events of each location.
    void end(Findings& findings, const std::string& label);

    /// Collective, once: the curves, on the root.
    Drawing finish(Context context);

private:
    static constexpr Columns columns{10};
    static constexpr std::size_t most_curves = 64;

    /// A metric member, and how its values are read.
    struct Quantity {
        /// The first that has its name, unit and mode.
        Ref<MetricMember> member;
        OTF2_MetricMode mode = 0;
        double scale = 1;
    };

    /// Adds one recorder's mean over time to each column of a line.
    struct Pen {
        /// Draws `value` from `at` on.
        void hold(Line& line, Position until, double value);
        void close_column(Line& line);

        Position at = 0;
        double column_mean = 0;
        Position column_time = 0;
    };

    /// The values of one member of one metric on the current location.
    class Track {
    public:
        Track(const Quantity& quantity, std::shared_ptr<Curve> curve) : quantity_(quantity), curve_(std::move(curve)) {}
        /// False if the value is no finite number.
        bool add(const Axis& axis, Ticks time, const Value& sample);
        void end();

    private:
        Quantity quantity_;
        std::shared_ptr<Curve> curve_; // null if it is not shown
        std::optional<Position> start_;
        Pen recorded_;
        Pen rate_;
        double value_ = 0;
        double counted_ = 0;
        Ticks counted_since_ = 0;
    };

    static std::vector<std::vector<Quantity>> quantities_by_metric(const Definitions& definitions);
    std::shared_ptr<Curve> curve_for(const Quantity& quantity, std::uint32_t panel);

    const Axis& axis_;
    std::vector<std::vector<Quantity>> quantities_;
    /// The curves with the lowest keys. Those of the whole trace are among them on every rank that meets them.
    std::map<Key, std::shared_ptr<Curve>> curves_;
    std::set<Key> met_;
    std::map<Ref<Metric>, std::vector<Track>> tracks_;
    std::uint64_t unusable_ = 0;
};

} // namespace froom::analysis::overview
