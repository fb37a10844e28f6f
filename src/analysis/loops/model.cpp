#include "analysis/loops/model.hpp"

namespace froom::analysis::loops {
namespace aligning {
namespace {

/// Longer lists than make so many pairs have no order in common that is worth showing.
constexpr std::size_t most_pairs = std::size_t{1} << 22U;

/// What decides whether two nodes are the same place in the program.
struct Likeness {
    explicit Likeness(const Node& node) : kind(node.kind), size(1 + size_of(node.body)) {
        const Use& use = node.uses.front();
        if (kind == Node::Kind::calls) {
            const Target& first = use.targets.front();
            const std::uint32_t peer = first.to != Target::nobody ? first.to : first.from;
            names = node.name;
            detail = peer >= Target::unknown ? first.comm : peer - use.rank;
        } else {
            for_each_node(node.body, [&](const Node& inner) {
                names |= inner.kind == Node::Kind::calls ? std::uint64_t{1} << inner.name % 64 : 0;
            });
            detail = kind == Node::Kind::loop ? use.count : use.when.size();
        }
    }

    /// 0 if they must stay apart.
    [[nodiscard]] std::uint32_t with(const Likeness& other) const {
        if (kind != other.kind) {
            return 0;
        }
        const bool agrees = detail == other.detail;
        if (kind == Node::Kind::calls) {
            return names == other.names ? 2U + (agrees ? 1U : 0U) : 0U;
        }
        // A master's loop may have no call in common with its workers'.
        const auto shared = static_cast<std::uint32_t>(std::min({size, other.size, std::size_t{1000}}));
        return (agrees ? 2 * shared : 0) + (names == other.names ? shared : ((names & other.names) != 0 ? 1 : 0));
    }

    Node::Kind kind;
    std::size_t size;
    std::uint64_t names = 0;
    std::uint64_t detail = 0;
};

/// The pairs of positions, in order, whose likenesses have the greatest sum.
std::vector<std::pair<std::size_t, std::size_t>> best_pairs(const Nodes& ours, const Nodes& theirs) {
    const std::vector<Likeness> a(ours.begin(), ours.end());
    const std::vector<Likeness> b(theirs.begin(), theirs.end());
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    if (a.size() * b.size() > most_pairs) {
        for (std::size_t at = 0; at < std::min(a.size(), b.size()) && a[at].with(b[at]) != 0; ++at) {
            pairs.emplace_back(at, at);
        }
        return pairs;
    }
    const std::size_t width = b.size() + 1;
    std::vector<std::uint32_t> best((a.size() + 1) * width);
    for (std::size_t i = a.size(); i-- > 0;) {
        for (std::size_t j = b.size(); j-- > 0;) {
            const std::size_t at = i * width + j;
            best[at] = std::max({best[at + 1], best[at + width], best[at + width + 1] + a[i].with(b[j])});
        }
    }
    for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
        const std::size_t at = i * width + j;
        if (const std::uint32_t gain = a[i].with(b[j]); gain != 0 && best[at] == best[at + width + 1] + gain) {
            pairs.emplace_back(i++, j++);
        } else {
            ++(best[at] == best[at + width] ? i : j);
        }
    }
    return pairs;
}

void add_uses(Node& node, Node& other) {
    std::move(other.uses.begin(), other.uses.end(), std::back_inserter(node.uses));
    node.statistics.include(other.statistics);
}

void add_unlike(Nodes& ours, Nodes& theirs) {
    auto pairs = best_pairs(ours, theirs);
    pairs.emplace_back(ours.size(), theirs.size());
    Nodes both;
    std::size_t i = 0;
    std::size_t j = 0;
    for (const auto& [our, their] : pairs) {
        for (; i < our; ++i) {
            both.push_back(std::move(ours[i]));
        }
        for (; j < their; ++j) {
            both.push_back(std::move(theirs[j]));
        }
        if (i < ours.size()) {
            add_unlike(ours[i].body, theirs[j].body);
            add_uses(ours[i], theirs[j++]);
            both.push_back(std::move(ours[i++]));
        }
    }
    ours = std::move(both);
}

} // namespace
} // namespace aligning

void Statistics::include(const Statistics& other) {
    count += other.count;
    calls += other.calls;
    time += other.time;
    sized += other.sized;
    bytes += other.bytes;
    fewest_bytes = std::min(fewest_bytes, other.fewest_bytes);
    most_bytes = std::max(most_bytes, other.most_bytes);
    all_slowest += other.all_slowest;
    if (std::tie(other.slowest, slowest_iteration) > std::tie(slowest, other.slowest_iteration)) {
        slowest = other.slowest;
        slowest_iteration = other.slowest_iteration;
    }
}

const Use* Node::use_of(std::uint32_t rank) const {
    const auto use = std::partition_point(uses.begin(), uses.end(), [&](const Use& one) { return one.rank < rank; });
    return use != uses.end() && use->rank == rank ? &*use : nullptr;
}

std::size_t size_of(std::span<const Node> nodes) {
    std::size_t size = 0;
    for_each_node(nodes, [&](const Node&) { ++size; });
    return size;
}

std::uint64_t calls_in(std::span<const Node> nodes, std::uint32_t rank, std::uint64_t iteration) {
    std::uint64_t calls = 0;
    for (const Node& node : nodes) {
        const Use* use = node.use_of(rank);
        if (use == nullptr) {
            continue;
        }
        if (node.kind == Node::Kind::calls) {
            calls += use->count;
        } else if (node.kind == Node::Kind::branch) {
            calls += use->when.contains(iteration) ? calls_in(node.body, rank) : 0;
        } else {
            for (const Node& inner : node.body) {
                const Use* branch = inner.kind == Node::Kind::branch ? inner.use_of(rank) : nullptr;
                calls += branch != nullptr ? branch->when.size() * calls_in(inner.body, rank)
                                           : use->count * calls_in({&inner, 1}, rank);
            }
        }
    }
    return calls;
}

Bytes shape_of(const Nodes& nodes) {
    Bytes shape;
    for_each_node(nodes, [&](const Node& node) {
        const aligning::Likeness likeness(node);
        // Where one of several calls is left out, only the peers tell which.
        const bool is_plain = node.kind == Node::Kind::calls && node.uses.front().count > 1;
        serial::write(shape, std::tuple(node.kind, node.name, node.body.size(), is_plain ? 0 : likeness.detail));
    });
    return shape;
}

void add_alike(Nodes& nodes, Nodes&& others) {
    for (std::size_t at = 0; at < nodes.size(); ++at) {
        aligning::add_uses(nodes[at], others[at]);
        add_alike(nodes[at].body, std::move(others[at].body));
    }
}

Nodes align(std::vector<Nodes> nests) {
    const auto sort_uses = [](Node& node) {
        std::sort(node.uses.begin(), node.uses.end(), [](const Use& a, const Use& b) { return a.rank < b.rank; });
    };
    // The fullest nest comes first, since the others are most likely parts of it.
    std::vector<std::tuple<std::size_t, std::uint32_t, Nodes*>> order;
    for (Nodes& nest : nests) {
        for_each_node(nest, sort_uses);
        order.emplace_back(~size_of(nest), nest.at(0).uses.front().rank, &nest);
    }
    std::sort(order.begin(), order.end());
    Nodes all;
    for (const auto& [size, rank, nest] : order) {
        aligning::add_unlike(all, *nest);
    }
    for_each_node(all, sort_uses);
    return all;
}

} // namespace froom::analysis::loops
