#include "analysis/overview/metric_curves.hpp"

#include <fmt/core.h>

namespace froom::analysis::overview {
namespace {

bool is_counter(OTF2_MetricMode mode) {
    return (mode & OTF2_METRIC_VALUE_MASK) == OTF2_METRIC_VALUE_ACCUMULATED;
}

/// What a counter has counted between two samples.
double increase(OTF2_MetricMode mode, double before, double now, OTF2_Type type) {
    switch (mode & OTF2_METRIC_TIMING_MASK) {
    case OTF2_METRIC_TIMING_LAST:
        return now;
    case OTF2_METRIC_TIMING_NEXT:
        return before;
    default:
        // An unsigned counter falls only when it wraps around or is reset.
        return type == OTF2_TYPE_UINT64 && now < before ? 0 : now - before;
    }
}

} // namespace

MetricCurves::Point MetricCurves::Point::of(double value) {
    // Adding 0 turns -0 into 0, which would otherwise win or lose a comparison with it by the order.
    return std::isfinite(value) ? Point{OrderlessSum(value), 1, value + 0.0, value + 0.0} : Point();
}

void MetricCurves::Point::merge(const Point& other) {
    sum += other.sum;
    count += other.count;
    least = std::min(least, other.least);
    most = std::max(most, other.most);
}

bool MetricCurves::Track::add(const Axis& axis, Ticks time, const Value& sample) {
    const double value = sample.number().value_or(NAN) * quantity_.scale;
    if (!curve_ || !std::isfinite(value)) {
        return std::isfinite(value);
    }
    const Position position = axis(time);
    if (!start_) {
        start_ = recorded_.at = rate_.at = position;
        counted_since_ = time;
    } else {
        const bool looks_back = (quantity_.mode & OTF2_METRIC_TIMING_MASK) == OTF2_METRIC_TIMING_LAST;
        recorded_.hold(curve_->recorded, position, looks_back ? value : value_);
        counted_ += increase(quantity_.mode, value_, value, sample.type);
        if (is_counter(quantity_.mode) && position > rate_.at) {
            rate_.hold(curve_->rate, position, std::exchange(counted_, 0) / axis.seconds(time - counted_since_));
            counted_since_ = time;
        }
    }
    value_ = value;
    return true;
}

void MetricCurves::Track::end() {
    if (start_ == recorded_.at) {
        // A lone sample is drawn as a point.
        curve_->recorded[std::min(columns.of(recorded_.at), columns.count() - 1)].merge(Point::of(value_));
    } else if (start_) {
        recorded_.close_column(curve_->recorded);
        rate_.close_column(curve_->rate);
    }
}

void MetricCurves::Pen::hold(Line& line, Position until, double value) {
    while (at < until) {
        const Position column_end = columns.start(columns.of(at) + 1);
        if (column_time == 0 && until >= column_end) {
            const Point point = Point::of(value);
            for (std::size_t column = columns.of(at); column < columns.of(until); ++column) {
                line[column].merge(point);
            }
            at = columns.start(columns.of(until));
            continue;
        }
        const Position time = std::min(until, column_end) - at;
        column_time += time;
        column_mean += (value - column_mean) * (static_cast<double>(time) / static_cast<double>(column_time));
        at += time;
        if (at == column_end) {
            close_column(line);
        }
    }
}

void MetricCurves::Pen::close_column(Line& line) {
    if (std::exchange(column_time, 0) != 0) {
        line[columns.of(at - 1)].merge(Point::of(std::exchange(column_mean, 0)));
    }
}

std::vector<std::vector<MetricCurves::Quantity>> MetricCurves::quantities_by_metric(const Definitions& definitions) {
    std::map<std::tuple<std::string_view, std::string_view, OTF2_MetricMode>, Ref<MetricMember>> firsts;
    std::vector<Quantity> by_member;
    for (const MetricMember& member : definitions.metric_members) {
        const auto first = firsts.try_emplace(
            {definitions.strings[member.name], definitions.strings[member.unit], member.mode}, by_member.size());
        const double base = member.base == OTF2_BASE_BINARY ? 2 : 10;
        by_member.push_back({first.first->second, member.mode, std::pow(base, static_cast<double>(member.exponent))});
    }
    std::vector<std::vector<Quantity>> by_metric;
    for (const Metric& metric : definitions.metrics) {
        const Metric* metric_class = metric.is_instance ? definitions.metrics.find(metric.metric_class) : nullptr;
        auto& quantities = by_metric.emplace_back();
        for (const Ref<MetricMember> member : (metric_class != nullptr ? *metric_class : metric).members) {
            quantities.push_back(member.defined() ? by_member[member.id] : Quantity{.scale = NAN});
        }
    }
    return by_metric;
}

MetricCurves::MetricCurves(parallel::World& world, const Trace& trace, const Axis& axis)
    : axis_(axis), quantities_(world.broadcast(quantities_by_metric(trace.definitions))) {}

std::shared_ptr<MetricCurves::Curve> MetricCurves::curve_for(const Quantity& quantity, std::uint32_t panel) {
    const Key key(quantity.member, panel);
    if (key.first.defined() && met_.insert(key).second) {
        curves_[key] = std::make_shared<Curve>(
            Curve{Line(columns.count()), Line(is_counter(quantity.mode) ? columns.count() : 0)});
        if (curves_.size() > most_curves) {
            curves_.erase(std::prev(curves_.end()));
        }
    }
    const auto found = curves_.find(key);
    return found == curves_.end() ? nullptr : found->second;
}

void MetricCurves::add(std::uint32_t panel, const Event& event) {
    const Ref<Metric> metric = event.ref<Metric>();
    std::vector<Track>& tracks = tracks_[metric];
    if (tracks.empty() && metric.id < quantities_.size()) {
        for (const Quantity& quantity : quantities_[metric.id]) {
            tracks.emplace_back(quantity, curve_for(quantity, panel));
        }
    }
    for (std::size_t at = 0; at < event.values.size(); ++at) {
        unusable_ += at < tracks.size() && tracks[at].add(axis_, event.time, event.values[at]) ? 0U : 1U;
    }
}

void MetricCurves::end(Findings& findings, const std::string& label) {
    for (auto& [metric, tracks] : tracks_) {
        for (Track& track : tracks) {
            track.end();
        }
    }
    tracks_.clear();
    findings.count(Severity::notice, label, "metric values that are no finite number or have no definition, not drawn",
                   std::exchange(unusable_, 0));
}

MetricCurves::Drawing MetricCurves::finish(Context context) {
    Curves curves;
    for (const auto& [key, curve] : curves_) {
        curves[key] = std::move(*curve);
    }
    curves = context.world.reduce(std::move(curves), [](Curves& into, Curves&& next) {
        into.merge(next);
        for (const auto& [key, curve] : next) {
            for (const auto line : {&Curve::recorded, &Curve::rate}) {
                for (std::size_t column = 0; column < (curve.*line).size(); ++column) {
                    (into.at(key).*line)[column].merge((curve.*line)[column]);
                }
            }
        }
        while (into.size() > most_curves) {
            into.erase(std::prev(into.end()));
        }
    });
    const std::vector<Key> met = context.world.concatenate(std::vector(met_.begin(), met_.end()));
    const std::size_t left_out = std::set(met.begin(), met.end()).size() - curves.size();
    context.findings.count(Severity::notice, "",
                           fmt::format("metric series beyond the first {}, not drawn", most_curves), left_out);
    return {std::move(curves), left_out};
}

} // namespace froom::analysis::overview
