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

TEST(Rename, KeepsAnOldNameOnlyWhereAnEventOfAnArchiveUsesIt) {
    for (const bool has_attribute : {false, true}) {
        const Scratch scratch;
        Sample run = with_ranks(1);
        run.on(0).add({EventType::ProgramBegin, 0, {run.text("old_app").id}});
        for (Ticks time = 0; time < 4000; time += 2) {
            run.on(0).call(time, time + 1, "old_a");
        }
        run.on(0).call(4000, 4001, "old_app").call(4002, 4003, "old_b").call(4004, 4005, "other");
        if (has_attribute) {
            const auto note = run.definitions.attributes.add({run.text("note"), {}, OTF2_TYPE_STRING});
            run.events[0].back().attributes.push_back({note, Value::of(run.text("old_b"))});
        }
        run.write(scratch / "in");
        const Outcome outcome = succeed({"merge", scratch / "in", "-o", scratch / "out", "--strict", "--link-events",
                                         "--rename", "regions:^old_.*=new"});
        EXPECT_THAT(outcome.err, Not(HasSubstr("rewritten")));
        const Lines lines = Sample::read(scratch / "out").lines(0);
        EXPECT_EQ(lines.front(), "0 ProgramBegin old_app");
        EXPECT_EQ(lines.at(4004), "4003 Leave new");
        EXPECT_EQ(lines.back(), has_attribute ? "4005 Leave other [note=old_b]" : "4005 Leave other");
        const std::string strings = contents(scratch / "out/traces.def");
        EXPECT_THAT(strings, Not(HasSubstr(std::string("old_a") + '\0')));
        EXPECT_EQ(strings.find("old_b") != std::string::npos, has_attribute);
    }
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
