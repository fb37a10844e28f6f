#include "sources/metrics/rank_matching.hpp"
#include "support/sample.hpp"

#include <gmock/gmock.h>

namespace froom::test {
namespace {

using sources::metrics::Catalogue;
using Processes = std::vector<std::uint32_t>;

constexpr std::uint32_t no_rank = undefined32;

Span seconds_from(Ticks first, Ticks last) {
    return {first * nanoseconds_per_second, last * nanoseconds_per_second};
}

/// A job step with one task for each host named, numbered from `first_task`.
Catalogue job_step(const std::string& name, const std::vector<std::string>& hosts, Span life = seconds_from(99, 201),
                   std::uint64_t first_task = 0) {
    Catalogue file;
    for (const std::string& host : hosts) {
        file.series.push_back({{host, "task", first_task++, name}, {}, 1, life});
    }
    return file;
}

/// Against a run from 100 s to 200 s, with ranks 0 and 1 on n1 and rank 2 on n2.
Processes processes_of(const std::vector<Catalogue>& files) {
    Sample run;
    run.add_ranks(2, "n1");
    run.add_ranks(1, "n2");
    Processes found;
    for (const auto& file : sources::metrics::match_ranks(run.definitions, {seconds_from(100, 200)}, files)) {
        for (const auto process : file) {
            found.push_back(process.id);
        }
    }
    return found;
}

TEST(RankMatching, TasksAreRanksIfHostsAndTimesAgree) {
    EXPECT_EQ(processes_of({job_step("0", {"n1", "n1", "n2"})}), (Processes{0, 1, 2}));
    EXPECT_EQ(processes_of({job_step("0", {"n2"}, seconds_from(99, 201), 2)}), Processes{2});
}

TEST(RankMatching, OtherHostsCountsOrTimesLeaveTasksOnTheirNodes) {
    EXPECT_THAT(processes_of({job_step("0", {"n1", "n2", "n2"})}), testing::Each(no_rank));
    EXPECT_THAT(processes_of({job_step("0", {"n1"})}), testing::Each(no_rank));
    EXPECT_THAT(processes_of({job_step("0", {"n1", "n1", "n2", "n2"})}), testing::Each(no_rank));
    EXPECT_THAT(processes_of({job_step("0", {"n1", "n1", "n2"}, seconds_from(199, 300))}), testing::Each(no_rank));
}

TEST(RankMatching, OfTwoStepsOnlyASoleFitIsTaken) {
    const Catalogue fitting = job_step("0", {"n1", "n1"});
    EXPECT_EQ(processes_of({fitting, job_step("1", {"n1", "n1"}, seconds_from(201, 300))}),
              (Processes{0, 1, no_rank, no_rank}));
    EXPECT_THAT(processes_of({fitting, job_step("1", {"n1", "n1"})}), testing::Each(no_rank));
}

} // namespace
} // namespace froom::test
