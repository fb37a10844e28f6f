#include "analysis/clocks/repair.hpp"

#include "analysis/clocks/line_fit.hpp"
#include "analysis/clocks/logical_clock.hpp"
#include "analysis/clocks/pair_fit.hpp"
#include "model/job_layout.hpp"
#include "model/text.hpp"
#include "model/time_text.hpp"

#include <fmt/core.h>

#include <set>

namespace froom::analysis {
namespace clocks {
namespace {

/// On the root: which clock times what.
class ClockMap {
public:
    explicit ClockMap(const Trace& trace) : definitions_(trace.definitions), layout_(trace.definitions, trace.labels) {
        std::map<std::uint32_t, ClockIndex> of_devices;
        for (std::size_t id = 0; id < definitions_.locations.size(); ++id) {
            const Ref<Location> location(id);
            const Standing& standing = layout_[location];
            const Ref<LocationGroup> group = definitions_.locations[location].group;
            auto clock = static_cast<ClockIndex>(facts.size());
            if (standing.device != undefined32) {
                clock = of_devices.try_emplace(standing.device, clock).first->second;
            } else if (group.defined()) {
                clock = of_groups_.try_emplace(group, clock).first->second;
            }
            facts.insert(facts.end(), clock == facts.size() ? 1 : 0, {location, standing.run});
            of_locations.push_back(clock);
        }
        for (const auto& [device, clock] : of_devices) {
            const auto driver = of_groups_.find(layout_[facts[clock].first_location].process);
            facts[clock].driver = driver == of_groups_.end() ? undefined32 : driver->second;
        }
        for (std::size_t id = 0; id < of_locations.size(); ++id) {
            of_groups_.try_emplace(definitions_.locations.rows[id].group, of_locations[id]);
        }
    }

    /// `undefined32` unless it belongs to one location or process.
    [[nodiscard]] ClockIndex of(const Marker& marker) const {
        if (marker.scope_type == OTF2_MARKER_SCOPE_LOCATION && marker.scope < of_locations.size()) {
            return of_locations[marker.scope];
        }
        const auto found = of_groups_.find(Ref<LocationGroup>(marker.scope));
        return marker.scope_type == OTF2_MARKER_SCOPE_LOCATION_GROUP && found != of_groups_.end() ? found->second
                                                                                                  : undefined32;
    }

    [[nodiscard]] std::string name_of(ClockIndex clock) const {
        const Location& location = definitions_.locations[facts[clock].first_location];
        const Standing& standing = layout_[facts[clock].first_location];
        const Ref<String> own =
            location.group.defined() ? definitions_.location_groups[location.group].name : location.name;
        std::string name =
            standing.has_rank() ? fmt::format("rank {}", standing.rank) : std::string(definitions_.strings[own]);
        if (standing.device != undefined32) {
            name = layout_.devices[standing.device].name + (standing.has_rank() ? " of " + name : "");
        }
        const bool names_run = layout_.runs.size() > 1 && (standing.has_rank() || standing.device != undefined32);
        return names_run ? name + " in " + layout_.runs[standing.run].name : name;
    }

    std::vector<ClockFacts> facts;
    std::vector<ClockIndex> of_locations;

private:
    const Definitions& definitions_;
    JobLayout layout_;
    std::map<Ref<LocationGroup>, ClockIndex> of_groups_;
};

class RetimingStage final : public Stage {
public:
    RetimingStage(Ref<Location> location, const Line& line, const Notes<Rise>::Cursor& rises, EventSink& next)
        : line_(line), delays_(rises), moment_{0, static_cast<std::uint32_t>(location.id), 0}, next_(next) {}

    void put(Event& event) override {
        const Ticks before = std::exchange(event.time, retimed(event.time));
        if (event.type == EventType::BufferFlush && event[Field::stop_time] != undefined64) {
            Ticks& stop = event[Field::stop_time];
            stop = stop < before ? as_timestamp(Wide{event.time} - (before - stop))
                                 : Delays(delays_)({as_timestamp(line_(stop)), moment_.location, moment_.position - 1});
        }
        next_.put(event);
    }
    void put_run(std::span<RegionEvent> run) override {
        for (RegionEvent& event : run) {
            event.time = retimed(event.time);
        }
        next_.put_run(run);
    }
    [[nodiscard]] bool satisfied() const override { return next_.satisfied(); }

private:
    Ticks retimed(Ticks time) {
        moment_.time = as_timestamp(line_(time));
        const Ticks delayed = delays_(moment_);
        ++moment_.position;
        return delayed;
    }

    Line line_;
    Delays delays_;
    Moment moment_;
    EventSink& next_;
};

class Repair {
public:
    Repair(parallel::World& world, Trace& trace) : world_(world), trace_(trace), map_(trace), survey_(world, trace) {
        clock_of_ = survey_.by_stream([&](Ref<Location> location) { return map_.of_locations.at(location.id); });
    }

    ClockRepair run() {
        const Precedences precedences(survey_, clock_of_);
        const Violations before = find_violations(precedences, {});
        result_.remaining = world_.sum(precedences.reversed_within_clocks);
        result_.violations = before.total() + result_.remaining;
        if (before.by_clock.empty()) {
            return result_;
        }
        const std::uint64_t rate = trace_.definitions.clock.rate;
        lines_ = fit_lines(precedences, before, map_.facts, rate);
        list_moved();
        lift(precedences);
        if (!find_violations(precedences, lines_).by_clock.empty()) {
            delay_waiters(precedences, least_latency(rate));
        }
        rises_->deliver();
        move_markers();
        add_stages();
        return world_.broadcast(std::move(result_));
    }

private:
    [[nodiscard]] double seconds(Wide ticks) const {
        return static_cast<double>(ticks) / static_cast<double>(trace_.definitions.clock.rate);
    }

    void list_moved() {
        for (ClockIndex clock = 0; clock < map_.facts.size(); ++clock) {
            if (const Line& line = lines_[clock]; line.moves()) {
                result_.moved.push_back(
                    {map_.name_of(clock), map_.facts[clock].first_location, seconds(line.offset), line.drift});
            }
        }
        std::stable_sort(result_.moved.begin(), result_.moved.end(), [](const MovedClock& a, const MovedClock& b) {
            return std::abs(a.offset) > std::abs(b.offset);
        });
    }

    void lift(const Precedences& precedences) {
        const auto include = [&](ClockIndex clock, Ticks time) {
            lift_ = std::max(lift_, clock == undefined32 ? 0 : as_timestamp(-lines_[clock](time)));
        };
        for (const auto& [clock, time] : precedences.first_times) {
            include(clock, time);
        }
        for (const Marker& marker : trace_.definitions.markers) {
            include(map_.of(marker), marker.time);
        }
        lift_ = world_.all_reduce(lift_, [](Ticks& most, Ticks next) { most = std::max(most, next); });
        for (Line& line : lines_) {
            line.offset += static_cast<std::int64_t>(lift_);
        }
        trace_.definitions.clock.offset += lift_;
        result_.lift = seconds(lift_);
    }

    void delay_waiters(const Precedences& precedences, Ticks latency) {
        std::vector<std::set<int>> readers(map_.facts.size());
        std::vector<ClockIndex> own;
        for (const auto& [location, clock] : clock_of_) {
            own.push_back(clock);
        }
        int rank = 0;
        for (const std::vector<ClockIndex>& of_rank : world_.gather(std::move(own))) {
            for (const ClockIndex clock : of_rank) {
                readers[clock].insert(rank);
            }
            ++rank;
        }
        for (const Marker& marker : trace_.definitions.markers) {
            if (const ClockIndex clock = map_.of(marker); clock != undefined32) {
                readers[clock].insert(0);
            }
        }
        const Replayed replayed = run_logical_clock(precedences, lines_, latency, [&](Rise rise) {
            for (const int reader : readers[rise.place.location]) {
                rise.place.reader = reader;
                rises_->add(rise);
            }
        });
        result_.delayed = replayed.delayed;
        result_.longest_delay = seconds(replayed.longest);
        result_.remaining += replayed.in_cycles;
    }

    void move_markers() {
        // For the while, a marker's duration holds its end. A lifetime must still cover the events at its edges.
        struct Edge {
            ClockIndex clock;
            Moment moment;
            Ticks* time;
        };
        std::vector<Edge> edges;
        for (Marker& marker : trace_.definitions.markers) {
            const ClockIndex clock = map_.of(marker);
            const Line line = clock == undefined32 ? Line{0, static_cast<std::int64_t>(lift_)} : lines_[clock];
            const Ticks end = as_timestamp(line(as_timestamp(Wide{marker.time} + marker.duration)));
            edges.push_back({clock, {as_timestamp(line(marker.time))}, &marker.time});
            edges.push_back({clock, {end, marker.duration == 0 ? 0 : undefined32}, &marker.duration});
        }
        std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
            return std::tie(a.clock, a.moment) < std::tie(b.clock, b.moment);
        });
        for (auto edge = edges.begin(); edge != edges.end();) {
            const ClockIndex clock = edge->clock;
            for (Delays delays(rises_->of(Ref<Location>(clock))); edge != edges.end() && edge->clock == clock; ++edge) {
                *edge->time = delays(edge->moment);
            }
        }
        for (Marker& marker : trace_.definitions.markers) {
            marker.duration -= marker.time;
        }
    }

    /// Streams that stay as they are can still be copied or linked.
    void add_stages() {
        for (Stream& stream : trace_.streams) {
            const Ref<Location> key(clock_of_.at(stream.location));
            if (const Line line = lines_[key.id]; line.moves() || !rises_->of(key).empty()) {
                stream.events = through(stream.events, [location = stream.location, line, key,
                                                        rises = rises_](EventSink& next, Findings& /*findings*/) {
                    return std::make_unique<RetimingStage>(location, line, rises->of(key), next);
                });
            }
        }
    }

    parallel::World& world_;
    Trace& trace_;
    ClockMap map_;
    Survey survey_;
    std::map<Ref<Location>, ClockIndex> clock_of_;
    std::vector<Line> lines_;
    Ticks lift_ = 0;
    std::shared_ptr<Notes<Rise>> rises_ = std::make_shared<Notes<Rise>>(world_);
    ClockRepair result_;
};

std::string text_of(const MovedClock& clock) {
    const std::string drift = clock.drift == 0 ? "" : fmt::format(" and {:+.3g} ppm", clock.drift * 1e6);
    return fmt::format("{} by {}{}{}", clock.name, clock.offset < 0 ? '-' : '+',
                       format_duration(std::abs(clock.offset)), drift);
}

} // namespace
} // namespace clocks

std::string ClockRepair::describe() const {
    constexpr std::size_t most_named = 4;
    std::string done;
    for (std::size_t at = 0; at < std::min(moved.size(), most_named); ++at) {
        done += (at == 0 ? "moved " : ", ") + clocks::text_of(moved[at]);
    }
    if (moved.size() > most_named) {
        done += fmt::format(", and {} more by at most {}", grouped(moved.size() - most_named),
                            format_duration(std::abs(moved[most_named].offset)));
    }
    if (delayed != 0) {
        done += fmt::format("{}delayed {} by up to {}", done.empty() ? "" : ", and then ", counted(delayed, "receipt"),
                            format_duration(longest_delay));
    }
    if (lift != 0) {
        done += fmt::format("; all times rose by {}, to stay above tick 0", format_duration(lift));
    }
    return !changed() ? ""
                      : fmt::format("{} {} began, so repairing the clocks {}", grouped(violations),
                                    violations == 1 ? "message or collective ended before it"
                                                    : "messages and collectives ended before they",
                                    done);
}

ClockRepair repair_clocks(parallel::World& world, Trace& trace) {
    return clocks::Repair(world, trace).run();
}

} // namespace froom::analysis
