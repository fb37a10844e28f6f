#include "analysis/loops/rank_nest.hpp"

#include "model/collective_ops.hpp"

namespace froom::analysis::loops {
namespace nesting {
namespace {

/// More posts or waits in a row than a rank has neighbours are a loop.
constexpr std::uint64_t longest_row = 64;
/// A nest of more calls than this may be better without its peers.
constexpr std::uint64_t handy_size = 100;
constexpr std::uint64_t samples = 63;

using RawKey = std::array<std::uint32_t, 5>;
struct RawHash {
    std::size_t operator()(const RawKey& key) const {
        std::uint64_t hash = 0;
        for (const std::uint32_t part : key) {
            hash = (hash + part) * 0x9E3779B97F4A7C15;
        }
        return hash >> 20U;
    }
};

/// How many calls it takes to write a stretch down.
std::uint64_t written_size(const std::vector<Repeat>& loops, std::uint64_t length) {
    for (const Repeat& loop : loops) {
        length -= loop.length() - written_size(loop.inner, loop.period);
    }
    return length;
}

/// `targets` gives the first `seen` by going round. This adds one more.
void add_target(Use& use, std::uint64_t seen, const Target& next) {
    std::vector<Target>& targets = use.targets;
    const std::size_t period = targets.size();
    if (seen >= use.count && targets[period == 1 ? 0 : seen % period] == next) {
        return;
    }
    while (targets.size() < seen) {
        targets.push_back(targets[targets.size() - period]);
    }
    targets.push_back(next);
}

/// Shortens them to their least period.
void shorten_targets(std::vector<Target>& targets, std::uint64_t seen) {
    const std::size_t period = targets.size();
    while (targets.size() < std::min<std::uint64_t>(seen, 2 * period)) {
        targets.push_back(targets[targets.size() - period]);
    }
    std::vector<std::size_t> border(targets.size());
    for (std::size_t at = 1, length = 0; at < targets.size(); ++at) {
        while (length != 0 && targets[at] != targets[length]) {
            length = border[length - 1];
        }
        length += targets[at] == targets[length] ? 1U : 0U;
        border[at] = length;
    }
    targets.resize(targets.size() - border.back());
    targets.shrink_to_fit();
}

} // namespace
} // namespace nesting

Draft::Symbol Draft::symbol_of(const LoggedCall& call, const Standpoint& standpoint) const {
    Symbol symbol{call.name};
    Target& target = symbol.target;
    if (call.sends) {
        target.to = standpoint.peer(call.comm, call.to);
    }
    if (call.receives && !call.is_cancelled) {
        target.from = call.comm == undefined32 ? Target::unknown : standpoint.peer(call.comm, call.from);
    }
    if (call.comm == undefined32 || (!call.is_collective && target == Target())) {
        return symbol;
    }
    target.comm = call.comm;
    target.root = call.is_collective ? call.to : Target::nobody;
    symbol.size = (call.is_collective ? fans_out(call.op) : target.to == Target::nobody) ? &LoggedCall::received
                                                                                         : &LoggedCall::sent;
    // Score-P counts what a member sends once for each that gets it. Users know the count that they pass.
    const bool is_multiplied = is_scan(call.op) || call.op == OTF2_COLLECTIVE_OP_ALLREDUCE ||
                               call.op == OTF2_COLLECTIVE_OP_ALLGATHER || call.op == OTF2_COLLECTIVE_OP_ALLGATHERV ||
                               call.op == OTF2_COLLECTIVE_OP_ALLTOALL;
    if (is_multiplied && !vocabulary_.is_eztrace && vocabulary_.names[call.name].text.starts_with("MPI_")) {
        const auto own = standpoint.membership(call.comm);
        const std::uint32_t before = is_scan(call.op) ? own.rank + (call.op == OTF2_COLLECTIVE_OP_EXSCAN ? 1 : 0) : 0;
        symbol.copies = own.size > before ? own.size - before : 1;
    }
    return symbol;
}

/// Turns stretches of a sequence into nodes, without their targets and statistics.
class Draft::Builder {
public:
    Builder(const Draft& draft, std::uint32_t rank) : draft_(draft), rank_(rank) {}

    /// `place` leads from the sequence to the log.
    using Place = std::function<std::uint64_t(std::uint64_t)>;

    void add(Nodes& nodes, const std::vector<Repeat>& loops, std::uint64_t at, std::uint64_t end,
             const Place& place) const {
        for (auto loop = loops.begin(); at < end;) {
            const std::uint32_t name = draft_.symbol_at(place(at)).name;
            if (loop == loops.end() || loop->begin != at) {
                add_calls(nodes, name, 1);
                ++at;
                continue;
            }
            const CallName::Sort sort = draft_.vocabulary_.names[name].sort;
            const bool is_request = sort == CallName::Sort::posts || sort == CallName::Sort::waits;
            if (loop->period == 1 && loop->count <= (is_request ? nesting::longest_row : 2)) {
                add_calls(nodes, name, loop->count);
            } else {
                nodes.push_back({.kind = Node::Kind::loop, .uses = {{rank_, loop->count}}});
                add(nodes.back().body, loop->inner, at, at + loop->period, place);
            }
            at = (loop++)->end();
        }
    }

    void add_folded(Nodes& nodes, std::uint64_t begin, std::uint64_t end, const Place& place) const {
        const Sequence whole = draft_.sequence();
        const Sequence part{[&](std::uint64_t at) { return whole.symbol(place(at)); },
                            [&](std::uint64_t at) { return whole.seam(place(at)); }};
        add(nodes, find_repeats(part, begin, end), begin, end, place);
    }

    void add_steps(Nodes& nodes, const TimeSteps& steps) const {
        const Place in_step = [&](std::uint64_t at) { return steps.step[at]; };
        add_folded(nodes, 0, steps.begin, std::identity());
        Node loop{.kind = Node::Kind::loop, .uses = {{rank_, steps.count}}};
        std::uint64_t done = 0;
        for (const Extra& extra : steps.extras) {
            add_folded(loop.body, std::exchange(done, extra.offset), extra.offset, in_step);
            loop.body.push_back({.kind = Node::Kind::branch, .uses = {{.rank = rank_, .when = extra.steps}}});
            add_folded(loop.body.back().body, extra.begin, extra.begin + extra.length, std::identity());
        }
        add_folded(loop.body, done, steps.step.size(), in_step);
        nodes.push_back(std::move(loop));
        add_folded(nodes, steps.end, draft_.log_.size, std::identity());
    }

private:
    void add_calls(Nodes& nodes, std::uint32_t name, std::uint64_t count) const {
        if (nodes.empty() || nodes.back().kind != Node::Kind::calls || nodes.back().name != name) {
            nodes.push_back({.name = name, .uses = {{rank_}}});
        }
        nodes.back().uses[0].count += count;
    }

    const Draft& draft_;
    std::uint32_t rank_;
};

/// Goes through the log along the nodes, and gives them their targets and statistics.
class Draft::Measurer {
public:
    explicit Measurer(const Draft& draft) : draft_(draft) {}

    void measure_all(Nodes& nodes) {
        for (Node& node : nodes) {
            const std::uint64_t first = at_;
            measure(node, 0);
            if (node.kind == Node::Kind::loop) {
                time_iterations(node, first);
            }
        }
        for_each_node(nodes, [](Node& node) {
            if (node.kind == Node::Kind::calls) {
                nesting::shorten_targets(node.uses[0].targets, node.statistics.count);
            }
        });
    }

private:
    void measure(Node& node, std::uint64_t iteration) {
        Use& use = node.uses[0];
        Statistics& statistics = node.statistics;
        if (node.kind == Node::Kind::calls) {
            for (std::uint64_t call = 0; call < use.count; ++call) {
                measure_call(use, statistics);
            }
        } else if (node.kind == Node::Kind::loop || use.when.contains(iteration)) {
            const Ticks start = draft_.log_[at_].gap_begin();
            const std::uint64_t calls = calls_;
            const std::uint64_t count = node.kind == Node::Kind::loop ? use.count : 1;
            for (std::uint64_t inner = 0; inner < count; ++inner) {
                for (Node& child : node.body) {
                    measure(child, inner);
                }
            }
            statistics.count += count;
            statistics.calls += calls_ - calls;
            statistics.time += std::max(draft_.log_[at_].gap_begin(), start) - start;
        }
    }

    void measure_call(Use& use, Statistics& statistics) {
        const LoggedCall call = draft_.log_[at_];
        const Symbol& symbol = draft_.symbol_at(at_++);
        nesting::add_target(use, statistics.count++, symbol.target);
        calls_ += call.repeats;
        statistics.calls += call.repeats;
        statistics.time += call.left - call.entered - call.work;
        if (symbol.size != nullptr) {
            const std::uint64_t bytes = call.*symbol.size / symbol.copies;
            ++statistics.sized;
            statistics.bytes += bytes;
            statistics.fewest_bytes = std::min(statistics.fewest_bytes, bytes);
            statistics.most_bytes = std::max(statistics.most_bytes, bytes);
        }
    }

    void time_iterations(Node& loop, std::uint64_t first) const {
        Statistics& statistics = loop.statistics;
        statistics.time = 0;
        for_each_iteration(draft_.log_, loop, loop.uses[0].rank, first, [&](const IterationSpan& span) {
            statistics.time += span.end - span.start;
            if (span.number == 1 || span.end - span.start > statistics.slowest) {
                statistics.all_slowest = statistics.slowest = span.end - span.start;
                statistics.slowest_iteration = span.number;
            }
        });
    }

    const Draft& draft_;
    std::uint64_t at_ = 0;
    std::uint64_t calls_ = 0;
};

Draft::Draft(const CallLog& log, const Vocabulary& vocabulary, const Standpoint& standpoint,
             io::ScratchArray<std::uint32_t>& store)
    : log_(log), vocabulary_(vocabulary), store_(store), first_(store.size()) {
    std::unordered_map<nesting::RawKey, std::uint32_t, nesting::RawHash> ids;
    for (std::uint64_t at = 0; at < log.size; ++at) {
        const LoggedCall call = log[at];
        const std::uint32_t roles = (call.sends ? 1U : 0U) | (call.receives ? 2U : 0U) | (call.is_cancelled ? 4U : 0U) |
                                    std::uint32_t{call.op} << 3U;
        const auto [known, is_new] =
            ids.try_emplace({call.name, call.comm, call.to, call.from, roles}, symbols_.size());
        if (is_new) {
            symbols_.push_back(symbol_of(call, standpoint));
        }
        store.push_back(known->second);
    }

    loops_ = find_repeats(sequence(), 0, log.size);
    const auto find_steps = [&] {
        for (TimeSteps& steps : find_time_steps(sequence(), log.size, loops_)) {
            if (is_plausible(steps)) {
                steps_ = std::move(steps);
                return;
            }
        }
    };
    find_steps();
    const std::uint64_t size = nesting::written_size(loops_, log.size);
    if (!steps_ && size > nesting::handy_size) {
        by_names_ = true;
        std::vector<Repeat> loops = find_repeats(sequence(), 0, log.size);
        by_names_ = nesting::written_size(loops, log.size) < size / 8;
        if (by_names_) {
            loops_ = std::move(loops);
            find_steps();
        }
    }
}

Sequence Draft::sequence() const {
    // An iteration rarely begins while a request is open, and all ranks can agree on a place next to a collective.
    const auto seam = [this](std::uint64_t at) {
        const LoggedCall call = log_[at];
        const bool is_shared = call.is_collective || (at != 0 && log_[at - 1].is_collective);
        return 2 * std::uint64_t{call.open} + (is_shared ? 0 : 1);
    };
    if (by_names_) {
        return {[this](std::uint64_t at) { return symbol_at(at).name; }, seam};
    }
    return {[this](std::uint64_t at) { return store_.get(first_ + at); }, seam};
}

bool Draft::is_plausible(const TimeSteps& steps) const {
    struct Roles {
        bool sends = false, receives = false, posts = false, waits = false;
    };
    const auto add = [&](Roles& roles, std::uint64_t at) {
        const Symbol& symbol = symbol_at(at);
        const CallName::Sort sort = vocabulary_.names[symbol.name].sort;
        roles.sends = roles.sends || symbol.target.to != Target::nobody;
        roles.receives = roles.receives || symbol.target.from != Target::nobody;
        roles.posts = roles.posts || sort == CallName::Sort::posts;
        roles.waits = roles.waits || sort == CallName::Sort::waits || sort == CallName::Sort::polls;
    };
    Roles step;
    for (const std::uint64_t at : steps.step) {
        add(step, at);
    }
    // An exchange between the rounds of a loop is the body of an outer one, as around a solver. Output is not.
    const auto exchanges = [&](const Extra& extra) {
        Roles roles;
        for (std::uint64_t at = extra.begin; at < extra.begin + extra.length; ++at) {
            add(roles, at);
        }
        return roles.sends && roles.receives;
    };
    const bool is_whole = step.posts ? step.waits : !step.waits || step.sends || step.receives;
    return is_whole && std::none_of(steps.extras.begin(), steps.extras.end(), exchanges);
}

bool Draft::steps_are_even() const {
    Nodes nodes;
    Builder(*this, 0).add_steps(nodes, *steps_);
    const Node& loop = *std::find_if(nodes.begin(), nodes.end(), [](const Node& node) {
        return std::any_of(node.body.begin(), node.body.end(),
                           [](const Node& inner) { return inner.kind == Node::Kind::branch; });
    });
    // Each round from one extra to the next has a vote, so that a few disturbed steps decide nothing.
    std::int64_t votes = 0;
    Ticks total = 0;
    std::array<Ticks, 2> longest{};
    for_each_iteration(log_, loop, 0, steps_->begin, [&](const IterationSpan& span) {
        total += span.end - span.start;
        longest[1] = std::max(longest[1], span.end - span.start);
        std::sort(longest.begin(), longest.end(), std::greater());
        if (span.end_call - span.first_call != steps_->step.size()) {
            votes += total - longest[0] - longest[1] >= total / 8 ? 1 : -1;
            total = 0;
            longest = {};
        }
    });
    return votes >= 0;
}

Nodes Draft::finish(std::uint32_t rank, bool as_steps) const {
    Nodes nodes;
    const Builder builder(*this, rank);
    if (as_steps) {
        builder.add_steps(nodes, *steps_);
    } else {
        builder.add(nodes, loops_, 0, log_.size, std::identity());
    }
    Measurer(*this).measure_all(nodes);
    return nodes;
}

void for_each_iteration(const CallLog& log, const Node& loop, std::uint32_t rank, std::uint64_t first,
                        const std::function<void(const IterationSpan&)>& visit) {
    const std::uint64_t count = loop.use_of(rank)->count;
    std::uint64_t always = 0;
    std::vector<std::pair<const Numbers*, std::uint64_t>> branches;
    for (const Node& node : loop.body) {
        if (const Use* use = node.use_of(rank); use != nullptr && node.kind == Node::Kind::branch) {
            branches.emplace_back(&use->when, calls_in(node.body, rank));
        } else {
            always += calls_in({&node, 1}, rank);
        }
    }
    const auto length_of = [&](std::uint64_t iteration) {
        std::uint64_t length = always;
        for (const auto& [when, calls] : branches) {
            length += when->contains(iteration) ? calls : 0;
        }
        return length;
    };

    std::vector<Ticks> gaps;
    for (std::uint64_t done = 0, at = first; done + 1 < count && done < nesting::samples; ++done) {
        gaps.push_back(log[at += length_of(done)].gap);
    }
    std::sort(gaps.begin(), gaps.end());
    const Ticks usual = gaps.empty() ? 0 : gaps[gaps.size() / 2];
    const LoggedCall opening = log[first];
    const LoggedCall following = log[first + calls_in({&loop, 1}, rank)];
    const bool trails = opening.gap < usual / 2 && following.gap >= usual / 2;

    IterationSpan span{.end = opening.entered - (trails ? 0 : std::min(opening.gap, usual)), .end_call = first};
    while (span.number < count) {
        span = {span.number + 1, span.end, 0, span.end_call, span.end_call + length_of(span.number)};
        const LoggedCall next = log[span.end_call];
        const Ticks taken = span.number == count ? std::min(next.gap, usual) : next.gap;
        span.end = std::max(span.start, next.gap_begin() + (trails ? taken : 0));
        visit(span);
    }
}

} // namespace froom::analysis::loops
