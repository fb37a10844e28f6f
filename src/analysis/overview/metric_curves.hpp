#pragma once

#include "analysis/overview/frame.hpp"
#include "analysis/overview/orderless_sum.hpp"
#include "model/metric_meaning.hpp"

#include <set>

namespace froom::analysis::overview {

/// Draws a curve for each metric and panel. What kind of metric it is may show only in its values, so it is drawn in
/// every way that it could be read: as a level, and as the rate of an amount or of a total.
class MetricCurves {
public:
    /// A series of values: its location in the upper half, and its metric in the lower.
    using Recorder = std::uint64_t;
    /// Up to this many recorders keep a line each.
    static constexpr std::size_t most_lines = 8;
    static constexpr Columns columns{10};

    /// The recorders' means over the time of one column.
    struct Point {
        OrderlessSum sum;
        std::uint64_t count = 0;
        double least = HUGE_VAL;
        double most = -HUGE_VAL;
        Recorder lowest = undefined64;
        Recorder highest = undefined64;

        static Point of(double value, Recorder recorder);
        void merge(const Point& other);
        /// NaN if there is no value.
        [[nodiscard]] double mean() const { return count == 0 ? NAN : sum.divided_by(static_cast<double>(count)); }
    };
    using Line = std::vector<Point>;
    struct Plot {
        /// Empty if the metric cannot be read in this way.
        Line all;
        /// NaN where there is no value. Empty if the recorders are more than `most_lines`.
        std::map<Recorder, std::vector<double>> each;
        /// In the slices of the machine graph, for a few metrics.
        std::map<std::uint32_t, Line> hosts;
        FROOM_FIELDS(all, each, hosts)
    };
    struct Curve {
        /// By MetricMeaning::Kind.
        std::array<Plot, 3> plots;
        MetricTrend trend;
        std::uint64_t recorders = 0;
        FROOM_FIELDS(plots, trend, recorders)

        [[nodiscard]] const Plot& as(MetricMeaning::Kind kind) const {
            return plots.at(static_cast<std::size_t>(kind));
        }
        void merge(Curve&& other);
    };
    struct Key {
        Ref<MetricMember> member;
        /// A value for a whole node of the system tree may be the sum of those for its parts, so they are kept apart.
        bool is_of_node = false;
        std::uint32_t panel = 0;
        friend auto operator<=>(const Key&, const Key&) = default;
    };
    using Curves = std::map<Key, Curve>;
    struct Drawing {
        Curves curves;
        std::size_t left_out = 0;
    };

    /// Collective. The frame must outlive this.
    MetricCurves(const Survey& survey, const Frame& frame);

    void begin(Ref<Location> location, const Spot& spot);
    /// A Metric event of the current location.
    void add(const Event& event);
    void end(Ticks last_event, Findings& findings, const std::string& label);

    /// Collective, once: the curves, on the root.
    Drawing finish(Context context);

private:
    static constexpr std::size_t most_curves = 64;

    /// A member of a metric, and what its definition says of how to read it.
    struct Quantity {
        /// The first that has its name, unit and mode.
        Ref<MetricMember> member;
        double scale = NAN;
        bool looks_back = false;
        bool may_fall = false;
        /// By MetricMeaning::Kind.
        std::array<bool, 3> may_be{};
        bool is_in_graph = false;
        bool is_of_node = false;
        /// The host that it describes, if that is not the recorder's.
        std::uint32_t host = undefined32;
    };

    /// Draws one recorder's mean over time in each column.
    struct Pen {
        /// Draws `value` from `at` on.
        void hold(Position until, double value);

        MetricMeaning meaning;
        std::vector<double> means = std::vector<double>(columns.count(), NAN);
        Position at = 0;
        /// How much of the column `column` is drawn.
        std::size_t column = 0;
        Position drawn = 0;
        /// For a rate: what is not drawn yet.
        double counted = 0;
    };

    /// The values of one member of one metric on the current location.
    class Track {
    public:
        Track(const Quantity& measured, bool is_shown);
        /// False if the value is no finite number.
        bool add(const Axis& axis, Ticks time, Position position, const Value& sample, bool after_gap);
        /// Lets a value that looks ahead hold until then.
        void hold_last(Position until);
        /// `slices` are those of the machine graph.
        Curve end(Recorder recorder, std::uint32_t host, Columns slices);

        Quantity quantity;

    private:
        void end_stretch();

        std::vector<Pen> pens_; // the level's comes first
        MetricTrend trend_;
        std::uint64_t samples_ = 0; // since the last gap
        double value_ = 0;
        Ticks counted_since_ = 0;
    };

    static std::vector<std::vector<Quantity>> quantities_by_metric(const Definitions& definitions, const Hosts& hosts);
    [[nodiscard]] Key key_of(const Quantity& quantity) const;
    bool is_shown(const Key& key);

    const Frame& frame_;
    std::vector<std::vector<Quantity>> quantities_;
    MetricGaps gaps_;
    /// The curves with the lowest keys. Those of the whole trace are among them on every rank that meets them.
    Curves curves_;
    std::set<Key> met_;

    Ref<Location> location_;
    Spot spot_;
    std::map<Ref<Metric>, std::vector<Track>> tracks_;
    std::uint64_t unusable_ = 0;
};

} // namespace froom::analysis::overview
