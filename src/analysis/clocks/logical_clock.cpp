#include "analysis/clocks/logical_clock.hpp"

namespace froom::analysis::clocks {
namespace {

constexpr std::size_t array_memory = std::size_t{4} << 20U;
/// A ramp is this many times as long as it is high, unless a send is in its way.
constexpr Ticks ramp_ratio = 100;
/// In place of a clock. A gate is passed once all its causes have happened, so that n waiters of n causes need 2n
/// links.
constexpr ClockIndex gate = undefined32;

struct Point {
    Moment moment;
    ClockIndex clock = 0;
    friend auto operator<=>(const Point&, const Point&) = default;
};

/// A point that only has to be known is its own cause.
struct Link {
    Point point;
    Point cause;
    friend auto operator<=>(const Link&, const Link&) = default;
};

void add_links(std::span<const Endpoint> list, const std::vector<Line>& lines, parallel::Shuffle<Link>& links) {
    std::vector<Point> causes;
    for (const Endpoint& end : list) {
        const Point point{{as_timestamp(lines[end.clock](end.time)), end.location, end.position}, end.clock};
        if (!end.waits) {
            links.add(0, {point, causes.emplace_back(point)});
            continue;
        }
        if (causes.size() > 1) {
            Point all{causes.back().moment, gate}; // an event is a cause in one list only, so it can name the gate
            all.moment.time = std::max_element(causes.begin(), causes.end())->moment.time;
            for (const Point& cause : causes) {
                links.add(0, {all, cause});
            }
            causes = {all};
        }
        links.add(0, {point, causes.front()});
    }
}

/// The points lie in the order of time. As causes are near their waiters, so are the accesses to scratch space.
class Replay {
public:
    Replay(parallel::World& world, std::size_t clocks, Ticks latency)
        : world_(world), latency_(latency), clocks_(clocks) {}

    void load(parallel::Shuffle<Link>& links) {
        std::vector<std::uint64_t> latest(clocks_.size(), undefined64);
        for (auto link = links.next(); link; world_.step()) {
            Node node{.point = link->point, .cause = causes_.size()};
            for (; link && link->point == node.point; link = links.next()) {
                if (link->cause != node.point) {
                    causes_.push_back({link->cause});
                }
            }
            node.first_cause = node.cause;
            node.end_of_causes = causes_.size();
            if (const ClockIndex clock = node.point.clock; clock != gate) {
                if (const std::uint64_t before = std::exchange(latest[clock], nodes_.size()); before == undefined64) {
                    clocks_[clock].next = nodes_.size();
                } else {
                    change(before, [&](Node& earlier) { earlier.next = nodes_.size(); });
                }
            }
            nodes_.push_back(node);
        }
    }

    void go_forward() {
        for (std::uint64_t index = 0; index < nodes_.size(); ++index) {
            for (stack_ = {{index}}; !stack_.empty(); world_.step()) {
                advance();
            }
        }
    }

    /// Against the order in which the nodes were settled, so that all that follow one are final before it.
    void go_backward() {
        std::vector<Latest> following(clocks_.size());
        for (std::uint64_t at = order_.size(); at-- > 0; world_.step()) {
            const std::uint64_t index = order_.get(at);
            Node node = nodes_.get(index);
            const Ticks time = node.point.moment.time;
            Ticks allowed = node.deadline;
            if (node.point.clock != gate) {
                Latest& next = following[node.point.clock];
                const Ticks ramp = next.delay - std::min(next.delay, (next.time - time) / ramp_ratio);
                const Ticks room = node.deadline - std::min(node.deadline, time);
                node.delay = std::max(node.delay, std::min(ramp, room));
                nodes_.set(index, node);
                next = {time, node.delay};
                allowed = node.delayed_time() - std::min(node.delayed_time(), latency_);
            }
            for (std::uint64_t link = node.first_cause; link < node.end_of_causes; ++link) {
                const Cause cause = causes_.get(link);
                change(cause.node, [&](Node& earlier) {
                    earlier.deadline = cause.is_ignored ? earlier.deadline : std::min(earlier.deadline, allowed);
                });
            }
        }
    }

    Replayed finish(const std::function<void(Rise)>& take) {
        std::vector<Latest> latest(clocks_.size());
        for (std::uint64_t index = 0; index < nodes_.size(); ++index, world_.step()) {
            const Node node = nodes_.get(index);
            const auto& [moment, clock] = node.point;
            if (clock == gate) {
                continue;
            }
            const Latest before = std::exchange(latest[clock], {moment.time, node.delay});
            if (const Ticks height = node.delay - faded(before.delay, before.time, moment.time); height != 0) {
                const Wide ramp = std::min<Wide>(Wide{height} * ramp_ratio, moment.time - before.time);
                take({{clock, 0, index}, moment, node.delay, height, static_cast<Ticks>(ramp)});
                result_.longest = std::max(result_.longest, node.delay);
            }
            bool is_early = false;
            for (std::uint64_t link = node.first_cause; link < node.end_of_causes; ++link) {
                const Cause cause = causes_.get(link);
                is_early =
                    is_early || (cause.is_ignored && node.delayed_time() < nodes_.get(cause.node).delayed_time());
            }
            result_.in_cycles += is_early ? 1U : 0U;
        }
        return result_;
    }

private:
    struct Node {
        Point point;
        /// In `causes_`: the first that has not been taken into account, and all.
        std::uint64_t cause = 0;
        std::uint64_t first_cause = 0;
        std::uint64_t end_of_causes = 0;
        /// On its clock.
        std::uint64_t next = undefined64;
        /// The latest of the causes so far.
        Ticks ready = 0;
        Ticks delay = 0;
        /// The latest time that its waiters allow.
        Ticks deadline = undefined64;
        /// Its frame, while it waits for a cause.
        std::uint32_t depth = undefined32;
        bool is_settled = false;

        [[nodiscard]] Ticks delayed_time() const { return as_timestamp(Wide{point.moment.time} + delay); }
    };
    struct Cause {
        Point point;
        std::uint64_t node = undefined64;
        bool is_ignored = false;
    };
    struct Latest {
        Ticks time = 0;
        Ticks delay = 0;
    };
    struct Progress {
        /// The first node that is not settled.
        std::uint64_t next = undefined64;
        Latest settled;
    };
    /// To settle its goal, a frame settles the nodes of the goal's clock in their order.
    struct Frame {
        std::uint64_t goal = 0;
        std::uint64_t waiting = undefined64;
        /// By how much the waiting node is earlier than its cause.
        Wide lead = 0;
    };

    template <class Change>
    void change(std::uint64_t index, const Change& apply) {
        Node node = nodes_.get(index);
        apply(node);
        nodes_.set(index, node);
    }

    /// Searches outwards from `near`.
    [[nodiscard]] std::uint64_t index_of(const Point& point, std::uint64_t near) const {
        std::uint64_t low = near;
        std::uint64_t high = near;
        for (std::uint64_t step = 1; point < nodes_.get(low).point; step *= 2) {
            high = std::exchange(low, low - std::min(low, step));
        }
        for (std::uint64_t step = 1; nodes_.get(high).point < point; step *= 2) {
            low = std::exchange(high, std::min(high + step, nodes_.size() - 1));
        }
        while (low < high) {
            const std::uint64_t middle = low + (high - low) / 2;
            nodes_.get(middle).point < point ? low = middle + 1 : high = middle;
        }
        return low;
    }

    /// The node that has to be settled first, if this one is to be.
    [[nodiscard]] std::uint64_t first_towards(std::uint64_t index, const Node& node) const {
        return node.point.clock == gate ? index : clocks_[node.point.clock].next;
    }

    /// Settles a node for the top frame, or turns to what is in the way.
    void advance() {
        Frame& frame = stack_.back();
        const Node goal = nodes_.get(frame.goal);
        if (goal.is_settled) {
            return stack_.pop_back();
        }
        const std::uint64_t index = first_towards(frame.goal, goal);
        Node node = nodes_.get(index);
        for (; node.cause < node.end_of_causes; ++node.cause) {
            Cause cause = causes_.get(node.cause);
            if (cause.node == undefined64) {
                cause.node = index_of(cause.point, index);
                causes_.set(node.cause, cause);
            }
            const Node other = nodes_.get(cause.node);
            if (!cause.is_ignored && !other.is_settled) {
                node.depth = static_cast<std::uint32_t>(stack_.size() - 1);
                nodes_.set(index, node);
                frame.waiting = index;
                // Every cycle has a waiter in it, and a gate must not lose a cause.
                frame.lead = node.point.clock == gate ? -Wide{undefined64} - 1
                                                      : Wide{cause.point.moment.time} - node.point.moment.time;
                const std::uint32_t depth = nodes_.get(first_towards(cause.node, other)).depth;
                return depth == undefined32 ? stack_.push_back({cause.node}) : break_cycle(depth);
            }
            node.ready = cause.is_ignored ? node.ready : std::max(node.ready, other.delayed_time());
        }
        settle(index, node);
    }

    void settle(std::uint64_t index, Node node) {
        const Ticks time = node.point.moment.time;
        if (node.point.clock == gate) {
            node.delay = node.ready - time;
        } else {
            Progress& clock = clocks_[node.point.clock];
            node.delay = faded(clock.settled.delay, clock.settled.time, time);
            if (node.delayed_time() < node.ready) {
                node.delay = as_timestamp(Wide{node.ready} + latency_) - time;
                ++result_.delayed;
            }
            clock = {node.next, {time, node.delay}};
        }
        node.is_settled = true;
        node.depth = undefined32;
        nodes_.set(index, node);
        order_.push_back(index);
    }

    /// The frames from `depth` on wait for each other. The most reversed of their links is the likeliest to be a wrong
    /// match, and is given up.
    void break_cycle(std::uint32_t depth) {
        const auto worst = std::max_element(stack_.begin() + depth, stack_.end(),
                                            [](const Frame& a, const Frame& b) { return a.lead < b.lead; });
        const std::uint64_t link = nodes_.get(worst->waiting).cause;
        Cause cause = causes_.get(link);
        cause.is_ignored = true;
        causes_.set(link, cause);
        for (auto frame = worst; frame != stack_.end(); ++frame) {
            change(frame->waiting, [](Node& node) { node.depth = undefined32; });
        }
        stack_.erase(worst + 1, stack_.end());
    }

    parallel::World& world_;
    Ticks latency_;
    std::vector<Progress> clocks_;
    io::ScratchArray<Node> nodes_{4 * array_memory};
    io::ScratchArray<Cause> causes_{array_memory};
    io::ScratchArray<std::uint64_t> order_;
    /// It has each clock at most once, and the gates between them.
    std::vector<Frame> stack_;
    Replayed result_;
};

} // namespace

Replayed run_logical_clock(const Precedences& precedences, const std::vector<Line>& lines, Ticks latency,
                           const std::function<void(Rise)>& take) {
    parallel::World& world = precedences.world;
    Replay replay(world, world.is_root() ? lines.size() : 0, latency);
    {
        parallel::Shuffle<Link> links(world);
        precedences.for_each([&](std::span<const Endpoint> list) { add_links(list, lines, links); });
        links.deliver();
        replay.load(links);
    }
    replay.go_forward();
    replay.go_backward();
    return replay.finish(take);
}

} // namespace froom::analysis::clocks
