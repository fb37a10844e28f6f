#include "support/program.hpp"
#include "support/sample.hpp"

#include <filesystem>

namespace froom::test::pipeline_run {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct RunCommand : testing::Test {
    RunCommand() {
        Sample sample;
        sample.add_ranks(2);
        sample.on(0).enter(1000, "main").call(1100, 1110, "tiny").call(1200, 1600, "solve").leave(2000, "main");
        sample.on(1).call(1000, 2000, "main");
        sample.write(scratch / "a");
        sample.write(scratch / "b");
    }

    [[nodiscard]] std::string file_with(const std::string& text) const {
        put_file(scratch / "job.toml", text);
        return scratch / "job.toml";
    }

    Scratch scratch;
};

TEST_F(RunCommand, AppliesStepsOfInputsThenCommonOnesThenThoseOfEachOutput) {
    const std::string file = file_with(R"(version = 1
align = "raw"
input = [{path = "a", label = "old", step = [{op = "filter", drop_regions = "tiny"}]},
         {path = "b", label = "new", shift = "1us", step = [{op = "select", keep_ranks = 0}]}]

[[step]]
op = "rename"
kind = "regions"
pattern = "solve|tiny"
replacement = "work"

[[step]]
op = "filter"
drop_regions = "main"

[[output]]
path = "short"
step = {op = "filter", min_duration = "100ns"}

[[output]]
path = "all"

[[output]]
path = "profile.csv"

[[output]]
path = "report.html"
)");
    succeed({"run", file});
    const Sample all = Sample::read(scratch / "all");
    EXPECT_THAT(all.names(all.definitions.location_groups), ElementsAre("old: Rank 0", "old: Rank 1", "new: Rank 0"));
    EXPECT_THAT(all.lines(0), ElementsAre("1200 Enter work", "1600 Leave work"));
    EXPECT_THAT(all.lines(2), ElementsAre("2100 Enter work", "2110 Leave work", "2200 Enter work", "2600 Leave work"));
    EXPECT_THAT(Sample::read(scratch / "short").lines(2), ElementsAre("2200 Enter work", "2600 Leave work"));
    EXPECT_THAT(contents(scratch / "profile.csv"), HasSubstr("work"));
    EXPECT_THAT(contents(scratch / "report.html"), HasSubstr("work"));

    const auto alone = std::pair(files_of(scratch / "all"), files_of(scratch / "short"));
    EXPECT_EQ(froom_mpi({"run", file}).status, 1);
    succeed({"run", file, "--force"}, 3);
    EXPECT_EQ(std::pair(files_of(scratch / "all"), files_of(scratch / "short")), alone);
}

TEST_F(RunCommand, APrintedPipelineGivesTheBytesOfItsFlags) {
    std::vector<std::string> merge{"merge",
                                   "x=" + std::filesystem::relative(scratch / "a").string(),
                                   std::filesystem::relative(scratch / "b"),
                                   "--output=" + scratch / "out",
                                   "--align=start",
                                   "--shift=b=50ns",
                                   "--world=joined",
                                   "--match=exact",
                                   "--to=90%",
                                   "--keep-ranks=0-2",
                                   "--drop-regions=tiny",
                                   R"(--rename=regions:s(\w+)="\1")",
                                   "--print-pipeline"};
    const std::string file = file_with(succeed(merge).out);
    EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
    succeed({"run", file});
    std::filesystem::rename(scratch / "out", scratch / "from-file");
    merge.pop_back();
    succeed(merge);
    EXPECT_EQ(files_of(scratch / "from-file"), files_of(scratch / "out"));
}

TEST_F(RunCommand, WritesNoOutputIfOneFails) {
    const Outcome outcome = froom_mpi({"run", file_with(R"(version = 1
input = "a"
output = ["first", {path = "second", step = {op = "filter", file = "absent"}}])")});
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(scratch / "absent"));
    EXPECT_FALSE(std::filesystem::exists(scratch / "first"));
}

TEST_F(RunCommand, ADryRunWritesNothing) {
    succeed({"run", file_with("version = 1\ninput = ['a', 'b']\noutput = 'out'"), "--dry-run"});
    EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
}

TEST_F(RunCommand, SaysAMistakeOnceOnManyRanks) {
    const Outcome outcome = froom_mpi({"run", file_with("version = 1\ninput = 'a'\nouptut = 'out'")}, 3);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("job.toml:3: 'ouptut' is no key of the file; did you mean 'output'?"));
    EXPECT_EQ(outcome.err.find("ouptut"), outcome.err.rfind("ouptut"));
    EXPECT_EQ(froom_mpi({"run", scratch / "absent.toml"}, 2).status, 1);
}

} // namespace
} // namespace froom::test::pipeline_run
