#include "robustness/damage.hpp"

namespace froom::test::damage {
namespace {

FROOM_WITH_BOTH_READERS(NewerOtf2);

constexpr OTF2_GroupType list_of_processes = 7;

std::vector<std::vector<std::uint64_t>> rank_lists(const Sample& run) {
    std::vector<std::vector<std::uint64_t>> lists;
    for (const Group& group : run.definitions.groups) {
        EXPECT_NE(group.type, list_of_processes);
        if (group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
            lists.push_back(group.members);
        }
    }
    return lists;
}

TEST_P(NewerOtf2, RanksThatAreProcessesMergeWithRanksThatAreThreads) {
    // Rank 0 is process 1, whose master is location 2; rank 1 is process 0; rank 2 has no location.
    Sample run;
    run.add_ranks(1);
    run.add_thread(0);
    run.add_ranks(1);
    const auto bare = run.definitions.location_groups.add(LocationGroup(run.definitions.location_groups.rows[0]));
    for (Group& group : run.definitions.groups) {
        if (group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS) {
            group.type = list_of_processes;
            group.members = {1, 0, bare.id};
        }
    }
    run.on(2).send(20, 1);
    run.on(0).receive(25, 0);
    write(run);
    ping().write(scratch / "older");
    job.inputs.insert(job.inputs.begin(), {.path = scratch / "older"});

    const Sample result = merged();
    EXPECT_THAT(rank_lists(result), ElementsAre(ElementsAre(0, 1, 2, 3, 4)));
    EXPECT_THAT(result.lines(2), ElementsAre(HasSubstr("MpiSend 1")));
    EXPECT_THAT(result.lines(3), ElementsAre(HasSubstr("MpiRecv 0")));
    EXPECT_THAT(verify(Ranks(), scratch / "out/merged", true, true).text, HasSubstr("2 messages"));
    EXPECT_THAT(verify(Ranks(), scratch / "run", true, true).text, HasSubstr("1 message."));
}

TEST_P(NewerOtf2, ADashInAPropertyIsRespelledWithoutAClash) {
    Sample run = ping();
    run.anchor.properties = {{"TOOL::A_B", "1"}, {"TOOL::AXB", "2"}};
    write(run);
    std::string anchor = contents(file("traces.otf2"));
    put_file(file("traces.otf2"), anchor.replace(anchor.find("AXB"), 3, "A-B"));
    job.reader = Reader::own;
    job.outputs.front().path = scratch / "merged";
    froom::run(Ranks(), job);
    EXPECT_THAT(Sample::read(scratch / "merged").anchor.properties,
                testing::IsSupersetOf({std::pair<std::string, std::string>("TOOL::A_B", "1"), {"TOOL::A_B_", "2"}}));
}

TEST_P(NewerOtf2, AnUnknownEnumThatDecidesAReferenceIsRefusedOrDropped) {
    const std::string zero = compressed(0);
    const std::map<std::string, std::string> definitions{
        {"group type 8", record(18, compressed(9) + zero + u8(0) + compressed(1) + zero + u8(8) + u8(0) + zero)},
        {"metric scope 4", record(21, zero + zero + zero + u8(4) + zero)},
        {"value type 26", record(29, zero + zero + zero + u8(26) + zero)}};
    for (const auto& [what, definition] : definitions) {
        write(ping());
        append("traces.def", definition);
        EXPECT_THAT(refusal(), AllOf(HasSubstr(file("traces.def")), HasSubstr(what)));
        EXPECT_EQ(salvaged().lines(0), ping().lines(0));
    }

    write(ping());
    const std::string attributes = record(6, compressed(1) + zero + u8(26) + zero);
    put_file(file("traces/0.evt"), chunk_of(at_time(10) + attributes + u8(12) + zero, 1));
    EXPECT_THAT(refusal(), AllOf(HasSubstr(file("traces/0.evt")), HasSubstr("value type 26")));
    EXPECT_THAT(salvaged().lines(0), ElementsAre("10 Enter main"));
}

TEST_P(NewerOtf2, AnArchiveWithoutAClockHasNanoseconds) {
    Sample run = ping();
    run.definitions.clock.rate = 1000;
    write(run);
    std::string definitions = contents(file("traces.def"));
    ASSERT_EQ(definitions[chunk_header_size], 5);
    definitions.erase(chunk_header_size, 2U + static_cast<std::uint8_t>(definitions[chunk_header_size + 1]));
    put_file(file("traces.def"), definitions);
    append("traces.def", record(10, compressed(run.definitions.strings.size()) + u8(0))); // keeps the anchor's count
    const Sample result = merged();
    EXPECT_EQ(result.definitions.clock.rate, 1'000'000'000);
    EXPECT_EQ(result.lines(0), ping().lines(0));
    EXPECT_THAT(said, HasSubstr("taken for nanoseconds"));
}

TEST_P(NewerOtf2, ScorepsFilterIsKept) {
    write(ping());
    put_file(file("scorep.filter"), "SCOREP_REGION_NAMES_BEGIN");
    merged();
    EXPECT_EQ(contents(scratch / "out/merged/inputs/run/scorep.filter"), "SCOREP_REGION_NAMES_BEGIN");
}

} // namespace
} // namespace froom::test::damage
