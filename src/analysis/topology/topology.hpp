#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace froom::analysis::topology {

/// Two ranks of which one sends to the other.
using Link = std::pair<std::uint32_t, std::uint32_t>;

/// Every name that fits the links exactly, such as "ring" or "4 × 8 torus"; none if they are irregular. Some shapes
/// have several: a 4 × 4 torus is a 4-D hypercube.
///
/// Neither the numbering of the ranks nor the direction of a link matters. Repeated links, links from a rank to
/// itself and ranks without a link are ignored. The time is that of sorting the links.
std::vector<std::string> topology_names(const std::vector<Link>& links);

struct Side {
    std::uint32_t length = 0;
    bool periodic = false;
    friend auto operator<=>(const Side&, const Side&) = default;
};

/// A product of chains and cycles.
struct Lattice {
    /// A cycle of four is two sides of two.
    std::vector<Side> sides;
    /// The rank at each point, with the first side running fastest.
    std::vector<std::uint32_t> ranks;
};

/// The lattice that has exactly these links, under the same rules.
std::optional<Lattice> find_lattice(const std::vector<Link>& links);

} // namespace froom::analysis::topology
