#include "sinks/report/json.hpp"
#include "sinks/report/panels.hpp"

#include <cmath>
#include <numeric>

namespace froom::sinks::report {
namespace {

using Point = MetricCurves::Point;

/// The values of `value_of(item)`, as shares of the way from the range's least to its most.
template <class Items, class ValueOf>
std::string curve_json(const Items& items, const Point& range, ValueOf value_of) {
    // Halved, so that the widest range stays finite.
    const double height = range.most / 2 - range.least / 2;
    std::vector<double> shares;
    shares.reserve(items.size());
    for (const auto& item : items) {
        const double value = std::invoke(value_of, item);
        shares.push_back(std::isfinite(value) ? (height > 0 ? (value / 2 - range.least / 2) / height : 0) : NAN);
    }
    return packed_curve(shares);
}

/// Names the recorders that are most often the lowest or the highest, and says for each column which of them are.
void add_extremes(JsonObject& object, const Subject& subject, const MetricCurves::Line& line) {
    constexpr std::size_t most_named = 63;
    std::map<MetricCurves::Recorder, std::size_t> counts;
    for (const Point& point : line) {
        if (point.count != 0) {
            ++counts[point.lowest];
            ++counts[point.highest];
        }
    }
    std::vector<std::pair<MetricCurves::Recorder, std::size_t>> named(counts.begin(), counts.end());
    std::stable_sort(named.begin(), named.end(), [](const auto& a, const auto& b) { return a.second > b.second; });
    named.resize(std::min(named.size(), most_named));
    object("names",
           json_list(named, [&](const auto& one) { return script_text(subject.recorder_name(one.first), 60); }));
    for (const auto& [key, member] : {std::pair("lowest", &Point::lowest), std::pair("highest", &Point::highest)}) {
        std::vector<std::uint32_t> numbers;
        for (const Point& point : line) {
            const auto is_it = [recorder = point.*member](const auto& one) { return one.first == recorder; };
            numbers.push_back(
                static_cast<std::uint32_t>(std::find_if(named.begin(), named.end(), is_it) - named.begin()));
        }
        object(key, packed(numbers, 1));
    }
}

std::string reading_json(const Subject& subject, const Subject::Reading& reading) {
    const MetricCurves::Plot& plot = *reading.plot;
    JsonObject object;
    object("unit", script_text(reading.unit, 40))("isRate", reading.is_rate);
    object("low", fmt::to_string(reading.range.least))("high", fmt::to_string(reading.range.most));
    if (plot.each.empty()) {
        object("mean", curve_json(plot.all, reading.range, &Point::mean));
        object("least", curve_json(plot.all, reading.range, &Point::least));
        object("most", curve_json(plot.all, reading.range, &Point::most));
        add_extremes(object, subject, plot.all);
    }
    object("lines", json_list(plot.each, [&](const auto& line) {
               return fmt::format("[{},{}]", script_text(subject.recorder_name(line.first), 100),
                                  curve_json(line.second, reading.range, std::identity()));
           }));
    return object.text();
}

/// A metric's mean on each host in each slice, over all panels; empty if fewer than two hosts have it.
std::string host_metric_json(const Subject& subject, Ref<MetricMember> member) {
    const std::size_t slices = subject.frame.hosts.slices().count();
    MetricCurves::Line all(subject.frame.hosts.nodes.size() * slices);
    std::optional<Subject::Reading> first;
    std::set<std::uint32_t> hosts;
    Point range;
    const auto& curves = subject.overview.metrics.curves;
    const auto of_nodes = curves.lower_bound({member, true, 0});
    const bool has_nodes = of_nodes != curves.end() && of_nodes->first.member == member;
    for (auto at = has_nodes ? of_nodes : curves.lower_bound({member, false, 0});
         at != curves.end() && at->first.member == member; ++at) {
        const auto readings = subject.readings(member, at->second);
        if (readings.empty() || (first && first->is_rate != readings[0].is_rate)) {
            continue;
        }
        first = readings[0];
        for (const auto& [host, line] : first->plot->hosts) {
            hosts.insert(host);
            for (std::size_t slice = 0; slice < slices; ++slice) {
                all[host * slices + slice].merge(line[slice]);
                range.merge(line[slice]);
            }
        }
    }
    if (hosts.size() < 2 || range.count == 0) {
        return {};
    }
    const Definitions& definitions = subject.trace.definitions;
    JsonObject object;
    object("name", script_text(definitions.strings[definitions.metric_members[member].name], 100));
    object("unit", script_text(first->unit, 40))("low", fmt::to_string(range.least))("high",
                                                                                     fmt::to_string(range.most));
    return object("values", curve_json(all, range, &Point::mean)).text();
}

/// Each amount as a share of the highest, which is returned too.
std::pair<std::string, double> scaled_json(std::vector<double> amounts) {
    const double most =
        std::accumulate(amounts.begin(), amounts.end(), 1.0, [](double a, double b) { return std::max(a, b); });
    std::transform(amounts.begin(), amounts.end(), amounts.begin(), [&](double amount) { return amount / most; });
    return {packed_curve(amounts), most};
}

} // namespace

std::string metrics_json(const Subject& subject) {
    constexpr std::size_t budget = 1'000'000;
    const Definitions& definitions = subject.trace.definitions;
    const MetricCurves::Drawing& drawing = subject.overview.metrics;
    std::vector<std::string> drawn;
    std::size_t size = 0;
    for (auto at = drawing.curves.begin(); at != drawing.curves.end() && size < budget; ++at) {
        const auto& [key, curve] = *at;
        JsonObject object;
        object("name", script_text(definitions.strings[definitions.metric_members[key.member].name], 200));
        object("label", script_text(subject.panel_name(key.panel), 100))("recorders", curve.recorders);
        object("readings", json_list(subject.readings(key.member, curve),
                                     [&](const Subject::Reading& reading) { return reading_json(subject, reading); }));
        size += drawn.emplace_back(object.text()).size();
    }
    JsonObject object;
    object("colours", json_list(line_colours, [](std::string_view colour) { return fmt::format("\"{}\"", colour); }));
    return object("leftOut", drawing.left_out + drawing.curves.size() - drawn.size())("curves", json_list(drawn))
        .text();
}

std::string machine_json(const Subject& subject) {
    const Hosts& hosts = subject.frame.hosts;
    if (hosts.nodes.empty()) {
        return "null";
    }
    std::vector<double> work;
    std::vector<double> present;
    for (const Picture::Activities& host : subject.picture.hosts) {
        std::vector<std::uint64_t> all;
        for (const Coverage& activity : host) {
            add_each(all, activity.amounts());
        }
        const std::vector<std::uint64_t> working = host[place_of(Activity::work)].amounts();
        for (std::size_t slice = 0; slice < all.size(); ++slice) {
            present.push_back(static_cast<double>(all[slice]));
            work.push_back(all[slice] == 0 ? 0 : static_cast<double>(working[slice]) / present.back());
        }
    }
    std::vector<std::string> metrics;
    Ref<MetricMember> before;
    for (const auto& [key, curve] : subject.overview.metrics.curves) {
        if (std::exchange(before, key.member) != key.member) {
            metrics.push_back(host_metric_json(subject, key.member));
        }
    }
    std::erase(metrics, "");

    // Flows and links have no size, so they are weighed by their number.
    const auto& edges = subject.overview.traffic.edges;
    const bool by_bytes = !edges.empty() && edges[0].second.total().bytes != 0;
    const auto edge_json = [&](const auto& edge) {
        std::vector<double> amounts;
        for (const Traffic::Volume& volume : edge.second.slices) {
            amounts.push_back(static_cast<double>(by_bytes ? volume.bytes : volume.messages));
        }
        const auto [curve, most] = scaled_json(std::move(amounts));
        return fmt::format("[{},{},{},{}]", edge.first.first, edge.first.second, json_number(most), curve);
    };
    const Hierarchy tree = Hierarchy::of_hosts(subject.trace.definitions, hosts);
    const auto name_of = [&](std::uint64_t host) {
        const auto& [first, last] = hosts.nodes[host];
        return Names::range(subject.names.system_node(first), subject.names.system_node(last));
    };
    JsonObject object;
    object("slices", hosts.slices().count())("hosts", json_list(tree.leaves))("nodes",
                                                                              tree_json(subject, tree, name_of));
    object("work", packed_curve(work))("present", scaled_json(std::move(present)).first)("metrics", json_list(metrics));
    object("byBytes", by_bytes)("edges", json_list(edges, edge_json));
    return object("edgesLeftOut", subject.overview.traffic.edge_count - edges.size()).text();
}

} // namespace froom::sinks::report
