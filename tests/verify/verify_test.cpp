#include "support/program.hpp"
#include "support/sample.hpp"

#include <otf2/OTF2_Events.h>

#include <filesystem>

namespace froom::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

struct Verify : testing::Test {
    Verify() { sample.add_ranks(3); }

    /// The warnings without their prefix. They must give status 0, and 1 under --strict.
    std::vector<std::string> oddities() {
        sample.write(archive);
        return oddities_as_written();
    }
    std::vector<std::string> oddities_as_written(int ranks = 0) {
        constexpr std::string_view prefix = "warning: ";
        std::istringstream err(succeed({"verify", archive}, ranks).err);
        std::vector<std::string> found;
        for (std::string line; std::getline(err, line);) {
            if (const auto at = line.find(prefix); at != std::string::npos) {
                found.push_back(line.substr(at + prefix.size()));
            }
        }
        EXPECT_EQ(froom_mpi({"verify", archive, "--strict"}).status, found.empty() ? 0 : 1);
        return found;
    }
    [[nodiscard]] std::string event_file(int location) const {
        return archive + "/traces/" + std::to_string(location) + ".evt";
    }

    Scratch scratch;
    std::string archive = scratch / "run";
    Sample sample;
};

TEST_F(Verify, CountsWhatASoundArchiveHolds) {
    sample.on(0).enter(10, "main").enter(11, "main").send(20, 1).leave(29, "main").leave(30, "main");
    sample.on(1).receive(20, 0);
    EXPECT_THAT(oddities(), ElementsAre());
    EXPECT_EQ(succeed({"verify", archive}).out, archive + " is sound: 3 locations, 6 events, 1 message.\n");
}

TEST_F(Verify, CountsEachMissingEnterOrLeaveOnce) {
    sample.on(0).enter(10, "main").enter(11, "lost").call(12, 13, "fine").leave(14, "main");
    sample.on(1).enter(20, "main").leave(21, "stray").leave(22, "main").enter(23, "open");
    sample.on(2).leave(30, "open");
    EXPECT_THAT(oddities(), ElementsAre("Enters without a Leave: 2, first on location 0 at tick 11",
                                        "Leaves without an Enter: 2, first on location 1 at tick 21"));
}

TEST_F(Verify, FindsACompletionWithoutItsRequestOnAnyThread) {
    const std::size_t worker = sample.add_thread(0);
    sample.on(0).add({EventType::MpiIsend, 1, {1, 0, 0, 8, 7}}).add({EventType::MpiIsendComplete, 5, {8}});
    sample.on(worker).add({EventType::MpiIsendComplete, 4, {7}});
    sample.on(1).add({EventType::MpiIrecv, 6, {0, 0, 0, 8, 7}});
    EXPECT_THAT(oddities(), ElementsAre("completions without their request: 2, first on location 0 at tick 5"));
}

TEST_F(Verify, FindsACollectiveThatIsLeftBeforeThoseItWaitsForEnter) {
    // In a broadcast from rank 0, and then in a barrier, rank 1 is done before rank 2 begins.
    for (const Ticks operation : {Ticks{OTF2_COLLECTIVE_OP_BCAST}, Ticks{OTF2_COLLECTIVE_OP_BARRIER}}) {
        for (const Ticks rank : {0U, 1U, 2U}) {
            const Ticks start = 100 - 100 * operation + 10 * rank;
            sample.on(rank).add({EventType::MpiCollectiveBegin, start});
            sample.on(rank).add({EventType::MpiCollectiveEnd, start + (rank == 1 ? 5 : 30), {operation, 0, 0, 8, 8}});
        }
    }
    EXPECT_THAT(oddities(), ElementsAre("collectives that one rank leaves before another enters them: 1, first on "
                                        "location 1 at tick 115"));
}

TEST_F(Verify, BalancesCallingContextsByTheirRegion) {
    const auto context = [&](std::string_view region, std::uint32_t line) {
        const auto source = sample.definitions.source_locations.add({sample.text("main.c"), line});
        return sample.definitions.calling_contexts.add({sample.region(region), source, {}}).id;
    };
    sample.on(0)
        .add({EventType::CallingContextEnter, 10, {context("main", 1), 1}})
        .add({EventType::CallingContextLeave, 11, {context("main", 9)}})
        .add({EventType::CallingContextEnter, 12, {context("solve", 20), 1}});
    EXPECT_THAT(oddities(), ElementsAre("Enters without a Leave: 1, first on location 0 at tick 12"));
}

TEST_F(Verify, FindsTheSameOddMessagesOnAnyNumberOfRanks) {
    sample.on(0).send(10, 1, 1).send(30, 2).send(40, 7);
    sample.on(1).receive(15, 0, 2);
    sample.on(2).receive(29, 0);
    const std::vector<std::string> expected{
        "events that name a rank which their communicator lacks: 1, first on location 0 at tick 40",
        "messages that arrive before they leave: 1, first on location 2 at tick 29",
        "receives without a send: 1, first on location 1 at tick 15",
        "sends without a receive: 2, first on location 0 at tick 10"};
    EXPECT_EQ(oddities(), expected);
    EXPECT_EQ(oddities_as_written(4), expected);
}

TEST_F(Verify, FindsEventsBeyondTheDeclaredSpan) {
    sample.definitions.clock.offset = 10;
    sample.definitions.clock.length = 10;
    sample.on(0).call(10, 20, "main");
    sample.on(1).call(9, 21, "main");
    EXPECT_THAT(
        oddities(),
        ElementsAre("events outside the time span that the archive declares: 2, first on location 1 at tick 9"));
}

TEST_F(Verify, FindsAFalseCount) {
    sample.on(0).call(10, 20, "main").call(20, 30, "main");
    sample.on(1).call(10, 20, "main");
    sample.write(archive);
    put_file(event_file(1), contents(event_file(0)));
    EXPECT_THAT(oddities_as_written(), ElementsAre("locations that hold another number of events than they declare: "
                                                   "1, first on location 1, which declares 2"));
}

TEST_F(Verify, FindsAReferenceToNothing) {
    sample.on(0).add({EventType::Enter, 10, {99}}).add({EventType::Leave, 20, {99}});
    EXPECT_THAT(oddities(), ElementsAre(AllOf(HasSubstr("references"), HasSubstr(": 2"))));
}

TEST_F(Verify, FindsTimeThatStepsBack) {
    sample.on(0).call('B', 'Z', "main");
    sample.write(archive);
    std::string bytes = contents(event_file(0));
    bytes.at(bytes.find('Z', 18)) = 'A';
    put_file(event_file(0), bytes);
    EXPECT_THAT(oddities_as_written(), ElementsAre(AllOf(HasSubstr("back"), HasSubstr(": 1"))));
}

TEST_F(Verify, NamesTheFirstDamagedFilesAndCountsTheRest) {
    sample.add_ranks(5);
    for (std::size_t location = 0; location < 8; ++location) {
        sample.on(location).call(10, 20, "main");
    }
    sample.write(archive);
    std::filesystem::remove(event_file(1));
    for (int location = 2; location < 8; ++location) {
        std::filesystem::resize_file(event_file(location), 30);
    }
    const Outcome alone = froom_mpi({"verify", archive});
    EXPECT_EQ(alone.status, 1);
    EXPECT_EQ(alone.out, "");
    EXPECT_THAT(alone.err, AllOf(HasSubstr("7 of 8 locations"), Not(HasSubstr("/0.evt")), HasSubstr("/1.evt"),
                                 HasSubstr("/5.evt"), HasSubstr("and 2 more"), HasSubstr("--salvage")));
    const Outcome parallel = froom_mpi({"verify", archive}, 3);
    EXPECT_EQ(parallel.status, 1);
    EXPECT_THAT(parallel.err, HasSubstr(alone.err));
}

TEST_F(Verify, FailsOnDamagedDefinitions) {
    sample.on(0).call(10, 20, "main");
    sample.write(archive);
    std::filesystem::resize_file(archive + "/traces.def", 40);
    const Outcome outcome = froom_mpi({"verify", archive});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("traces.def"));
}

TEST_F(Verify, TakesExactlyOneArchive) {
    EXPECT_EQ(froom_mpi({"verify"}).status, 2);
    EXPECT_EQ(froom_mpi({"verify", "a", "b"}).status, 2);
    EXPECT_EQ(froom_mpi({"verify", scratch / "absent"}).status, 1);
    put_file(scratch / "trace.json", "[]");
    EXPECT_THAT(froom_mpi({"verify", scratch / "trace.json"}).err, HasSubstr("is no OTF2 archive"));
}

} // namespace
} // namespace froom::test
