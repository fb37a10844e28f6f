#pragma once

#include "analysis/overview/frame.hpp"

namespace froom::analysis::overview {

/// A tree over rows or hosts that follows the system tree. A node with one child gives way to it, and the children
/// of a wide node are grouped in ranges, so that none has more than eight.
struct Hierarchy {
    enum class Level : std::uint8_t { all, section, system_node, process, range, leaf };
    struct Step {
        Level level = Level::all;
        /// A section, a system tree node, a location of the process, or a leaf.
        std::uint64_t id = 0;
        friend auto operator<=>(const Step&, const Step&) = default;
    };
    struct Node {
        Step step;
        std::uint32_t parent = undefined32;
        /// Positions in `leaves`.
        std::uint32_t first = 0;
        std::uint32_t end = 0;
        /// For a range, its first and its last member.
        Step from;
        Step to;
    };

    /// Each path goes from the top to a leaf.
    explicit Hierarchy(const std::vector<std::vector<Step>>& paths);
    /// On the root. The leaves are the given rows.
    static Hierarchy of_rows(const Definitions& definitions, const Frame& frame,
                             const std::vector<std::uint32_t>& rows);
    /// On the root. The leaves are positions in `Hosts::nodes`.
    static Hierarchy of_hosts(const Definitions& definitions, const Hosts& hosts);

    /// Each comes before its children.
    std::vector<Node> nodes;
    std::vector<std::uint32_t> leaves;
};

} // namespace froom::analysis::overview
