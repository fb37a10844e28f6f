#include "analysis/loops/peers.hpp"

#include <set>

namespace froom::analysis::loops {
namespace naming {
namespace {

/// A stencil has no more neighbours.
constexpr std::uint64_t longest_row = 256;

std::size_t cost_of(const Peers& peers) {
    std::size_t cost = 0;
    for (const Case& one : peers.cases) {
        cost += 2 + one.targets.size();
    }
    return cost;
}

/// An order of all targets that agrees with each case's, as far as there is one.
std::vector<NamedTarget> common_order(const std::vector<Case>& cases) {
    using Key = std::pair<NamedTarget, int>;
    std::map<Key, std::set<Key>> earlier;
    for (const Case& one : cases) {
        std::map<NamedTarget, int> seen;
        std::optional<Key> latest;
        for (const NamedTarget& target : one.targets) {
            const Key key(target, seen[target]++);
            std::set<Key>& before = earlier[key];
            if (const auto previous = std::exchange(latest, key)) {
                before.insert(*previous);
            }
        }
    }
    std::vector<NamedTarget> order;
    while (earlier.size() <= longest_row) {
        const auto next =
            std::find_if(earlier.begin(), earlier.end(), [](const auto& one) { return one.second.empty(); });
        if (next == earlier.end()) {
            break;
        }
        const Key key = earlier.extract(next).key();
        order.push_back(key.first);
        for (auto& [other, before] : earlier) {
            before.erase(key);
        }
    }
    return order;
}

/// The n-th target has the peers that any case gives its n-th.
std::vector<NamedTarget> overlay(const std::vector<Case>& cases) {
    std::vector<NamedTarget> all(cases[0].targets.size());
    for (const Case& one : cases) {
        for (std::size_t at = 0; at < std::min(all.size(), one.targets.size()); ++at) {
            const NamedTarget& own = one.targets[at];
            all[at] = {std::max(all[at].to, own.to), std::max(all[at].from, own.from), own.root,
                       std::min(all[at].comm, own.comm)};
        }
    }
    return all;
}

} // namespace
} // namespace naming

PeerNamer::PeerNamer(const Nodes& nodes, const std::vector<std::uint32_t>& ranks)
    : grid(Grid::find(nodes, ranks)), size_(std::int64_t{ranks.back()} + 1) {
    const auto is_pair = [](const Grid::Side& side) { return side.length == 2; };
    if (!grid) {
        return;
    }
    bool is_of_use = false;
    // Only the calls tell whether a side of two wraps around.
    const auto cost_with = [&](bool periodic) {
        for (Grid::Side& side : grid->sides) {
            side.periodic = is_pair(side) ? periodic : side.periodic;
        }
        std::size_t cases = 0;
        std::size_t cost = 0;
        for_each_node(nodes, [&](const Node& node) {
            const Peers peers = node.kind == Node::Kind::calls ? name(node, ranks) : Peers();
            is_of_use = is_of_use || (peers.naming == Naming::direction && peers.cases.size() == 1);
            cases += peers.cases.size();
            cost += naming::cost_of(peers);
        });
        return std::pair(cases, cost);
    };
    const auto open = cost_with(false);
    if (std::any_of(grid->sides.begin(), grid->sides.end(), is_pair) && open <= cost_with(true)) {
        cost_with(false);
    }
    if (!is_of_use) { // the links make a lattice by chance
        grid.reset();
    }
}

std::optional<Peers> PeerNamer::in_naming(const Node& calls, Naming naming) const {
    bool fits = true;
    const auto named = [&](std::uint32_t self, std::uint32_t peer) -> std::int64_t {
        if (peer >= Target::unknown) {
            return peer == Target::nobody ? NamedTarget::nobody : NamedTarget::unknown;
        }
        if (naming == Naming::direction) {
            fits = fits && grid->has(self) && grid->has(peer);
            return fits ? grid->direction(self, peer) : 0;
        }
        fits = fits && (naming == Naming::rank || peer < size_);
        const std::int64_t offset = (size_ + peer - self) % size_;
        return naming == Naming::rank ? peer : offset - (2 * offset > size_ ? size_ : 0);
    };
    Peers peers{naming};
    std::map<std::pair<std::uint64_t, std::vector<NamedTarget>>, std::size_t> known;
    for (const Use& use : calls.uses) {
        const bool is_row = use.count <= naming::longest_row && use.count % use.targets.size() == 0;
        std::vector<NamedTarget> targets(is_row ? use.count : use.targets.size());
        for (std::size_t at = 0; at < targets.size(); ++at) {
            const Target& target = use.targets[at % use.targets.size()];
            targets[at] = {named(use.rank, target.to), named(use.rank, target.from), target.root, target.comm};
        }
        const auto [found, is_new] = known.try_emplace({use.count, targets}, peers.cases.size());
        if (is_new) {
            peers.cases.push_back({{}, use.count, std::move(targets)});
        }
        peers.cases[found->second].ranks.push_back(use.rank);
    }
    return fits ? std::optional(std::move(peers)) : std::nullopt;
}

std::vector<NamedTarget> PeerNamer::clip(std::vector<NamedTarget> targets, Edge edge, std::uint32_t rank) const {
    const auto is_beyond = [&](std::int64_t peer) {
        return peer > NamedTarget::unknown && (!grid->has(rank) || !grid->reaches(rank, peer));
    };
    if (edge == Edge::leaves_out_call) {
        std::erase_if(targets, [&](const NamedTarget& one) { return is_beyond(one.to) || is_beyond(one.from); });
    }
    for (NamedTarget& target : targets) {
        if (is_beyond(target.to) || is_beyond(target.from)) {
            target.to = is_beyond(target.to) ? NamedTarget::nobody : target.to;
            target.from = is_beyond(target.from) ? NamedTarget::nobody : target.from;
            target.comm = std::max(target.to, target.from) == NamedTarget::nobody ? undefined32 : target.comm;
        }
    }
    return targets;
}

std::optional<Peers> PeerNamer::clipped(const Peers& peers, Edge edge,
                                        const std::vector<std::uint32_t>& present) const {
    Case all;
    all.targets = edge == Edge::leaves_out_call ? naming::common_order(peers.cases) : naming::overlay(peers.cases);
    all.count = all.targets.size();
    for (const Case& one : peers.cases) {
        const auto agrees = [&](std::uint32_t rank) { return clip(all.targets, edge, rank) == one.targets; };
        if (one.count != one.targets.size() || !std::all_of(one.ranks.begin(), one.ranks.end(), agrees)) {
            return std::nullopt;
        }
        all.ranks.insert(all.ranks.end(), one.ranks.begin(), one.ranks.end());
    }
    std::sort(all.ranks.begin(), all.ranks.end());
    const auto is_explained = [&](std::uint32_t rank) {
        return std::binary_search(all.ranks.begin(), all.ranks.end(), rank) || clip(all.targets, edge, rank).empty();
    };
    if (std::all_of(present.begin(), present.end(), is_explained)) {
        all.ranks = present;
    }
    return Peers{Naming::direction, edge, {std::move(all)}};
}

Peers PeerNamer::name(const Node& calls, const std::vector<std::uint32_t>& present) const {
    Peers best = *in_naming(calls, Naming::rank);
    const auto consider = [&](std::optional<Peers> other) {
        const auto merit = [&](const Peers& one) {
            return std::tuple(one.cases.size(), one.cases[0].ranks.size() != present.size(), naming::cost_of(one));
        };
        // Where no naming saves much, a table of ranks is the plainest.
        if (other && merit(*other) < merit(best) &&
            (other->cases.size() == 1 || 2 * other->cases.size() < calls.uses.size())) {
            best = std::move(*other);
        }
    };
    if (const auto directed = grid ? in_naming(calls, Naming::direction) : std::nullopt) {
        consider(directed);
        // One rank that sends to a corner of the grid has no direction in mind.
        if (calls.uses.size() > 1 || present.size() <= 2) {
            consider(clipped(*directed, Edge::leaves_out_call, present));
            consider(clipped(*directed, Edge::leaves_out_peer, present));
        }
    }
    consider(in_naming(calls, Naming::offset));
    return best;
}

} // namespace froom::analysis::loops
