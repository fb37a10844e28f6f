#include "analysis/clocks/line_fit.hpp"

#include "analysis/clocks/pair_fit.hpp"

#include <cmath>
#include <numeric>

namespace froom::analysis::clocks {
namespace {

/// Each round carries a push over one more pair. What needs more is left to the logical clock.
constexpr int most_pushes = 16;

/// Takes a number of readings from each list that grows with its length, and that ties all its clocks together.
class Readings {
public:
    explicit Readings(parallel::World& world) : sorted(world), world_(world) {}

    void add(std::span<const Endpoint> list) {
        if (!list.front().is_mutual) {
            for (const Endpoint& end : list.subspan(1)) {
                end.waits ? bound(list.front(), end) : bound(end, list.back());
            }
            return;
        }
        // The member that stays shortest has come last, on any clocks, so its bounds are the tightest.
        const std::size_t size = list.size() / 2;
        const auto stay = [&](std::size_t member) { return list[size + member].time - list[member].time; };
        std::size_t last = 0;
        for (std::size_t member = 1; member < size; ++member) {
            last = stay(member) < stay(last) ? member : last;
        }
        const auto pair = [&](std::size_t a, std::size_t b) {
            bound(list[a], list[size + b]);
            bound(list[b], list[size + a]);
            add(list[size + a], list[size + b], Reading::Kind::about, std::min(stay(a), stay(b)));
        };
        for (std::size_t member = 1; member < size; ++member) {
            pair(0, member);
            if (last != 0 && member != last) {
                pair(last, member);
            }
        }
    }

    parallel::Shuffle<Reading> sorted;

private:
    void bound(const Endpoint& cause, const Endpoint& waiter) {
        add(cause, waiter, cause.clock < waiter.clock ? Reading::Kind::at_least : Reading::Kind::at_most, 0);
    }
    void add(const Endpoint& a, const Endpoint& b, Reading::Kind kind, Ticks stay) {
        if (a.clock != b.clock) {
            const Endpoint& first = a.clock < b.clock ? a : b;
            const Endpoint& second = a.clock < b.clock ? b : a;
            sorted.add(world_.owner_of(second.clock),
                       {first.clock, second.clock, second.time, static_cast<std::int64_t>(first.time - second.time),
                        stay, kind});
        }
    }

    parallel::World& world_;
};

/// Collective: the fits of all pairs go to the root.
void fit_pairs(const Precedences& precedences, std::uint64_t rate, parallel::Shuffle<PairFit>& fits) {
    Readings readings(precedences.world);
    precedences.for_each([&](std::span<const Endpoint> list) { readings.add(list); });
    readings.sorted.deliver();
    for (auto next = readings.sorted.next(); next;) {
        const Reading earliest = *next;
        PairFitter fitter(earliest, rate);
        for (; next && next->first == earliest.first && next->second == earliest.second;
             next = readings.sorted.next()) {
            fitter.add(*next);
            precedences.world.step();
        }
        fits.add(0, fitter.fit());
    }
    fits.deliver();
}

/// Ticks since 1970 need all 64 bits of a long double.
struct Affine {
    long double shift = 0;
    long double scale = 1;

    static Affine of(const Line& line) {
        const long double drift = line.drift;
        return {static_cast<long double>(line.offset) - drift * static_cast<long double>(line.origin), 1 + drift};
    }
    [[nodiscard]] long double operator()(long double time) const { return shift + scale * time; }
    [[nodiscard]] Affine after(const Affine& inner) const { return {(*this)(inner.shift), scale * inner.scale}; }
    [[nodiscard]] Affine inverse() const { return {-shift / scale, 1 / scale}; }
    [[nodiscard]] Line around(long double time) const {
        constexpr long double negligible = 1e-15L;
        const long double origin = std::round(std::max(time, 0.0L));
        return {static_cast<Ticks>(origin), std::llround((*this)(origin)-origin),
                std::abs(scale - 1) < negligible ? 0 : static_cast<double>(scale - 1)};
    }
};

/// On the root: Kruskal's spanning trees over the clocks.
class Forest {
public:
    Forest(const std::vector<ClockFacts>& clocks, parallel::Shuffle<PairFit>& fits)
        : clocks_(clocks), neighbours_(clocks.size()), times_(clocks.size()) {
        std::vector<ClockIndex> parents(clocks.size());
        std::iota(parents.begin(), parents.end(), 0U);
        const auto top = [&](ClockIndex clock) {
            while (parents[clock] != clock) {
                clock = parents[clock] = parents[parents[clock]];
            }
            return clock;
        };
        while (const auto fit = fits.next()) {
            if (const ClockIndex a = top(fit->first), b = top(fit->second); a != b) {
                parents[b] = a;
                const Affine map = Affine::of(fit->line);
                neighbours_[fit->first].emplace_back(fit->second, map);
                neighbours_[fit->second].emplace_back(fit->first, map.inverse());
                times_[fit->second] = static_cast<long double>(fit->line.origin);
                times_[fit->first] = map(times_[fit->second]);
            }
        }
        lines.resize(clocks.size());
        maps_.resize(clocks.size());
        tree_of_.resize(clocks.size(), undefined32);
        for (ClockIndex clock = 0; clock < clocks.size(); ++clock) {
            if (tree_of_[clock] == undefined32) {
                place_tree(clock);
            }
        }
    }

    /// Chooses for each tree among its lines as `pushed`, as fitted, and none.
    void choose(const Violations& before, const Violations& fitted, const std::vector<Line>& pushed,
                const Violations& after_pushes) {
        const auto [at_first, as_fitted, as_pushed] =
            std::array{by_tree(before), by_tree(fitted), by_tree(after_pushes)};
        for (ClockIndex clock = 0; clock < lines.size(); ++clock) {
            const ClockIndex tree = tree_of_[clock];
            lines[clock] = at_first[tree] == 0                ? Line()
                           : as_pushed[tree] == 0             ? pushed[clock]
                           : as_fitted[tree] < at_first[tree] ? lines[clock]
                                                              : Line();
        }
    }

    /// A clock that exchanges nothing goes with the process that drives it, or else with the median of its run.
    void take_along_lone_clocks() {
        std::map<std::uint32_t, std::vector<ClockIndex>> runs;
        for (ClockIndex clock = 0; clock < lines.size(); ++clock) {
            if (!neighbours_[clock].empty() && clocks_[clock].driver == undefined32) {
                runs[clocks_[clock].run].push_back(clock);
            }
        }
        std::map<std::uint32_t, Line> of_runs;
        for (auto& [run, members] : runs) {
            of_runs[run] = lines[median_of(members)];
        }
        for (const bool devices : {false, true}) {
            for (ClockIndex clock = 0; clock < lines.size(); ++clock) {
                const ClockFacts& facts = clocks_[clock];
                if (neighbours_[clock].empty() && devices == (facts.driver != undefined32)) {
                    lines[clock] = devices ? lines[facts.driver] : of_runs[facts.run];
                }
            }
        }
    }

    std::vector<Line> lines;

private:
    void place_tree(ClockIndex start) {
        std::vector<ClockIndex> members{start};
        tree_of_[start] = start;
        for (std::size_t at = 0; at < members.size(); ++at) {
            for (const auto& [next, map] : neighbours_[members[at]]) {
                if (std::exchange(tree_of_[next], start) == undefined32) {
                    maps_[next] = maps_[members[at]].after(map);
                    members.push_back(next);
                }
            }
        }
        std::vector<ClockIndex> processes;
        for (const ClockIndex clock : members) {
            lines[clock] = maps_[clock].around(times_[clock]);
            processes.insert(processes.end(), clocks_[clock].driver == undefined32 ? 1 : 0, clock);
        }
        const ClockIndex staying = processes.empty() ? start : median_of(processes);
        const Affine back = maps_[staying].inverse();
        for (const ClockIndex clock : members) {
            lines[clock] = back.after(maps_[clock]).around(times_[clock]);
        }
    }

    /// The lower one, so that of two clocks the one that lags moves on.
    ClockIndex median_of(std::vector<ClockIndex>& members) const {
        const auto middle = members.begin() + static_cast<std::ptrdiff_t>((members.size() - 1) / 2);
        std::nth_element(members.begin(), middle, members.end(), [&](ClockIndex a, ClockIndex b) {
            return std::pair(lines[a].offset, a) < std::pair(lines[b].offset, b);
        });
        return *middle;
    }

    [[nodiscard]] std::vector<std::uint64_t> by_tree(const Violations& violations) const {
        std::vector<std::uint64_t> counts(lines.size());
        for (const auto& [clock, found] : violations.by_clock) {
            counts[tree_of_[clock]] += found.lists;
        }
        return counts;
    }

    const std::vector<ClockFacts>& clocks_;
    /// Each with the map from its times to this clock's.
    std::vector<std::vector<std::pair<ClockIndex, Affine>>> neighbours_;
    /// For each clock, a time at which it has met another.
    std::vector<long double> times_;
    /// To the first clock of the tree, by which the tree is also known.
    std::vector<Affine> maps_;
    std::vector<ClockIndex> tree_of_;
};

} // namespace

std::vector<Line> fit_lines(const Precedences& precedences, const Violations& before,
                            const std::vector<ClockFacts>& clocks, std::uint64_t rate) {
    parallel::World& world = precedences.world;
    parallel::Shuffle<PairFit> fits(world);
    fit_pairs(precedences, rate, fits);
    Forest forest(clocks, fits);

    // A tree knows nothing of the pairs outside it. Bellman-Ford pushes on the clocks that these find early.
    std::vector<Line> pushed = world.broadcast(forest.lines);
    const Violations fitted = find_violations(precedences, pushed);
    Violations left = fitted;
    for (int round = 0; round < most_pushes && !left.by_clock.empty(); ++round) {
        for (const auto& [clock, found] : left.by_clock) {
            pushed[clock].offset = static_cast<std::int64_t>(static_cast<Ticks>(pushed[clock].offset) + found.worst);
        }
        left = find_violations(precedences, pushed);
    }
    if (world.is_root()) {
        forest.choose(before, fitted, pushed, left);
        forest.take_along_lone_clocks();
    }
    return world.broadcast(std::move(forest.lines));
}

} // namespace froom::analysis::clocks
