#include "operators/operating.hpp"

namespace froom::test {
namespace cut_tests {
namespace {

using enum EventType;

/// Every rank is in main from 0 to 100, so the window "30%" to "70%" is the ticks 30 to 70.
Operated cut_middle(Sample run, std::size_t ranks) {
    for (std::size_t rank = 0; rank < ranks; ++rank) {
        const std::vector<Event> inner = std::exchange(run.events[rank], {});
        run.on(rank).enter(0, "main");
        run.events[rank].insert(run.events[rank].end(), inner.begin(), inner.end());
        run.on(rank).leave(100, "main");
    }
    return operate(run, {Cut{"30%", "70%"}});
}

TEST(Cut, EntersAndLeavesOpenRegionsAtTheEdges) {
    Sample run = with_ranks(1);
    run.on(0).enter(1000, "main").call(1010, 1020, "setup").call(1025, 1040, "solve").call(1060, 1090, "write");
    run.on(0).call(1092, 1095, "finish").leave(1100, "main");
    const Operated cut = operate(run, {Cut{"30ns", "70%"}});
    EXPECT_EQ(cut.lines(0), (Lines{"1030 Enter main", "1030 Enter solve", "1040 Leave solve", "1060 Enter write",
                                   "1070 Leave write", "1070 Leave main"}));
    EXPECT_EQ(cut.names(cut.definitions.regions), (Lines{"main", "solve", "write"}));
    EXPECT_THAT(strings_of(cut), Not(Contains("setup")));
}

TEST(Cut, GivesALocationOnlyWhatOverlapsTheWindow) {
    Sample run = with_ranks(3);
    run.on(0).call(0, 100, "main");
    run.on(1).call(0, 20, "main");
    run.on(2).call(80, 90, "main");
    const Operated cut = operate(run, {Cut{"30%", "70%"}});
    EXPECT_EQ(cut.lines(0), (Lines{"30 Enter main", "70 Leave main"}));
    EXPECT_THAT(cut.lines(1), IsEmpty());
    EXPECT_THAT(cut.lines(2), IsEmpty());
}

TEST(Cut, KeepsOnlyMessagesWithBothEndsInside) {
    Sample run = with_ranks(2);
    run.anchor.set_property("OTF2::MPI_COMMUNICATION_COMPLETE", "true");
    run.anchor.set_property("OTF2::THREAD_LOCK_EVENT_COMPLETE", "true");
    run.on(0).send(20, 1, 0, 1).send(35, 1, 0, 2).send(65, 1, 0, 3);
    run.on(1).receive(40, 0, 0, 1).receive(45, 0, 0, 2).receive(75, 0, 0, 3);
    const Operated cut = cut_middle(run, 2);
    EXPECT_EQ(cut.lines(0), (Lines{"30 Enter main", "35 MpiSend 1 MPI_COMM_WORLD 0 2", "70 Leave main"}));
    EXPECT_EQ(cut.lines(1), (Lines{"30 Enter main", "45 MpiRecv 0 MPI_COMM_WORLD 0 2", "70 Leave main"}));
    EXPECT_EQ(*cut.anchor.property("OTF2::MPI_COMMUNICATION_COMPLETE"), "false");
    EXPECT_EQ(*cut.anchor.property("OTF2::THREAD_LOCK_EVENT_COMPLETE"), "true");
    EXPECT_THAT(cut.said, HasSubstr("other half is not, dropped: 2 in sample"));
}

TEST(Cut, PostsAndCompletesTheRequestsOfAKeptMessageAtTheEdges) {
    Sample run = with_ranks(2);
    run.on(0).add({MpiIsend, 40, {1, 0, 0, 8, 7}}).add({MpiIsendComplete, 80, {7}});
    run.on(1).add({MpiIrecvRequest, 10, {9}}).add({MpiIrecv, 50, {0, 0, 0, 8, 9}});
    const Operated cut = cut_middle(run, 2);
    EXPECT_EQ(cut.lines(0),
              (Lines{"30 Enter main", "40 MpiIsend 1 MPI_COMM_WORLD 0 8 7", "70 MpiIsendComplete 7", "70 Leave main"}));
    EXPECT_EQ(cut.lines(1),
              (Lines{"30 Enter main", "30 MpiIrecvRequest 9", "50 MpiIrecv 0 MPI_COMM_WORLD 0 8 9", "70 Leave main"}));
}

TEST(Cut, DropsTheWholeRequestOfADroppedMessage) {
    Sample run = with_ranks(2);
    run.on(0).add({MpiIsend, 20, {1, 0, 0, 8, 7}}).add({MpiRequestTest, 33, {7}}).add({MpiIsendComplete, 35, {7}});
    run.on(0).add({MpiIsend, 60, {1, 0, 0, 8, 7}}).add({MpiIsendComplete, 65, {7}});
    run.on(1).add({MpiIrecvRequest, 31, {9}}).add({MpiRequestTest, 32, {9}}).add({MpiIrecv, 40, {0, 0, 0, 8, 9}});
    run.on(1).add({MpiIrecvRequest, 50, {9}}).add({MpiIrecv, 80, {0, 0, 0, 8, 9}});
    const Operated cut = cut_middle(run, 2);
    EXPECT_EQ(cut.lines(0), (Lines{"30 Enter main", "70 Leave main"}));
    EXPECT_EQ(cut.lines(1), cut.lines(0));
}

TEST(Cut, DropsACollectiveOnAllMembersIfOneReachesOverAnEdge) {
    Sample run = with_ranks(2);
    add_barrier(run.on(0), 25, 36);
    add_barrier(run.on(1), 32, 36);
    add_barrier(run.on(0), 40, 45);
    add_barrier(run.on(1), 42, 46);
    add_barrier(run.on(0), 60, 65);
    add_barrier(run.on(1), 75, 80);
    const Operated cut = cut_middle(run, 2);
    EXPECT_EQ(outline(cut, 0), (Lines{"30 Enter", "40 MpiCollectiveBegin", "45 MpiCollectiveEnd", "70 Leave"}));
    EXPECT_EQ(outline(cut, 1), (Lines{"30 Enter", "42 MpiCollectiveBegin", "46 MpiCollectiveEnd", "70 Leave"}));
}

TEST(Cut, JudgesCollectivesOnCommSelfForEachRankAlone) {
    Sample run = with_ranks(2);
    const auto group = run.definitions.groups.add({run.text(""), OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI});
    const auto self = run.definitions.comms.add({run.text("MPI_COMM_SELF"), group});
    add_barrier(run.on(0), 10, 12, self);
    add_barrier(run.on(1), 40, 42, self);
    EXPECT_EQ(outline(cut_middle(run, 2), 1),
              (Lines{"30 Enter", "40 MpiCollectiveBegin", "42 MpiCollectiveEnd", "70 Leave"}));
}

TEST(Cut, ClipsATeamThatAllMembersHaveInTheWindowAndDropsAnyOther) {
    Sample run = with_ranks(1);
    const std::size_t worker = run.add_thread(0);
    const std::uint64_t team = add_team(run, {0, worker}).id;
    const auto parallel = [&](Ticks fork, Ticks worker_begins, Ticks join) {
        run.on(0).add({ThreadFork, fork, {OTF2_PARADIGM_OPENMP, 2}}).add({ThreadTeamBegin, fork + 1, {team}});
        run.on(0).add({ThreadTeamEnd, join - 1, {team}}).add({ThreadJoin, join, {OTF2_PARADIGM_OPENMP}});
        run.on(worker).add({ThreadTeamBegin, worker_begins, {team}}).add({ThreadTeamEnd, join - 2, {team}});
    };
    parallel(10, 12, 50);
    parallel(60, 75, 90);
    const Operated cut = cut_middle(run, 1);
    EXPECT_EQ(outline(cut, 0), (Lines{"30 Enter", "30 ThreadFork", "30 ThreadTeamBegin", "49 ThreadTeamEnd",
                                      "50 ThreadJoin", "70 Leave"}));
    EXPECT_EQ(outline(cut, worker), (Lines{"30 ThreadTeamBegin", "48 ThreadTeamEnd"}));
}

TEST(Cut, DropsInputAndOutputThatReachesOverAnEdgeButOpensItsFile) {
    Sample run = with_ranks(1);
    const std::uint64_t file = run.definitions.io_handles.add({run.text("data")}).id;
    run.on(0).add({IoCreateHandle, 5, {file}});
    for (const auto& [start, end] : {std::pair<Ticks, Ticks>{20, 35}, {40, 45}, {65, 75}}) {
        run.on(0).add({IoOperationBegin, start, {file, 0, 0, 8, 1}}).add({IoOperationIssued, start + 1, {file, 1}});
        run.on(0).add({IoOperationComplete, end, {file, 8, 1}});
    }
    EXPECT_EQ(outline(cut_middle(run, 1), 0), (Lines{"30 Enter", "30 IoCreateHandle", "40 IoOperationBegin",
                                                     "41 IoOperationIssued", "45 IoOperationComplete", "70 Leave"}));
}

TEST(Cut, DropsAnRmaOperationWithAllItsCompletions) {
    Sample run = with_ranks(2);
    const std::uint64_t win =
        run.definitions.windows.add({run.text("w"), Ref<Comm>(0), OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS}).id;
    run.on(0).add({RmaWinCreate, 5, {win}}).add({RmaPut, 20, {win, 1, 8, 1}});
    run.on(0).add({RmaOpCompleteNonBlocking, 25, {win, 1}}).add({RmaOpCompleteRemote, 35, {win, 1}});
    run.on(0)
        .add({RmaGet, 40, {win, 1, 8, 2}})
        .add({RmaOpCompleteBlocking, 45, {win, 2}})
        .add({RmaWinDestroy, 50, {win}});
    const Operated cut = cut_middle(run, 2);
    EXPECT_EQ(outline(cut, 0), (Lines{"30 Enter", "40 RmaGet", "45 RmaOpCompleteBlocking", "70 Leave"}));
    EXPECT_EQ(cut.definitions.windows.rows.at(0).flags, OTF2_RMA_WIN_FLAG_NONE);
}

TEST(Cut, EntersCallingContextsWithTheRightUnwindDistance) {
    Sample run = with_ranks(1);
    add_context_chain(run, {"main", "solve", "step", "kernel"});
    run.on(0).add({CallingContextSample, 0, {0, 2, undefined32}}).add({CallingContextEnter, 10, {1, 2}});
    run.on(0).add({CallingContextSample, 20, {3, 3, undefined32}}).add({CallingContextSample, 40, {3, 1, undefined32}});
    run.on(0).add({CallingContextSample, 50, {3, 0, undefined32}}).add({CallingContextLeave, 100, {1}});
    EXPECT_EQ(context_lines(operate(run, {Cut{"30%", "70%"}}), 0),
              (Lines{"30 Enter main/solve 3", "40 Sample main/solve/step/kernel 3",
                     "50 Sample main/solve/step/kernel 0", "70 Leave main/solve"}));
}

TEST(Cut, RepeatsStrictlySynchronousMetricsAtTheEdges) {
    Sample run = with_ranks(1);
    const auto cycles = add_counter(run, "cycles", OTF2_METRIC_SYNCHRONOUS_STRICT);
    run.on(0).add(reading(0, cycles, 1)).enter(0, "main").add(reading(50, cycles, 2)).enter(50, "f");
    run.on(0).add(reading(60, cycles, 3)).leave(60, "f").add(reading(100, cycles, 4)).leave(100, "main");
    Sample expected = with_ranks(1);
    expected.definitions = run.definitions;
    expected.on(0).add(reading(30, cycles, 1)).enter(30, "main").add(reading(50, cycles, 2)).enter(50, "f");
    expected.on(0).add(reading(60, cycles, 3)).leave(60, "f").add(reading(70, cycles, 3)).leave(70, "main");
    EXPECT_EQ(operate(run, {Cut{"30%", "70%"}}).events, expected.events);
}

TEST(Cut, GivesTheSameIfItPassesOverChunksOfAFileAsIfItReadsAll) {
    Sample run = with_ranks(2);
    run.on(0).enter(0, "main");
    for (Ticks step = 1; step <= 60'000; ++step) {
        const Ticks time = 10 * step;
        run.on(0).add({EventType::ThreadFork, time, {OTF2_PARADIGM_OPENMP, 2}}).call(time, time + 5, "work");
        run.on(0).add({EventType::ThreadJoin, time + 6, {OTF2_PARADIGM_OPENMP}});
        if (step == 15'000) {
            run.on(0).add({EventType::MpiIrecvRequest, time + 7, {9}});
        } else if (step == 35'000) {
            run.on(0).enter(time + 7, "late");
        } else if (step == 55'000) {
            run.on(1).send(time, 0);
            run.on(0).add({EventType::MpiIrecv, time + 7, {1, 0, 0, 8, 9}});
        }
    }
    run.on(0).leave(700'000, "late").leave(700'000, "main");
    const Scratch scratch;
    run.write(scratch / "run", 1U << 18U);
    for (const std::string reader : {"own", "libotf2"}) { // the second passes nothing over
        succeed({"merge", scratch / "run", "-o", scratch / reader, "--reader", reader, "--from", "549992ns", "--to",
                 "550008ns"});
    }
    const Sample cut = Sample::read(scratch / "own");
    EXPECT_EQ(cut.events, Sample::read(scratch / "libotf2").events);
    EXPECT_THAT(outline(cut, 0), testing::IsSupersetOf({"549992 MpiIrecvRequest", "550007 MpiIrecv"}));
    EXPECT_THAT(cut.lines(0), testing::IsSupersetOf({"549992 Enter main", "549992 Enter late"}));
}

TEST(Cut, ClipsMarkers) {
    Sample run = with_ranks(1);
    const auto type = run.definitions.marker_types.add({"group", "category"});
    for (const Ticks time : {5U, 20U, 60U, 80U}) {
        run.definitions.markers.add({.time = time, .duration = 15, .type = type});
    }
    std::vector<std::pair<Ticks, Ticks>> markers;
    for (const Operated cut = cut_middle(run, 1); const Marker& marker : cut.definitions.markers) {
        markers.emplace_back(marker.time, marker.duration);
    }
    EXPECT_EQ(markers, (decltype(markers){{30, 5}, {60, 10}}));
}

TEST(Cut, RefusesAWindowThatHoldsNothing) {
    Sample run = with_ranks(1);
    run.on(0).call(0, 100, "main");
    EXPECT_THAT(refusal(run, {Cut{"1s", ""}}), HasSubstr("the trace lasts only"));
    EXPECT_THAT(refusal(run, {Cut{"80%", "20%"}}), HasSubstr("ends before it starts"));
    EXPECT_THAT(refusal(run, {Cut{"80%", "20ns"}}), HasSubstr("ends before it starts"));
    EXPECT_THAT(refusal(run, {Cut{"", "120%"}}), HasSubstr("'120%' is no percentage"));
    EXPECT_THAT(refusal(run, {Cut{"-1s", ""}}), HasSubstr("'-1s' is negative"));
}

} // namespace
} // namespace cut_tests
} // namespace froom::test
