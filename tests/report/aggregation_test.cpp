#include "analysis/phases/aggregation.hpp"
#include "analysis/phases/slicing.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>

namespace froom::analysis::phases {
namespace {

using Model = std::vector<std::vector<double>>;
using Ends = std::vector<std::size_t>;
using testing::AllOf;
using testing::AnyOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;

/// Straight from the definitions, and not yet relative to a single phase.
Quality quality_by_definition(const Model& model, const Ends& ends) {
    Quality quality;
    for (const auto& amounts : model) {
        std::size_t first = 0;
        for (const std::size_t end : ends) {
            const double sum = std::accumulate(&amounts[first], amounts.data() + end, 0.0);
            for (std::size_t slice = first; slice < end; ++slice) {
                if (const double amount = amounts[slice]; amount > 0) {
                    quality.gain -= amount * std::log2(amount / sum);
                    quality.loss += amount * std::log2(amount / (sum / static_cast<double>(end - first)));
                }
            }
            first = end;
        }
    }
    return quality;
}

Quality relative_quality(const Model& model, const Ends& ends) {
    const Quality whole = quality_by_definition(model, {ends.back()});
    const Quality own = quality_by_definition(model, ends);
    return {own.gain / whole.gain, own.loss / whole.loss};
}

std::vector<Quality> every_partition(const Model& model) {
    const std::size_t count = model[0].size();
    std::vector<Quality> qualities;
    for (std::size_t cuts = 0; cuts < std::size_t{1} << (count - 1); ++cuts) {
        Ends ends;
        for (std::size_t end = 1; end <= count; ++end) {
            if (end == count || (cuts >> (end - 1) & 1U) != 0) {
                ends.push_back(end);
            }
        }
        qualities.push_back(relative_quality(model, ends));
    }
    return qualities;
}

double highest_score(const std::vector<Quality>& qualities, double p) {
    double highest = -HUGE_VAL;
    for (const Quality& quality : qualities) {
        highest = std::max(highest, quality.score(p));
    }
    return highest;
}

Model random_model(std::mt19937& random) {
    Model model(2 + random() % 3, std::vector<double>(2 + random() % 8));
    for (auto& amounts : model) {
        for (double& amount : amounts) {
            amount = random() % 4 == 0 ? 0 : static_cast<double>(random() % 1000);
        }
    }
    model[0][0] = 1001;
    model[0][1] = 1;
    return model;
}

/// Computing and MPI, in equal iterations with noise. From `from` to `to`, as parts of the run, all wait in MPI.
Model regular_run(double iterations, double from, double to) {
    constexpr std::size_t slices = 1024;
    constexpr std::size_t steps = 64;
    std::minstd_rand random(7);
    Model model(2, std::vector<double>(slices));
    for (std::size_t step = 0; step < slices * steps; ++step) {
        const double time = static_cast<double>(step) / (slices * steps);
        const bool waits = std::fmod(time * iterations, 1) > 0.8 || random() % 20 == 0 || (time >= from && time < to);
        ++model[waits ? 1 : 0][step / steps];
    }
    return model;
}

Ends suggested(const Model& model) {
    const Aggregation aggregation(model[0].size(), model);
    const auto levels = aggregation.levels(32);
    return levels.at(aggregation.suggest(levels)).ends;
}

/// The borders between the suggested phases, as parts of the run.
std::vector<double> borders(Model model) {
    const std::size_t count = choose_slice_count(model);
    for (auto& amounts : model) {
        amounts = resliced(amounts, count);
    }
    std::vector<double> found;
    for (const std::size_t end : suggested(model)) {
        found.push_back(static_cast<double>(end) / static_cast<double>(count));
    }
    found.pop_back();
    return found;
}

TEST(Aggregation, AgreesWithBruteForce) {
    std::mt19937 random(1);
    for (int round = 0; round < 100; ++round) {
        const Model model = random_model(random);
        const Aggregation aggregation(model[0].size(), model);
        const auto all = every_partition(model);
        const auto levels = aggregation.levels(model[0].size());
        std::vector<Quality> offered;
        offered.reserve(levels.size());
        for (const Partition& level : levels) {
            offered.push_back(relative_quality(model, level.ends));
            EXPECT_NEAR(level.quality.gain, offered.back().gain, 1e-9);
            EXPECT_NEAR(level.quality.loss, offered.back().loss, 1e-9);
            EXPECT_NEAR(offered.back().score(level.p), highest_score(all, level.p), 1e-9);
        }
        for (int percent = 0; percent <= 100; percent += 4) {
            const double p = percent / 100.0;
            ASSERT_NEAR(relative_quality(model, aggregation.best(p).ends).score(p), highest_score(all, p), 1e-9);
            ASSERT_NEAR(highest_score(offered, p), highest_score(all, p), 1e-7) << "no level for p = " << p;
        }
    }
}

TEST(Aggregation, GivesADisturbanceItsOwnPhase) {
    for (const double iterations : {30.0, 59.5, 100.0, 365.0, 2000.0}) {
        const auto near = [&](double time) { return testing::DoubleNear(time, std::max(1 / iterations, 0.01)); };
        // A slice that holds only a part of the disturbance may become a phase of its own.
        EXPECT_THAT(borders(regular_run(iterations, 0.4, 0.45)),
                    AllOf(Contains(near(0.4)), Contains(near(0.45)), Each(AnyOf(near(0.4), near(0.45)))))
            << iterations;
    }
    EXPECT_THAT(borders(regular_run(2000, 200 / 256.0, 202 / 256.0)), ElementsAre(200 / 256.0, 202 / 256.0));
}

TEST(Aggregation, LeavesARegularRunWhole) {
    for (const double iterations : {30.0, 59.5, 100.0, 253.0, 365.0, 2000.0}) {
        EXPECT_THAT(borders(regular_run(iterations, 0, 0)), ElementsAre()) << iterations;
    }
}

TEST(Aggregation, ReslicesInProportion) {
    EXPECT_THAT(resliced({6, 2, 8}, 2), ElementsAre(7, 9));
}

TEST(Aggregation, HasOneLevelIfNothingChanges) {
    for (const Model& model : {Model{{3, 3, 3, 3, 3}, {0.1, 0.1, 0.1, 0.1, 0.1}}, Model{{0, 0, 0, 0, 0}}, Model{}}) {
        const auto levels = Aggregation(5, model).levels(5);
        ASSERT_EQ(levels.size(), 1U);
        EXPECT_THAT(levels[0].ends, ElementsAre(5));
    }
}

TEST(Aggregation, KeepsAGapInOnePiece) {
    EXPECT_THAT(suggested({{5, 5, 5, 0, 0, 0, 0, 5, 5}}), ElementsAre(3, 7, 9));
}

} // namespace
} // namespace froom::analysis::phases
