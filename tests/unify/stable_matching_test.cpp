#include "unify/stable_matching.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <optional>
#include <random>
#include <set>

namespace froom::unify {
namespace {

using Partners = std::vector<std::size_t>;

std::vector<std::string> components_from_the_end(std::string_view path) {
    std::vector<std::string> parts(path.empty() ? 0 : 1);
    std::for_each(path.rbegin(), path.rend(),
                  [&](char c) { c == '/' ? void(parts.emplace_back()) : parts.back().push_back(c); });
    return parts;
}

/// A random problem, with the preferences spelled out as the manual has them.
struct Problem {
    std::vector<Traits> proposers;
    std::vector<Traits> others;
    std::set<std::pair<std::size_t, std::size_t>> forbidden;

    Problem(std::mt19937& random, std::size_t most) {
        constexpr std::array canonicals{"f", "_Z1f"};
        constexpr std::array signatures{"", "", "", "f(int)", "f(long)"};
        constexpr std::array files{"", "a.c", "x/a.c", "/x/a.c", "/p/x/a.c", "/q/x/a.c", "/q/y/a.c", "b.c", "x/b.c"};
        for (auto* side : {&proposers, &others}) {
            for (std::size_t count = random() % (most + 1); count != 0; --count) {
                side->push_back({canonicals.at(random() % 2), signatures.at(random() % 5), files.at(random() % 9),
                                 static_cast<std::uint32_t>(random() % 8)});
            }
        }
        for (std::size_t count = random() % (most * most / 3); count != 0; --count) {
            forbidden.emplace(random() % most, random() % most);
        }
    }

    /// Smaller is better; nothing for a pair that may not be.
    [[nodiscard]] std::optional<std::array<long, 3>> score(std::size_t p, std::size_t o) const {
        const Traits& a = proposers[p];
        const Traits& b = others[o];
        const auto x = components_from_the_end(a.file);
        const auto y = components_from_the_end(b.file);
        const long common = std::mismatch(x.begin(), x.end(), y.begin(), y.end()).first - x.begin();
        if (forbidden.contains({p, o}) || (common == 0 && !x.empty() && !y.empty()) ||
            (a.signature != b.signature && !a.signature.empty() && !b.signature.empty())) {
            return std::nullopt;
        }
        return {{a.canonical == b.canonical ? 0 : 1, -common, std::abs(long{a.line} - long{b.line})}};
    }

    [[nodiscard]] bool has_blocking_pair(const Partners& partners) const {
        for (std::size_t p = 0; p < proposers.size(); ++p) {
            for (std::size_t o = 0; o < others.size(); ++o) {
                const auto holder =
                    static_cast<std::size_t>(std::find(partners.begin(), partners.end(), o) - partners.begin());
                const auto own = score(p, o);
                if (own &&
                    (partners[p] == unmatched || std::pair(own, o) < std::pair(score(p, partners[p]), partners[p])) &&
                    (holder == partners.size() || std::pair(own, p) < std::pair(score(holder, o), holder))) {
                    return true;
                }
            }
        }
        return false;
    }

    /// Tries every matching that begins with `partners`.
    void find_all_stable(Partners partners, std::vector<Partners>& found) const {
        if (partners.size() == proposers.size()) {
            if (!has_blocking_pair(partners)) {
                found.push_back(partners);
            }
            return;
        }
        partners.push_back(unmatched);
        find_all_stable(partners, found);
        for (std::size_t o = 0; o < others.size(); ++o) {
            if (score(partners.size() - 1, o) && std::count(partners.begin(), partners.end() - 1, o) == 0) {
                partners.back() = o;
                find_all_stable(partners, found);
            }
        }
    }

    [[nodiscard]] Partners solve() const {
        return match_stably(proposers, others, [&](std::size_t p, std::size_t o) {
            return !forbidden.contains({p, o});
        });
    }
};

TEST(StableMatching, IsOneToOneAndHasNoBlockingPair) {
    std::mt19937 random(4);
    for (int round = 0; round < 100; ++round) {
        const Problem problem(random, 25);
        const Partners partners = problem.solve();
        for (std::size_t p = 0; p < partners.size(); ++p) {
            if (partners[p] != unmatched) {
                ASSERT_TRUE(problem.score(p, partners[p]));
                ASSERT_EQ(std::count(partners.begin(), partners.end(), partners[p]), 1);
            }
        }
        ASSERT_FALSE(problem.has_blocking_pair(partners)) << "round " << round;
    }
}

TEST(StableMatching, AgreesWithBruteForce) {
    std::mt19937 random(5);
    for (int round = 0; round < 400; ++round) {
        const Problem problem(random, 4);
        std::vector<Partners> stable;
        problem.find_all_stable({}, stable);
        ASSERT_EQ(stable, std::vector<Partners>(1, problem.solve())) << "round " << round;
    }
}

TEST(StableMatching, LooksAtFewPairsAmongThousandsOfCandidates) {
    constexpr std::uint32_t count = 3000;
    // Everyone has the same favourite, which makes the textbook algorithm quadratic.
    for (const std::uint32_t spread : {0U, 1U}) {
        std::vector<Traits> proposers;
        std::vector<Traits> others;
        for (std::uint32_t at = 0; at < count; ++at) {
            proposers.push_back({"<lambda>", "", "/new/a.py", 100'000 + spread * at});
            others.push_back({"<lambda>", "", "/old/a.py", spread * at});
        }
        std::size_t looks = 0;
        const Partners partners =
            match_stably(proposers, others, [&](std::size_t, std::size_t) { return ++looks != 0; });
        EXPECT_EQ(std::count(partners.begin(), partners.end(), unmatched), 0);
        EXPECT_LT(looks, 10 * count);
    }
}

TEST(Representatives, NeverJoinTwoOfOneInput) {
    const Traits old_line{"f", "", "a.c", 1};
    const Traits new_line{"f", "", "a.c", 2};
    EXPECT_EQ(find_representatives({{old_line, {0}}, {new_line, {1}}}), (Partners{0, 0}));
    EXPECT_EQ(find_representatives({{old_line, {0}}, {new_line, {0}}}), (Partners{0, 1}));
    EXPECT_EQ(find_representatives({{old_line, {0, 2}}, {new_line, {1, 2}}}), (Partners{0, 1}));
}

TEST(Representatives, DoNotBridgeTwoFilesThroughOneThatHasNone) {
    EXPECT_EQ(find_representatives({{{"f", "", "", 0}, {0}}, {{"f", "", "a.c", 1}, {1}}, {{"f", "", "b.c", 1}, {2}}}),
              (Partners{0, 0, 2}));
}

} // namespace
} // namespace froom::unify
