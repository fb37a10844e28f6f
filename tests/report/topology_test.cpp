#include "analysis/topology/topology.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

namespace froom::analysis::topology {
namespace {

using Links = std::vector<Link>;
using TopologyNames = std::vector<std::string>;

/// A negative length wraps around.
Links lattice(const std::vector<int>& lengths) {
    const auto count =
        static_cast<std::uint32_t>(std::abs(std::accumulate(lengths.begin(), lengths.end(), 1, std::multiplies())));
    Links links;
    std::uint32_t stride = 1;
    for (const int signed_length : lengths) {
        const auto length = static_cast<std::uint32_t>(std::abs(signed_length));
        for (std::uint32_t rank = 0; rank < count; ++rank) {
            if (rank / stride % length + 1 < length) {
                links.emplace_back(rank, rank + stride);
            } else if (signed_length < -2) {
                links.emplace_back(rank, rank - (length - 1) * stride);
            }
        }
        stride *= length;
    }
    return links;
}

Links all_pairs(std::uint32_t count) {
    Links links;
    for (std::uint32_t a = 0; a < count; ++a) {
        for (std::uint32_t b = 0; b < a; ++b) {
            links.emplace_back(a, b);
        }
    }
    return links;
}

Links tree(std::uint32_t count, std::uint32_t children) {
    Links links;
    for (std::uint32_t rank = 1; rank < count; ++rank) {
        links.emplace_back(rank, (rank - 1) / children);
    }
    return links;
}

/// The names under another numbering, with gaps, in another order and in random directions.
TopologyNames names_when_shuffled(Links links, std::mt19937& random) {
    std::vector<std::uint32_t> numbers(2 * links.size() + 10);
    std::iota(numbers.begin(), numbers.end(), 0);
    std::shuffle(numbers.begin(), numbers.end(), random);
    std::shuffle(links.begin(), links.end(), random);
    for (auto& [from, to] : links) {
        from = numbers.at(from);
        to = numbers.at(to);
        if (random() % 2 == 0) {
            std::swap(from, to);
        }
    }
    return topology_names(links);
}

TEST(Topology, IsNamedHoweverTheRanksAreNumbered) {
    const std::vector<std::pair<Links, TopologyNames>> cases{
        {lattice({-5}), {"ring"}},
        {lattice({-100}), {"ring"}},
        {lattice({2, 3}), {"2-D grid, 3 × 2"}},
        {lattice({3, 3}), {"2-D grid, 3 × 3"}},
        {lattice({4, 4}), {"2-D grid, 4 × 4"}},
        {lattice({5, 12}), {"2-D grid, 12 × 5"}},
        {lattice({3, 4, 5}), {"3-D grid, 5 × 4 × 3"}},
        {lattice({4, 4, 2}), {"3-D grid, 4 × 4 × 2"}},
        {lattice({-3, -3}), {"2-D torus, 3 × 3"}},
        {lattice({-8, -8}), {"2-D torus, 8 × 8"}},
        {lattice({-6, -2}), {"2-D torus, 6 × 2"}},
        {lattice({-3, -3, -3}), {"3-D torus, 3 × 3 × 3"}},
        {lattice({-3, -4, -5}), {"3-D torus, 5 × 4 × 3"}},
        {lattice({-4, -4, -8}), {"3-D torus, 8 × 4 × 4"}},
        {lattice({-6, 5}), {"2-D grid, 6 × 5, periodic along 6"}},
        {lattice({2, 2, 2, 2, 2, 2, 2}), {"7-D hypercube"}},
        {all_pairs(2), {"all-to-all"}},
        {all_pairs(4), {"all-to-all"}},
        {all_pairs(70), {"all-to-all"}},
        {tree(31, 2), {"tree"}},
        {tree(100, 100), {"tree (a star)"}},
        {lattice({9}), {"tree (a chain)"}},
        // Shapes with several names.
        {lattice({-3}), {"ring", "all-to-all"}},
        {lattice({-4}), {"ring", "2-D hypercube", "2-D grid, 2 × 2"}},
        {lattice({2, 2, 2}), {"3-D hypercube", "2-D torus, 4 × 2", "3-D grid, 2 × 2 × 2"}},
        {lattice({-4, -4}), {"4-D hypercube", "2-D torus, 4 × 4", "3-D torus, 4 × 2 × 2"}},
        {lattice({-4, -4, -4}), {"6-D hypercube", "3-D torus, 4 × 4 × 4"}},
        {lattice({-4, -8}), {"2-D torus, 8 × 4", "3-D torus, 8 × 2 × 2"}},
        {lattice({2, 2, 5}), {"3-D grid, 5 × 2 × 2", "2-D grid, 5 × 4, periodic along 4"}},
    };
    std::mt19937 random(2);
    for (const auto& [links, names] : cases) {
        EXPECT_EQ(topology_names(links), names);
        for (int round = 0; round < 4; ++round) {
            EXPECT_EQ(names_when_shuffled(links, random), names);
        }
    }
}

TEST(Topology, IsIrregularWithOneLinkMissingAddedOrCrossed) {
    std::mt19937 random(3);
    for (const Links& whole :
         {lattice({5, 6}), lattice({-5, -6}), lattice({3, 4, 3}), lattice({-3, -4, -5}), lattice({2, 2, 2, 2, 2})}) {
        const auto is_new = [&](std::uint32_t a, std::uint32_t b) {
            return a != b && std::count(whole.begin(), whole.end(), Link(a, b)) == 0 &&
                   std::count(whole.begin(), whole.end(), Link(b, a)) == 0;
        };
        for (std::size_t at = 0; at < whole.size(); at += 3) {
            Links fewer = whole;
            fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(at));
            EXPECT_EQ(names_when_shuffled(fewer, random), TopologyNames());

            const std::size_t other = random() % whole.size();
            if (is_new(whole[at].first, whole[other].second) && is_new(whole[other].first, whole[at].second)) {
                Links more = whole;
                more.emplace_back(whole[at].first, whole[other].second);
                EXPECT_EQ(names_when_shuffled(more, random), TopologyNames());
                // Every rank keeps its number of neighbours.
                Links crossed = whole;
                std::swap(crossed[at].second, crossed[other].second);
                EXPECT_EQ(names_when_shuffled(crossed, random), TopologyNames());
            }
        }
    }
}

TEST(Topology, IsIrregularForLookalikes) {
    const auto with = [](Links links, const Links& more) {
        links.insert(links.end(), more.begin(), more.end());
        return links;
    };
    Links nearly_all = all_pairs(8);
    nearly_all.pop_back();
    Links twisted_torus;
    Links moebius_ladder;
    for (std::uint32_t rank = 0; rank < 36; ++rank) {
        twisted_torus.insert(twisted_torus.end(), {{rank, (rank + 1) % 36}, {rank, (rank + 6) % 36}});
        moebius_ladder.insert(moebius_ladder.end(), {{rank, (rank + 1) % 36}, {rank, (rank + 18) % 36}});
    }
    std::mt19937 random(4);
    for (const Links& links : {
             Links(),
             nearly_all,
             twisted_torus,
             moebius_ladder,
             with(lattice({-5}), {{5, 6}, {6, 7}, {7, 5}}), // two rings
             with(lattice({-5}), {{5, 6}}),                 // as many links as a tree
             with(lattice({-8}), {{0, 3}}),
             with(lattice({-8}), {{0, 8}}),
             with(tree(15, 2), {{7, 14}}),
             lattice({3, 3, 3, 3}),
         }) {
        EXPECT_EQ(names_when_shuffled(links, random), TopologyNames());
    }
}

TEST(Topology, IgnoresRepeatsAndMessagesToOneself) {
    EXPECT_EQ(topology_names({{0, 1}, {1, 0}, {1, 2}, {1, 2}, {2, 2}, {9, 9}}), TopologyNames{"tree (a chain)"});
}

} // namespace
} // namespace froom::analysis::topology
