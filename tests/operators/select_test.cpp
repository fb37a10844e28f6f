#include "operators/operating.hpp"

namespace froom::test {
namespace select_tests {
namespace {

using enum EventType;
using Members = std::vector<std::uint64_t>;

Members members_of(const Sample& sample, std::size_t comm) {
    return sample.definitions.groups[sample.definitions.comms.rows.at(comm).group].members;
}

TEST(Select, ClosesUpRanksAndDropsMessagesWithADroppedPeer) {
    Sample run = with_ranks(3);
    run.anchor.set_property("OTF2::MPI_COMMUNICATION_COMPLETE", "true");
    run.on(0).send(10, 1).send(20, 2);
    run.on(1).enter(5, "only_here").receive(15, 0).send(16, 2).leave(17, "only_here");
    run.on(2).add({MpiIrecvRequest, 5, {4}}).add({MpiRequestTest, 6, {4}}).add({MpiIrecv, 18, {1, 0, 0, 8, 4}});
    run.on(2).receive(25, 0);
    const Operated kept = operate(run, {Select{.keep_ranks = "0, 2"}});
    EXPECT_EQ(kept.lines(0), (Lines{"20 MpiSend 1 MPI_COMM_WORLD 0 8"}));
    EXPECT_EQ(kept.lines(1), (Lines{"25 MpiRecv 0 MPI_COMM_WORLD 0 8"}));
    EXPECT_EQ(kept.names(kept.definitions.location_groups), (Lines{"Rank 0", "Rank 2"}));
    EXPECT_EQ(members_of(kept, 0), (Members{0, 1}));
    EXPECT_THAT(strings_of(kept), Not(Contains("only_here")));
    EXPECT_EQ(*kept.anchor.property("OTF2::MPI_COMMUNICATION_COMPLETE"), "false");
}

TEST(Select, ShiftsRanksInEveryKindOfCommunicator) {
    Sample run = with_ranks(4);
    const std::uint64_t reversed = add_comm(run, "reversed", {3, 2, 1}).id;
    const std::uint64_t global = add_comm(run, "global", {0, 3}, OTF2_GROUP_FLAG_GLOBAL_MEMBERS).id;
    const Ref<Comm> inter = add_comm(run, "inter", {0, 1});
    const Ref<Group> other = run.definitions.comms[add_comm(run, "unused", {2, 3})].group;
    run.definitions.comms[inter].is_inter = true;
    run.definitions.comms[inter].other_group = other;
    run.on(3).add({MpiSend, 1, {2, reversed, 0, 8}}).add({MpiSend, 2, {1, inter.id, 0, 8}});
    run.on(0)
        .add({MpiSend, 3, {3, global, 0, 8}})
        .add({MpiSend, 4, {1, inter.id, 0, 8}})
        .add({MpiSend, 5, {0, inter.id, 0, 8}});
    const Operated kept = operate(run, {Select{.drop_locations = {"*/Rank 2/*"}}});
    EXPECT_EQ(kept.lines(0), (Lines{"3 MpiSend 2 global 0 8", "4 MpiSend 0 inter 0 8"}));
    EXPECT_EQ(kept.lines(2), (Lines{"1 MpiSend 1 reversed 0 8", "2 MpiSend 1 inter 0 8"}));
    EXPECT_EQ(kept.names(kept.definitions.comms), (Lines{"MPI_COMM_WORLD", "reversed", "global", "inter"}));
    EXPECT_EQ(members_of(kept, 1), (Members{2, 1}));
}

TEST(Select, KeepsACollectiveWhoseRootIsDropped) {
    Sample run = with_ranks(3);
    for (const std::uint64_t root : {0U, 2U}) {
        run.on(1)
            .add({MpiCollectiveBegin, root})
            .add({MpiCollectiveEnd, root + 1, {OTF2_COLLECTIVE_OP_BCAST, 0, root}});
    }
    const Operated kept = operate(run, {Select{.keep_ranks = "1-2"}});
    ASSERT_EQ(kept.events[0].size(), 4);
    EXPECT_EQ(kept.events[0][1][Field::root], OTF2_COLLECTIVE_ROOT_NONE);
    EXPECT_EQ(kept.events[0][3][Field::root], 1);
}

TEST(Select, KeepsTopologiesConsistent) {
    Sample run = with_ranks(3);
    Definitions& definitions = run.definitions;
    const auto line =
        definitions.topologies.add({run.text("line"), Ref<Comm>(0), {definitions.dimensions.add({run.text("x"), 3})}});
    for (const std::uint32_t rank : {0U, 1U, 2U}) {
        definitions.coordinates.add({line, rank, {rank}});
    }
    definitions.topologies.add({run.text("gone"), add_comm(run, "alone", {1}), {}});
    const Operated kept = operate(run, {Select{.keep_ranks = "0,2"}});
    EXPECT_EQ(kept.names(kept.definitions.topologies), (Lines{"line"}));
    ASSERT_EQ(kept.definitions.coordinates.size(), 2);
    EXPECT_EQ(kept.definitions.coordinates.rows[1].rank, 1);
    EXPECT_EQ(kept.definitions.coordinates.rows[1].coordinates.at(0), 2);
}

TEST(Select, KeepsARanksThreadsAndDropsAnEmptyHost) {
    Sample run = with_ranks(1);
    run.add_ranks(1, "n02");
    run.add_thread(0, "Worker 0");
    run.add_thread(1, "Worker 1");
    const Operated kept = operate(run, {Select{.keep_ranks = "1"}});
    EXPECT_EQ(kept.names(kept.definitions.locations), (Lines{"Master thread", "Worker 1"}));
    EXPECT_EQ(kept.names(kept.definitions.nodes), (Lines{"cluster", "n02"}));
}

TEST(Select, DropsTheMpiEventsOfAThreadWhoseRankIsGone) {
    Sample run = with_ranks(2);
    const std::size_t worker = run.add_thread(0);
    run.on(worker).enter(1, "work").send(2, 1);
    add_barrier(run.on(worker), 3, 4);
    run.on(worker).leave(5, "work");
    run.on(1).receive(3, 0);
    const Operated kept = operate(run, {Select{.drop_locations = {"sample/Rank 0/Master*"}}});
    EXPECT_THAT(kept.lines(0), IsEmpty());
    EXPECT_EQ(kept.lines(1), (Lines{"1 Enter work", "5 Leave work"}));
}

TEST(Select, WarnsOfPatternsThatMatchNothingAndRefusesToKeepNothing) {
    const Sample run = with_ranks(2);
    const std::string said = operate(run, {Select{{"sample", "other/*"}, {"*/GPU*"}, "0,7"}}).said;
    EXPECT_THAT(said, HasSubstr("warning: --keep-locations: 'other/*' matches no location"));
    EXPECT_THAT(said, HasSubstr("warning: --drop-locations: '*/GPU*' matches no location"));
    EXPECT_THAT(said, HasSubstr("warning: --keep-ranks: '7' matches no rank"));
    EXPECT_THAT(refusal(run, {Select{.drop_locations = {"*"}}}), HasSubstr("such as 'sample/Rank 0/Master thread'"));
    for (const char* ranks : {"1-", "a", "0,,1", "-1", "3-1", "99999999999999999999"}) {
        EXPECT_THROW(operators::check(Select{.keep_ranks = ranks}), UsageError) << ranks;
    }
}

TEST(Select, MatchesAPatternOfManyStarsAtOnce) {
    Sample run = with_ranks(1);
    run.add_thread(0, std::string(200, 'a'));
    std::string pattern;
    for (int star = 0; star < 50; ++star) {
        pattern += "*a";
    }
    EXPECT_THAT(operate(run, {Select{.drop_locations = {pattern + "*b"}}}).said, HasSubstr("matches no location"));
}

TEST(Select, NeverReadsADroppedLocation) {
    const Scratch scratch;
    Sample run = with_ranks(2);
    run.on(0).call(10, 20, "main");
    run.on(1).call(10, 20, "main");
    run.write(scratch / "a");
    run.write(scratch / "b");
    put_file(scratch / "b/traces/1.evt", "not an event file");
    succeed({"merge", scratch / "a", scratch / "b", "-o", scratch / "out", "--align", "raw", "--drop-locations",
             "b/Rank 1"});
    const Sample kept = Sample::read(scratch / "out");
    EXPECT_EQ(kept.names(kept.definitions.location_groups), (Lines{"a: Rank 0", "a: Rank 1", "b: Rank 0"}));
}

TEST(Select, GetsPastADamagedDroppedLocationWhoseTimesAreLookedUp) {
    const Scratch scratch;
    Sample run = with_ranks(3);
    run.on(0).call(20, 40, "main");
    run.on(1).call(10, 50, "main");
    run.on(2).call(30, 40, "main");
    run.write(scratch / "run");
    put_file(scratch / "run/traces/2.evt", "not an event file");
    Lines words{"merge",  scratch / "run", "-o",        scratch / "out",          "--align",      "start",
                "--from", "15ns",          "--summary", scratch / "summary.json", "--keep-ranks", "0,2"};
    EXPECT_THAT(froom_mpi(words).err, HasSubstr("2.evt is corrupt"));
    words.back() = "0";
    succeed(words);
    const Sample kept = Sample::read(scratch / "out");
    EXPECT_EQ(kept.events.at(0).at(1).time - kept.events.at(0).at(0).time, 15); // the cut counts from rank 1's start
}

} // namespace
} // namespace select_tests
} // namespace froom::test
