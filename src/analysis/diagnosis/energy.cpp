#include "analysis/diagnosis/energy.hpp"

#include "model/hosts.hpp"

#include <re2/re2.h>

#include <cmath>
#include <set>

namespace froom::analysis {

/// Decides which series count for a run.
class EnergyMeter::Attribution {
public:
    Attribution(const Definitions& definitions, const JobLayout& layout)
        : definitions_(definitions), hosts_(hosts_of_nodes(definitions)) {
        for (std::size_t id = 0; id < layout.locations.size(); ++id) {
            if (layout.locations[id].role != LocationRole::metrics) {
                runs_on_[host_of(node_of(Ref<Location>(id)))].insert(layout.locations[id].run);
            }
        }
    }

    void add(const Series& series, const std::map<std::uint32_t, Integral>& integrals) {
        // Each step of a Slurm job samples the same sensor of its node.
        static const RE2 step(R"(^step \S+ )");
        const Metric& metric = definitions_.metrics.rows[series.metric.id];
        const Location& location = definitions_.locations.rows[series.location.id];
        const bool is_whole = metric.is_instance && metric.scope_type == OTF2_SCOPE_SYSTEM_TREE_NODE;
        const Ref<SystemTreeNode> node = is_whole ? Ref<SystemTreeNode>(metric.scope) : node_of(series.location);
        const Ref<SystemTreeNode> host = host_of(node);
        std::string sensor(definitions_.strings[location.name]);
        RE2::Replace(&sensor, step, "");
        sensor = !is_whole ? "part " + sensor : node == host ? "" : std::to_string(node.id);
        const std::string_view name = definitions_.strings[definitions_.metric_members.rows[series.member.id].name];
        if (runs_on_.contains(host)) {
            placed_.insert(name);
        }
        for (const auto& [run, integral] : integrals) {
            Integral& best = sensors_[{run, name, host}][sensor];
            best = integral.seconds > best.seconds ? integral : best;
        }
    }

    std::vector<RunEnergy> totals(const std::vector<Span>& runs) {
        std::vector<RunEnergy> all;
        for (auto& [key, sensors] : sensors_) {
            const auto& [run, name, host] = key;
            if (placed_.contains(name) && !runs_on_[host].contains(run)) {
                continue;
            }
            if (all.empty() || all.back().run != run || all.back().metric != name) {
                all.push_back({.run = run, .metric = std::string(name), .on_its_hosts = placed_.contains(name)});
            }
            // A series of the whole host includes those of its parts.
            if (sensors.contains("")) {
                sensors.erase(std::next(sensors.begin()), sensors.end());
            }
            for (const auto& [sensor, integral] : sensors) {
                RunEnergy& total = all.back();
                const double length =
                    static_cast<double>(runs[run].length()) / static_cast<double>(definitions_.clock.rate);
                total.joules += integral.joules;
                total.watts += integral.joules / integral.seconds;
                ++total.sensors;
                total.coverage += (integral.seconds / length - total.coverage) / total.sensors;
            }
        }
        return all;
    }

private:
    [[nodiscard]] Ref<SystemTreeNode> node_of(Ref<Location> location) const {
        const LocationGroup* group = definitions_.location_groups.find(definitions_.locations.rows[location.id].group);
        return group == nullptr ? Ref<SystemTreeNode>() : group->node;
    }
    [[nodiscard]] Ref<SystemTreeNode> host_of(Ref<SystemTreeNode> node) const {
        return node.id < hosts_.size() ? hosts_[node.id] : node;
    }

    const Definitions& definitions_;
    std::vector<Ref<SystemTreeNode>> hosts_;
    std::map<Ref<SystemTreeNode>, std::set<std::uint32_t>> runs_on_;
    /// The metrics that have a series on a host of some run.
    std::set<std::string_view> placed_;
    std::map<std::tuple<std::uint32_t, std::string_view, Ref<SystemTreeNode>>, std::map<std::string, Integral>>
        sensors_;
};

EnergyMeter::EnergyMeter(const Survey& survey)
    : world_(survey.world), definitions_(survey.trace.definitions),
      channels_(world_.broadcast(channels_of(definitions_))), gaps_(world_.broadcast(MetricGaps(definitions_))) {}

std::map<Ref<Metric>, EnergyMeter::Channels> EnergyMeter::channels_of(const Definitions& definitions) {
    std::vector<bool> counts;
    for (const MetricMember& member : definitions.metric_members) {
        counts.push_back(meaning_of(definitions.strings, member).dimension != MetricMeaning::Dimension::other);
    }
    std::map<Ref<Metric>, Channels> channels;
    for (std::size_t id = 0; id < definitions.metrics.size(); ++id) {
        const Metric& metric = definitions.metrics.rows[id];
        const Metric* described = metric.is_instance ? definitions.metrics.find(metric.metric_class) : &metric;
        for (std::uint32_t at = 0; described != nullptr && at < described->members.size(); ++at) {
            if (const Ref<MetricMember> member = described->members[at]; member.defined() && counts[member.id]) {
                channels[Ref<Metric>(id)][at] = member;
            }
        }
    }
    return channels;
}

void EnergyMeter::event(Event& event, const EventPlace& /*place*/) {
    const auto found = event.type == EventType::Metric ? channels_.find(event.ref<Metric>()) : channels_.end();
    if (found == channels_.end()) {
        return;
    }
    for (const auto& [position, member] : found->second) {
        const double value = position < event.values.size() ? event.values[position].number().value_or(NAN) : NAN;
        if (std::isfinite(value)) {
            samples_.push_back({{location_, found->first, member}, gaps_.precede(event), event.time, value});
        }
    }
}

template <class Visit>
void EnergyMeter::for_each_step(Visit visit) const {
    std::map<Series, Sample> latest;
    for (std::uint64_t at = 0; at < samples_.size(); ++at) {
        const Sample sample = samples_.get(at);
        Sample& before = latest.try_emplace(sample.series, sample).first->second;
        if (sample.time != before.time && !sample.ends_gap) {
            visit(before, sample);
        }
        before = sample;
    }
}

EnergyMeter::Meanings EnergyMeter::agree_on_meanings() {
    using Trends = std::map<Ref<MetricMember>, MetricTrend>;
    Trends trends;
    for_each_step(
        [&](const Sample& before, const Sample& now) { trends[now.series.member].step(before.value, now.value); });
    trends = world_.reduce(std::move(trends), [](Trends& into, const Trends& next) {
        for (const auto& [member, trend] : next) {
            into[member].merge(trend);
        }
    });
    Meanings meanings;
    for (auto entry = trends.begin(); world_.is_root() && entry != trends.end(); ++entry) {
        meanings[entry->first] =
            meaning_of(definitions_.strings, definitions_.metric_members.rows[entry->first.id], entry->second);
    }
    return world_.broadcast(std::move(meanings));
}

/// Samples rarely fall on the ends of a run, so the first and the last hold for one more interval.
EnergyMeter::Integrals EnergyMeter::integrate(const std::vector<Span>& runs, const Meanings& meanings,
                                              double rate) const {
    Integrals integrals;
    const auto hold = [&](const Series& series, Span time, double watts) {
        for (std::uint32_t run = 0; run < runs.size(); ++run) {
            if (const Span shared{std::max(time.first, runs[run].first), std::min(time.last, runs[run].last)};
                shared.length() != 0) {
                Integral& integral = integrals[series][run];
                integral.seconds += static_cast<double>(shared.length()) / rate;
                integral.joules += static_cast<double>(shared.length()) / rate * watts;
            }
        }
    };
    std::map<Series, std::pair<Span, double>> afterwards;
    for_each_step([&](const Sample& before, const Sample& now) {
        const MetricMeaning& meaning = meanings.at(now.series.member);
        const bool is_level = meaning.kind == MetricMeaning::Kind::level;
        const Ticks interval = now.time - before.time;
        const double watts =
            meaning.between(before.value, now.value) * (is_level ? 1 : rate / static_cast<double>(interval));
        if (!afterwards.contains(now.series)) {
            hold(now.series, {before.time - std::min(interval, before.time), before.time},
                 is_level ? before.value * meaning.scale : watts);
        }
        hold(now.series, {before.time, now.time}, watts);
        afterwards[now.series] = {{now.time, now.time + interval}, is_level ? now.value * meaning.scale : watts};
    });
    for (const auto& [series, last] : afterwards) {
        hold(series, last.first, last.second);
    }
    return integrals;
}

std::vector<RunEnergy> EnergyMeter::finish(const JobLayout& layout, std::vector<Span> runs) {
    if (!is_needed()) {
        return {};
    }
    runs = world_.broadcast(std::move(runs));
    const auto rate = static_cast<double>(world_.broadcast(definitions_.clock.rate));
    const Integrals all = world_.reduce(integrate(runs, agree_on_meanings(), rate),
                                        [](Integrals& into, Integrals&& next) { into.merge(next); });
    if (!world_.is_root()) {
        return {};
    }
    Attribution attribution(definitions_, layout);
    for (const auto& [series, integrals] : all) {
        attribution.add(series, integrals);
    }
    return attribution.totals(runs);
}

} // namespace froom::analysis
