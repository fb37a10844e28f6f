#include "sinks/report/metric_curves.hpp"

#include "sinks/report/json.hpp"

namespace froom::sinks::report {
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
    if (!std::exchange(started_, true)) {
        at_ = position;
        time_ = time;
    } else if (is_counter(quantity_.mode)) {
        counted_ += increase(quantity_.mode, value_, value, sample.type);
        if (position > at_) {
            hold(position, std::exchange(counted_, 0) / axis.seconds(time - time_));
            time_ = time;
        }
    } else {
        hold(position, (quantity_.mode & OTF2_METRIC_TIMING_MASK) == OTF2_METRIC_TIMING_LAST ? value : value_);
    }
    value_ = value;
    return true;
}

void MetricCurves::Track::hold(Position until, double value) {
    while (at_ < until) {
        has_held_ = true;
        const Position column_end = columns.start(columns.of(at_) + 1);
        if (column_time_ == 0 && until >= column_end) {
            const Point point = Point::of(value);
            for (std::size_t column = columns.of(at_); column < columns.of(until); ++column) {
                (*curve_)[column].merge(point);
            }
            at_ = columns.start(columns.of(until));
            continue;
        }
        const Position time = std::min(until, column_end) - at_;
        column_time_ += time;
        column_mean_ += (value - column_mean_) * (static_cast<double>(time) / static_cast<double>(column_time_));
        at_ += time;
        if (at_ == column_end) {
            close_column();
        }
    }
}

void MetricCurves::Track::close_column() {
    (*curve_)[columns.of(at_ - 1)].merge(Point::of(std::exchange(column_mean_, 0)));
    column_time_ = 0;
}

void MetricCurves::Track::end() {
    if (column_time_ != 0) {
        close_column();
    } else if (started_ && !has_held_ && !is_counter(quantity_.mode)) {
        (*curve_)[std::min(columns.of(at_), columns.count() - 1)].merge(Point::of(value_));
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

std::shared_ptr<MetricCurves::Curve> MetricCurves::curve_for(const Key& key) {
    if (key.first.defined() && met_.insert(key).second) {
        curves_[key] = std::make_shared<Curve>(columns.count());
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
            tracks.emplace_back(quantity, curve_for({quantity.member, panel}));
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

std::string MetricCurves::curve_json(const Key& key, const Curve& curve, const Definitions& definitions) {
    Point range;
    std::uint64_t recorders = 0;
    for (const Point& point : curve) {
        range.merge(point);
        recorders = std::max(recorders, point.count);
    }
    if (recorders == 0) {
        range.least = range.most = 0;
    }
    // Halved, so that the widest range stays finite.
    const double height = range.most / 2 - range.least / 2;
    const auto line = [&](auto value_of) {
        std::vector<std::uint32_t> points;
        for (const Point& point : curve) {
            const auto place = [&] { return height > 0 ? (value_of(point) / 2 - range.least / 2) / height : 0; };
            points.push_back(point.count == 0 ? curve_gap : curve_point(place()));
        }
        return packed_curve(points);
    };
    const MetricMember& member = definitions.metric_members[key.first];
    return fmt::format(
        R"({{"input":{},"name":{},"unit":{},"isRate":{},"recorders":{},"low":{},"high":{},"mean":{},"least":{},"most":{}}})",
        key.second, script_text(definitions.strings[member.name], 200),
        script_text(definitions.strings[member.unit], 40), is_counter(member.mode), recorders, range.least, range.most,
        line([](const Point& point) { return point.sum.divided_by(static_cast<double>(point.count)); }),
        line([](const Point& point) { return point.least; }), line([](const Point& point) { return point.most; }));
}

std::string MetricCurves::finish(Context context, const Definitions& definitions) {
    using Curves = std::map<Key, Curve>;
    Curves curves;
    for (const auto& [key, curve] : curves_) {
        curves[key] = std::move(*curve);
    }
    curves = context.world.reduce(std::move(curves), [](Curves& into, Curves&& next) {
        into.merge(next);
        for (const auto& [key, curve] : next) {
            Curve& known = into.at(key);
            for (std::size_t column = 0; column < curve.size(); ++column) {
                known[column].merge(curve[column]);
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

    std::vector<std::string> drawn;
    for (const auto& [key, curve] : curves) {
        drawn.push_back(curve_json(key, curve, definitions));
    }
    return fmt::format(R"({{"leftOut":{},"curves":{}}})", left_out, json_list(drawn));
}

} // namespace froom::sinks::report
