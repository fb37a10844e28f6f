#include "model/patterns.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace froom {
namespace {

std::string unmatched_of(const Globs& globs) {
    Findings findings;
    globs.warn_of_unmatched(findings, "rules", "region");
    return findings.topics().empty() ? "" : findings.topics().begin()->first.text;
}

TEST(Globs, AgreeWithTryingEveryPatternInTurn) {
    const std::vector<std::string> of_texts{"a", "b", "::", "solver_", "[", "]", "*", "\\", "\xC3\xA4"};
    std::vector<std::string> of_patterns{"*", "*", "?", "[ab]", "[!a]", "[]a]", "[[:alpha:]]", "\\*", "\\["};
    of_patterns.insert(of_patterns.end(), of_texts.begin(), of_texts.end());
    std::size_t matches = 0;
    for (unsigned seed = 0; seed < 30; ++seed) {
        std::mt19937 random(seed);
        const auto draw = [&](const std::vector<std::string>& parts) {
            std::string text;
            for (auto count = 2 + random() % 4; count > 0; --count) {
                text += parts[random() % parts.size()];
            }
            return text;
        };
        std::vector<std::string> patterns(2 + std::size_t{seed} * 3);
        std::generate(patterns.begin(), patterns.end(), [&] { return draw(of_patterns); });
        Globs globs(patterns);
        for (int round = 0; round < 200; ++round) {
            const std::string text = draw(of_texts);
            std::optional<std::size_t> expected;
            for (std::size_t at = 0; at < patterns.size(); ++at) {
                expected =
                    patterns[at] == text || ::fnmatch(patterns[at].c_str(), text.c_str(), 0) == 0 ? at : expected;
            }
            ASSERT_EQ(globs.last_match(text), expected) << "seed " << seed << ": " << text;
            matches += expected ? 1U : 0U;
        }
    }
    EXPECT_GT(matches, 1000U);
}

TEST(Globs, FindTheLastOfManyRulesWithOneStem) {
    constexpr std::size_t count = 20'000;
    std::vector<std::string> patterns;
    patterns.reserve(count);
    for (std::size_t rule = 0; rule < count; ++rule) {
        patterns.push_back(fmt::format("*ocean::step_{}(*", rule));
    }
    Globs globs(patterns);
    for (std::size_t rule = 1; rule < count; ++rule) {
        ASSERT_EQ(globs.last_match(fmt::format("void ocean::step_{}(int)", rule)), rule);
    }
    EXPECT_EQ(unmatched_of(globs), "rules: '*ocean::step_0(*' matches no region");
}

TEST(Globs, CountAPatternAsMatchedThoughALaterOneDecides) {
    Globs globs({"a*", "*b", "a*", "c*"});
    EXPECT_EQ(globs.last_match("ab"), 2U);
    EXPECT_EQ(unmatched_of(globs), "rules: 'c*' matches no region");
}

} // namespace
} // namespace froom
