#pragma once

#include "analysis/context.hpp"
#include "sinks/report/layout.hpp"
#include "sinks/report/orderless_sum.hpp"

#include <set>

namespace froom::sinks::report {

/// Draws a curve for each metric and panel: the mean, least and most of its recorders, column by column. A counter
/// is shown as its rate.
class MetricCurves {
public:
    /// Collective. `axis` must outlive this.
    MetricCurves(parallel::World& world, const Trace& trace, const Axis& axis);

    /// A Metric event of the current location.
    void add(std::uint32_t panel, const Event& event);
    /// After the events of each location.
    void end(Findings& findings, const std::string& label);

    /// Collective, once: the curves, on the root.
    std::string finish(Context context, const Definitions& definitions);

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
    struct Point {
        OrderlessSum sum;
        std::uint64_t count = 0;
        double least = HUGE_VAL;
        double most = -HUGE_VAL;

        static Point of(double value);
        void merge(const Point& other);
    };
    using Curve = std::vector<Point>;
    using Key = std::pair<Ref<MetricMember>, std::uint32_t>; // with the panel

    /// The values of one member of one metric on the current location.
    class Track {
    public:
        Track(const Quantity& quantity, std::shared_ptr<Curve> curve) : quantity_(quantity), curve_(std::move(curve)) {}
        /// False if the value is no finite number.
        bool add(const Axis& axis, Ticks time, const Value& sample);
        void end();

    private:
        void hold(Position until, double value);
        void close_column();

        Quantity quantity_;
        std::shared_ptr<Curve> curve_; // null if it is not shown
        bool started_ = false;
        bool has_held_ = false; // false for a lone sample, which is drawn as a point
        Ticks time_ = 0;
        Position at_ = 0;
        double value_ = 0;
        double counted_ = 0; // since time_
        double column_mean_ = 0;
        Position column_time_ = 0;
    };

    static std::vector<std::vector<Quantity>> quantities_by_metric(const Definitions& definitions);
    static std::string curve_json(const Key& key, const Curve& curve, const Definitions& definitions);
    std::shared_ptr<Curve> curve_for(const Key& key);

    const Axis& axis_;
    std::vector<std::vector<Quantity>> quantities_;
    /// The curves with the lowest keys. Those of the whole trace are among them on every rank that meets them.
    std::map<Key, std::shared_ptr<Curve>> curves_;
    std::set<Key> met_;
    std::map<Ref<Metric>, std::vector<Track>> tracks_;
    std::uint64_t unusable_ = 0;
};

} // namespace froom::sinks::report
