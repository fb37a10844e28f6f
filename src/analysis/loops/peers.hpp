#pragma once

// Says the peers of all ranks at once.

#include "analysis/loops/grid.hpp"

#include <limits>

namespace froom::analysis::loops {

enum class Naming : std::uint8_t {
    rank,
    direction,
    /// From the caller, going round after the highest rank.
    offset,
};

/// What a rank does with a call whose direction leaves the grid.
enum class Edge : std::uint8_t { never, leaves_out_call, leaves_out_peer };

/// A Target with its peers in some naming.
struct NamedTarget {
    static constexpr std::int64_t nobody = std::numeric_limits<std::int64_t>::min();
    static constexpr std::int64_t unknown = nobody + 1;

    std::int64_t to = nobody;
    std::int64_t from = nobody;
    std::uint32_t root = Target::nobody;
    std::uint32_t comm = undefined32;
    friend auto operator<=>(const NamedTarget&, const NamedTarget&) = default;
};

/// The ranks that make the same calls at a node.
struct Case {
    std::vector<std::uint32_t> ranks;
    /// As in Use.
    std::uint64_t count = 0;
    std::vector<NamedTarget> targets;
};

struct Peers {
    Naming naming = Naming::rank;
    Edge edge = Edge::never;
    /// By their first ranks. With an edge, there is one, and it may hold ranks that leave out all calls.
    std::vector<Case> cases;
};

class PeerNamer {
public:
    /// `ranks` ascend.
    PeerNamer(const Nodes& nodes, const std::vector<std::uint32_t>& ranks);

    /// The shortest way to say whom the calls of a node address. `present` are the ranks that run the body around it.
    [[nodiscard]] Peers name(const Node& calls, const std::vector<std::uint32_t>& present) const;

    std::optional<Grid> grid;

private:
    [[nodiscard]] std::optional<Peers> in_naming(const Node& calls, Naming naming) const;
    [[nodiscard]] std::optional<Peers> clipped(const Peers& peers, Edge edge,
                                               const std::vector<std::uint32_t>& present) const;
    [[nodiscard]] std::vector<NamedTarget> clip(std::vector<NamedTarget> targets, Edge edge, std::uint32_t rank) const;

    /// One more than the highest rank.
    std::int64_t size_;
};

} // namespace froom::analysis::loops
