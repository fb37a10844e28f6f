#pragma once

#include "analysis/loops/model.hpp"
#include "analysis/topology/topology.hpp"

#include <map>
#include <optional>
#include <string>

namespace froom::analysis::loops {

/// The lattice on which a model's ranks exchange most of their messages.
class Grid {
public:
    using Side = topology::Side;
    /// A step along each side, packed into one number.
    using Direction = std::int64_t;

    /// It need not hold the links to a master, or those across the edges and corners of a stencil.
    static std::optional<Grid> find(const Nodes& nodes, const std::vector<std::uint32_t>& ranks);

    [[nodiscard]] bool has(std::uint32_t rank) const { return points_.contains(rank); }
    [[nodiscard]] std::vector<std::uint32_t> coordinates(std::uint32_t rank) const;
    /// The shorter way round.
    [[nodiscard]] Direction direction(std::uint32_t from, std::uint32_t to) const;
    [[nodiscard]] std::vector<std::int64_t> steps(Direction direction) const;
    /// Whether there is a rank that way.
    [[nodiscard]] bool reaches(std::uint32_t from, Direction direction) const;

    /// "x", "y", "z", "w", "d5" and so on.
    static std::string axis_name(std::size_t side);
    /// "4 x 4 x 4 torus"
    [[nodiscard]] std::string name() const;

    std::vector<Side> sides;
    /// At each point, with the first side running fastest.
    std::vector<std::uint32_t> ranks;

private:
    void index_points();
    void join_sides(const Nodes& nodes);
    void join(std::size_t first, std::size_t second);

    std::map<std::uint32_t, std::uint32_t> points_;
};

} // namespace froom::analysis::loops
