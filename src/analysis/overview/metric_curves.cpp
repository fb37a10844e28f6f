#include "analysis/overview/metric_curves.hpp"

#include <fmt/core.h>

#include <cmath>

namespace froom::analysis::overview {
namespace {

void merge_lines(MetricCurves::Line& into, const MetricCurves::Line& line) {
    into.resize(std::max(into.size(), line.size()));
    for (std::size_t column = 0; column < line.size(); ++column) {
        into[column].merge(line[column]);
    }
}

/// The host that a metric instance is about; `undefined32` if it does not say.
std::uint32_t host_in_scope(const Metric& metric, const Definitions& definitions, const Hosts& hosts) {
    std::uint64_t node =
        metric.is_instance && metric.scope_type == OTF2_SCOPE_SYSTEM_TREE_NODE ? metric.scope : undefined64;
    if (metric.is_instance && metric.scope_type == OTF2_SCOPE_LOCATION_GROUP &&
        metric.scope < definitions.location_groups.size()) {
        node = definitions.location_groups.rows[metric.scope].node.id;
    }
    return node < hosts.of_system_node.size() ? hosts.of_system_node[node] : undefined32;
}

} // namespace

MetricCurves::Point MetricCurves::Point::of(double value, Recorder recorder) {
    // Adding 0 turns -0 into 0, which would otherwise win or lose a comparison with it by the order.
    return std::isfinite(value) ? Point{OrderlessSum(value), 1, value + 0.0, value + 0.0, recorder, recorder} : Point();
}

void MetricCurves::Point::merge(const Point& other) {
    sum += other.sum;
    count += other.count;
    if (std::pair(other.least, other.lowest) < std::pair(least, lowest)) {
        least = other.least;
        lowest = other.lowest;
    }
    if (std::pair(other.most, highest) > std::pair(most, other.highest)) {
        most = other.most;
        highest = other.highest;
    }
}

void MetricCurves::Curve::merge(Curve&& other) {
    trend.merge(other.trend);
    recorders += other.recorders;
    for (std::size_t kind = 0; kind < plots.size(); ++kind) {
        Plot& plot = plots.at(kind);
        merge_lines(plot.all, other.plots.at(kind).all);
        plot.each.merge(other.plots.at(kind).each);
        if (recorders > most_lines) {
            plot.each.clear();
        }
        for (const auto& [host, line] : other.plots.at(kind).hosts) {
            merge_lines(plot.hosts[host], line);
        }
    }
}

void MetricCurves::Pen::hold(Position until, double value) {
    while (at < until) {
        if (std::exchange(column, columns.of(at)) != columns.of(at)) {
            drawn = 0;
        }
        const Position time = std::min(until, columns.start(column + 1)) - at;
        drawn += time;
        double& mean = means[column];
        mean = drawn == time ? value : mean + (value - mean) * (static_cast<double>(time) / static_cast<double>(drawn));
        at += time;
    }
}

MetricCurves::Track::Track(const Quantity& measured, bool is_shown) : quantity(measured) {
    for (std::size_t kind = 0; kind < quantity.may_be.size() && is_shown; ++kind) {
        if (quantity.may_be.at(kind)) {
            MetricMeaning& meaning = pens_.emplace_back().meaning;
            meaning.kind = static_cast<MetricMeaning::Kind>(kind);
            meaning.looks_back = quantity.looks_back;
            meaning.scale = quantity.scale;
            meaning.may_fall = quantity.may_fall;
        }
    }
}

bool MetricCurves::Track::add(const Axis& axis, Ticks time, Position position, const Value& sample, bool after_gap) {
    const double value = sample.number().value_or(NAN);
    const bool is_usable = std::isfinite(value * quantity.scale);
    if (after_gap || !is_usable) {
        end_stretch();
    }
    if (pens_.empty() || !is_usable) {
        return is_usable;
    }
    const bool advances = samples_ == 0 || position > pens_[0].at;
    for (Pen& pen : pens_) {
        if (samples_ == 0) {
            pen.at = position;
            pen.counted = 0;
        } else if (pen.meaning.kind == MetricMeaning::Kind::level) {
            pen.hold(position, pen.meaning.between(value_, value));
        } else if (pen.counted += pen.meaning.between(value_, value); advances) {
            pen.hold(position, std::exchange(pen.counted, 0) / axis.seconds(time - counted_since_));
        }
    }
    if (samples_++ != 0) {
        trend_.step(value_, value);
    }
    counted_since_ = advances ? time : counted_since_;
    value_ = value;
    return true;
}

void MetricCurves::Track::hold_last(Position until) {
    if (samples_ != 0 && !quantity.looks_back) {
        pens_[0].hold(until, value_ * quantity.scale);
    }
}

/// A value that holds for no time would never be seen, so it gets the column that it lies in.
void MetricCurves::Track::end_stretch() {
    if (std::exchange(samples_, 0) != 0) {
        Pen& level = pens_[0];
        double& mean = level.means[columns.within(level.at)];
        mean = quantity.looks_back && !std::isnan(mean) ? mean : value_ * quantity.scale;
    }
}

MetricCurves::Curve MetricCurves::Track::end(Recorder recorder, std::uint32_t host, Columns slices) {
    end_stretch();
    Curve curve{.trend = trend_, .recorders = 1};
    host = quantity.host == undefined32 ? host : quantity.host;
    for (Pen& pen : pens_) {
        Plot& plot = curve.plots.at(static_cast<std::size_t>(pen.meaning.kind));
        plot.all.reserve(pen.means.size());
        for (const double mean : pen.means) {
            plot.all.push_back(Point::of(mean, recorder));
        }
        if (quantity.is_in_graph && host != undefined32) {
            Line& line = plot.hosts[host] = Line(slices.count());
            for (std::size_t column = 0; column < plot.all.size(); ++column) {
                line[slices.of(columns.start(column))].merge(plot.all[column]);
            }
        }
        plot.each[recorder] = std::move(pen.means);
    }
    return curve;
}

std::vector<std::vector<MetricCurves::Quantity>> MetricCurves::quantities_by_metric(const Definitions& definitions,
                                                                                    const Hosts& hosts) {
    constexpr std::size_t most_in_graph = 4; // of power and energy, and as many others
    constexpr std::array<MetricTrend, 5> trends{{{}, {1, 0, 0}, {99, 0, 0}, {99, 99, 0}, {0, 0, 99}}};
    std::map<std::tuple<std::string_view, std::string_view, OTF2_MetricMode>, std::size_t> firsts;
    std::vector<Quantity> by_member;
    std::array<std::size_t, 2> in_graph{};
    for (const MetricMember& member : definitions.metric_members) {
        const auto [first, is_new] = firsts.try_emplace(
            {definitions.strings[member.name], definitions.strings[member.unit], member.mode}, by_member.size());
        const MetricMeaning meaning = meaning_of(definitions.strings, member);
        Quantity quantity{
            Ref<MetricMember>(first->second), meaning.scale, meaning.looks_back, meaning.may_fall, {true}};
        for (const MetricTrend& trend : trends) {
            quantity.may_be.at(static_cast<std::size_t>(meaning_of(definitions.strings, member, trend).kind)) = true;
        }
        const bool is_plain = meaning.dimension == MetricMeaning::Dimension::other;
        quantity.is_in_graph =
            is_new ? in_graph.at(is_plain ? 1 : 0)++ < most_in_graph : by_member[first->second].is_in_graph;
        by_member.push_back(quantity);
    }
    std::vector<std::vector<Quantity>> by_metric;
    for (const Metric& metric : definitions.metrics) {
        const Metric* metric_class = metric.is_instance ? definitions.metrics.find(metric.metric_class) : nullptr;
        auto& quantities = by_metric.emplace_back();
        for (const Ref<MetricMember> member : (metric_class != nullptr ? *metric_class : metric).members) {
            quantities.push_back(member.defined() ? by_member[member.id] : Quantity());
            quantities.back().is_of_node = metric.is_instance && metric.scope_type == OTF2_SCOPE_SYSTEM_TREE_NODE;
            quantities.back().host = host_in_scope(metric, definitions, hosts);
        }
    }
    return by_metric;
}

MetricCurves::MetricCurves(const Survey& survey, const Frame& frame)
    : frame_(frame), quantities_(survey.world.broadcast(quantities_by_metric(survey.trace.definitions, frame.hosts))),
      gaps_(survey.world.broadcast(MetricGaps(survey.trace.definitions))) {}

MetricCurves::Key MetricCurves::key_of(const Quantity& quantity) const {
    return {quantity.member, quantity.is_of_node, frame_.sections.panel_of(spot_.section)};
}

bool MetricCurves::is_shown(const Key& key) {
    if (key.member.defined() && met_.insert(key).second) {
        curves_[key];
        if (curves_.size() > most_curves) {
            curves_.erase(std::prev(curves_.end()));
        }
    }
    return curves_.contains(key);
}

void MetricCurves::begin(Ref<Location> location, const Spot& spot) {
    location_ = location;
    spot_ = spot;
}

void MetricCurves::add(const Event& event) {
    const Ref<Metric> metric = event.ref<Metric>();
    std::vector<Track>& tracks = tracks_[metric];
    if (tracks.empty() && metric.id < quantities_.size()) {
        for (const Quantity& quantity : quantities_[metric.id]) {
            tracks.emplace_back(quantity, is_shown(key_of(quantity)));
        }
    }
    const Position position = frame_.axis(event.time);
    const bool after_gap = gaps_.precede(event);
    for (std::size_t at = 0; at < event.values.size(); ++at) {
        const bool is_drawn =
            at < tracks.size() && tracks[at].add(frame_.axis, event.time, position, event.values[at], after_gap);
        unusable_ += is_drawn ? 0U : 1U;
    }
}

void MetricCurves::end(Ticks last_event, Findings& findings, const std::string& label) {
    for (auto& [metric, tracks] : std::exchange(tracks_, {})) {
        for (Track& track : tracks) {
            const auto curve = curves_.find(key_of(track.quantity));
            if (curve != curves_.end()) {
                // A thread records a value when it changes. A monitor that falls silent knows no more.
                track.hold_last(spot_.role == LocationRole::thread ? frame_.axis(last_event) : 0);
                const Recorder recorder = std::uint64_t{location_.id} << 32U | metric.id;
                curve->second.merge(track.end(recorder, spot_.host, frame_.hosts.slices()));
            }
        }
    }
    findings.count(Severity::notice, label, "metric values that are no finite number or have no definition, not drawn",
                   std::exchange(unusable_, 0));
}

MetricCurves::Drawing MetricCurves::finish(Context context) {
    Curves curves = context.world.reduce(std::move(curves_), [](Curves& into, Curves&& next) {
        into.merge(next);
        for (auto& [key, curve] : next) {
            into.at(key).merge(std::move(curve));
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
