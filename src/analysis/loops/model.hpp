#pragma once

// The calls of some ranks as one nest of loops. Sizes and times are only statistics on it.

#include "analysis/loops/numbers.hpp"
#include "model/time.hpp"

#include <span>

namespace froom::analysis::loops {

/// Whom a call addresses, as ranks of the run.
struct Target {
    static constexpr std::uint32_t nobody = undefined32;
    /// The sender of a receive whose completion is not recorded.
    static constexpr std::uint32_t unknown = undefined32 - 1;

    std::uint32_t to = nobody;
    std::uint32_t from = nobody;
    /// A rank of the communicator.
    std::uint32_t root = nobody;
    std::uint32_t comm = undefined32;
    friend auto operator<=>(const Target&, const Target&) = default;
};

/// What one rank does at a node.
struct Use {
    std::uint32_t rank = 0;
    /// How many calls it makes, or how often it repeats.
    std::uint64_t count = 0;
    /// The calls take these in turn, from one visit to the next, and start again after the last.
    std::vector<Target> targets;
    /// The iterations of the loop around, from 0, in which it takes a branch.
    Numbers when;
    FROOM_FIELDS(rank, count, targets, when)
};

/// Over all ranks and visits.
struct Statistics {
    /// Calls, iterations, or how often a branch was taken.
    std::uint64_t count = 0;
    /// All calls within, with each poll.
    std::uint64_t calls = 0;
    Ticks time = 0;
    /// Of the calls that have a size.
    std::uint64_t sized = 0;
    std::uint64_t bytes = 0;
    std::uint64_t fewest_bytes = undefined64;
    std::uint64_t most_bytes = 0;
    /// Of an outermost loop: its longest iteration on any rank, and the sum of each rank's longest.
    Ticks slowest = 0;
    std::uint64_t slowest_iteration = 0;
    Ticks all_slowest = 0;

    void include(const Statistics& other);
};

struct Node {
    enum class Kind : std::uint8_t {
        calls, ///< consecutive ones of one name
        loop,
        branch,
    };

    Kind kind = Kind::calls;
    std::uint32_t name = 0;
    /// The ranks that come here. In a finished model, they ascend.
    std::vector<Use> uses;
    std::vector<Node> body;
    Statistics statistics;
    FROOM_FIELDS(kind, name, uses, body, statistics)

    /// Null if the rank does not come here.
    [[nodiscard]] const Use* use_of(std::uint32_t rank) const;
};
using Nodes = std::vector<Node>;

/// How many nodes there are, at any depth.
std::size_t size_of(std::span<const Node> nodes);

/// Calls `visit(node)` for the nodes at any depth, each before its body.
template <class AnyNodes, class Visit>
void for_each_node(AnyNodes& nodes, const Visit& visit) {
    for (auto& node : nodes) {
        visit(node);
        for_each_node(node.body, visit);
    }
}

/// How many calls a rank makes in these nodes, in an iteration of the loop around them.
std::uint64_t calls_in(std::span<const Node> nodes, std::uint32_t rank, std::uint64_t iteration = 0);

/// Equal for the nests of ranks that act alike.
Bytes shape_of(const Nodes& nodes);
/// Adds a nest of the same shape. This is associative, so any tree of merges gives the same.
void add_alike(Nodes& nodes, Nodes&& others);
/// One nest for all. What the nests have in common is said once, and each rank keeps its own order.
Nodes align(std::vector<Nodes> nests);

} // namespace froom::analysis::loops
