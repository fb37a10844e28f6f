#pragma once

// Spatiotemporal aggregation as in Ocelotl: a tree of resources times slices of time is cut into rectangles, each a
// subtree and an interval, within which the time is spent alike.

#include <cstddef>
#include <cstdint>
#include <vector>

namespace froom::analysis::phases {

/// The loss of a rectangle is the Kullback-Leibler divergence of its cells from their mean, weighted by their time.
/// What it gains is that its cells become one. The entropy that the temporal aggregation gains would not do: setting
/// one node apart from a thousand would cost more of it than cutting all of them to pieces over their noise.
class SpaceTime {
public:
    struct Area {
        std::uint32_t node = 0;
        std::size_t first = 0;
        std::size_t end = 0;
        friend bool operator==(const Area&, const Area&) = default;
    };
    struct Level {
        std::vector<Area> areas;
        /// As a share of what a single rectangle loses.
        double loss = 0;
    };

    /// Node 0 is the top, and each node comes after its parent. A leaf has `states` amounts for each of `slices`
    /// slices, slice by slice, and any other node has none.
    SpaceTime(std::vector<std::uint32_t> parents, std::size_t slices, std::size_t states,
              const std::vector<std::vector<double>>& amounts);

    /// In bits for each unit of the whole time.
    [[nodiscard]] double loss(const Area& area) const {
        return losses_[area.node][area.first * (slices_ + 1) + area.end];
    }
    /// The time in each state.
    [[nodiscard]] std::vector<double> amounts(const Area& area) const;

    /// Of all partitions that come from cutting time and going down the tree, one with the least sum of its losses and
    /// of `price` for each rectangle.
    [[nodiscard]] std::vector<Area> best(double price) const;
    /// The best partitions for falling prices, from one rectangle up to at most `most`.
    [[nodiscard]] std::vector<Level> levels(std::size_t most) const;
    /// The level to show first: the last whose further rectangles explain more than noise would.
    [[nodiscard]] std::size_t suggest(const std::vector<Level>& levels) const;

private:
    /// A number for each interval, by its first slice and its end.
    using Table = std::vector<double>;

    void find_losses(std::uint32_t node);
    /// Row `first` of the table of the least costs with any cuts in time, given those without.
    void cut_time(const Table& uncut, std::size_t first, double* least) const;
    void trace_back(const std::vector<Table>& uncut, double price, const Area& area, std::vector<Area>& found) const;

    std::vector<std::uint32_t> parents_;
    std::vector<std::vector<std::uint32_t>> children_;
    std::size_t slices_;
    std::size_t states_;
    /// By node, the sums before each slice: of each state, and last of the cells' own terms of the divergence.
    std::vector<std::vector<double>> sums_;
    std::vector<Table> losses_;
    std::size_t cells_ = 0;
};

} // namespace froom::analysis::phases
