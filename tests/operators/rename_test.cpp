#include "operators/operating.hpp"

namespace froom::test {
namespace {

TEST(Rename, UnifiesRegionsThatBecomeEqual) {
    Sample run = with_ranks(1);
    run.on(0).call(0, 1, "step_1").call(2, 3, "step_22").call(4, 5, "other");
    run.region("never_called");
    const Operated renamed = operate(run, {Rename{"regions", "^(step)_[0-9]+$", "time_\\1"}});
    EXPECT_EQ(renamed.lines(0), (Lines{"0 Enter time_step", "1 Leave time_step", "2 Enter time_step",
                                       "3 Leave time_step", "4 Enter other", "5 Leave other"}));
    EXPECT_EQ(renamed.names(renamed.definitions.regions), (Lines{"time_step", "other", "never_called"}));
    EXPECT_THAT(strings_of(renamed), Not(Contains("step_1")));
}

TEST(Rename, LeavesASharedStringToTheOtherKinds) {
    Sample run = with_ranks(1);
    run.add_thread(0, "n01");
    add_counter(run, "n01", OTF2_METRIC_ASYNCHRONOUS);
    const auto parameter = run.definitions.parameters.add({run.text("where")});
    run.on(0).enter(0, "n01").add({EventType::ParameterString, 1, {parameter.id, run.text("n01").id}});
    const Operated renamed = operate(run, {Rename{"hosts", "n0", "node"}, Rename{"locations", "n01", "thread"},
                                           Rename{"metrics", "1", "2"}, Rename{"processes", " ", "-"}});
    EXPECT_EQ(renamed.names(renamed.definitions.nodes), (Lines{"cluster", "node1"}));
    EXPECT_EQ(renamed.names(renamed.definitions.locations), (Lines{"Master thread", "thread"}));
    EXPECT_EQ(renamed.names(renamed.definitions.metric_members), (Lines{"n02"}));
    EXPECT_EQ(renamed.names(renamed.definitions.location_groups), (Lines{"Rank-0"}));
    EXPECT_EQ(renamed.lines(0), (Lines{"0 Enter n01", "1 ParameterString where n01"}));
}

TEST(Rename, UnifiesHostsThatBecomeEqual) {
    Sample run = with_ranks(1);
    run.add_ranks(1, "n01-ib");
    const Operated renamed = operate(run, {Rename{"hosts", "-ib$", ""}});
    EXPECT_EQ(renamed.names(renamed.definitions.nodes), (Lines{"cluster", "n01"}));
}

TEST(Rename, SeesProcessesWithoutTheirLabels) {
    const Scratch scratch;
    Sample run = with_ranks(1);
    run.on(0).call(0, 1, "operator==");
    run.write(scratch / "a");
    run.write(scratch / "b");
    succeed({"merge", scratch / "a", scratch / "b", "-o", scratch / "out", "--rename", "processes:^Rank=P", "--rename",
             "processes:^b: =", "--rename", R"(regions:\=\==_equal)"});
    const Sample renamed = Sample::read(scratch / "out");
    EXPECT_EQ(renamed.names(renamed.definitions.location_groups), (Lines{"a: P 0", "P 0"}));
    EXPECT_EQ(renamed.names(renamed.definitions.regions), (Lines{"operator_equal"}));
}

TEST(Rename, SaysWhatIsWrongWithARule) {
    const Sample run = with_ranks(1);
    EXPECT_EQ(operate(run, {Rename{"hosts", "x", "y"}}).said, "warning: --rename: 'x' matches no host\n");
    EXPECT_THAT(refusal(run, {Rename{"files", "x", "y"}}), HasSubstr("The kinds are regions"));
    EXPECT_THAT(refusal(run, {Rename{"hosts", "(x", "y"}}), HasSubstr("'(x' is no regular expression"));
    EXPECT_THAT(refusal(run, {Rename{"hosts", "x", "\\1"}}), HasSubstr("cannot replace 'x'"));
}

} // namespace
} // namespace froom::test
