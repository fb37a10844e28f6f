#include "support/every_definition.hpp"
#include "support/merging.hpp"

namespace froom::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Members = std::vector<std::uint64_t>;

class Merge : public Merging {};

Members members_of(const Sample& sample, std::size_t comm) {
    return sample.definitions.groups[sample.definitions.comms.rows.at(comm).group].members;
}

TEST_F(Merge, KeepsTwoWorldsApart) {
    Sample run = simple_run(2);
    run.on(0).send(210, 1);
    run.on(1).receive(220, 0);
    const Sample merged = merge({run, run});
    EXPECT_THAT(merged.names(merged.definitions.comms), ElementsAre("a: MPI_COMM_WORLD", "b: MPI_COMM_WORLD"));
    EXPECT_EQ(merged.definitions.groups.rows[0].members, (Members{0, 1, 2, 3}));
    EXPECT_EQ(members_of(merged, 0), (Members{0, 1}));
    EXPECT_EQ(members_of(merged, 1), (Members{2, 3}));
    EXPECT_THAT(merged.lines(2),
                ElementsAre("100 Enter main", "200 Leave main", "210 MpiSend 1 b: MPI_COMM_WORLD 0 8"));
}

TEST_F(Merge, UnifiesByContentAndKeepsIdentities) {
    const Definitions one = every_definition().definitions;
    const Definitions two = merge({every_definition(), every_definition()}, {"--match", "exact"}).definitions;
    for (const Kind kind :
         {Kind::region, Kind::attribute, Kind::parameter, Kind::metric_member, Kind::source_code_location,
          Kind::interrupt_generator, Kind::callsite, Kind::callpath, Kind::calling_context, Kind::io_file,
          Kind::cart_dimension, Kind::system_tree_node, Kind::io_paradigm, Kind::marker_type}) {
        EXPECT_EQ(two.count(kind), one.count(kind)) << index_of(kind);
    }
    for (const Kind kind :
         {Kind::location, Kind::location_group, Kind::comm, Kind::rma_win, Kind::io_handle, Kind::cart_topology}) {
        EXPECT_EQ(two.count(kind), 2 * one.count(kind)) << index_of(kind);
    }
    EXPECT_EQ(two.metrics.size(), 3U);
    EXPECT_EQ(two.metrics.rows[2].recorder, Ref<Location>(3));
    EXPECT_EQ(two.paradigms.size(), 1U);
    EXPECT_EQ(two.node_properties.size(), 1U);
    EXPECT_EQ(two.metric_recorders.size(), 2U);
    EXPECT_EQ(two.io_file_properties.rows.at(1).value, Value::of(Ref<Location>(3)));
    EXPECT_EQ(two.markers.rows.at(1).scope, 3U);
}

TEST_F(Merge, PutsMastersFirstSoThatRankAndIdsAgree) {
    Sample run;
    run.add_ranks(1);
    run.on(run.add_thread(0)).call(1, 2, "work");
    run.add_ranks(1);
    const Sample merged = merge({run, run});
    EXPECT_THAT(merged.names(merged.definitions.locations),
                ElementsAre("Master thread", "Master thread", "Master thread", "Master thread", "Worker", "Worker"));
    EXPECT_THAT(merged.names(merged.definitions.location_groups),
                ElementsAre("a: Rank 0", "a: Rank 1", "b: Rank 0", "b: Rank 1"));
    EXPECT_EQ(merged.definitions.locations.rows[5].group, Ref<LocationGroup>(2));
    EXPECT_THAT(merged.lines(5), ElementsAre("1 Enter work", "2 Leave work"));
}

TEST_F(Merge, ShiftsGlobalRanksButNotSpecialOnes) {
    Sample run = simple_run(2);
    run.definitions.groups.rows[1].flags = OTF2_GROUP_FLAG_GLOBAL_MEMBERS;
    run.definitions.windows.add({run.text("win"), Ref<Comm>(0), 0});
    run.on(0)
        .send(210, 1)
        .add({EventType::RmaPut, 220, {0, 1, 8, 9}})
        .add({EventType::MpiCollectiveEnd, 230, {1, 0, first_special_rank, 0, 0}});
    const auto lines = merge({run, run, run}, {}, 3).lines(4);
    EXPECT_THAT(std::vector(lines.begin() + 2, lines.end()),
                ElementsAre("210 MpiSend 5 c: MPI_COMM_WORLD 0 8", "220 RmaPut win 5 8 9",
                            "230 MpiCollectiveEnd 1 c: MPI_COMM_WORLD 4294967293 0 0"));
}

TEST_F(Merge, ShiftsOnlyTheSideOfAnInterCommWhosePeersAreGlobal) {
    Sample run = simple_run(2);
    const auto left = run.definitions.groups.add({run.text(""), OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, {0}});
    const auto right = run.definitions.groups.add(
        {run.text(""), OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_GLOBAL_MEMBERS, {1}});
    run.definitions.comms.add({run.text(""), left, {}, 0, true, right});
    run.on(0).add({EventType::MpiSend, 210, {1, 1, 0, 8}});
    run.on(1).add({EventType::MpiRecv, 220, {0, 1, 0, 8}});
    const Sample merged = merge({run, run});
    EXPECT_EQ(merged.events[2].back()[Field::receiver], 3U);
    EXPECT_EQ(merged.events[3].back()[Field::sender], 0U);
}

TEST_F(Merge, GivesACommOnACommLocationsGroupItsOwnMembers) {
    Sample run = simple_run(2);
    run.definitions.comms.rows[0].group = Ref<Group>(0);
    const Sample merged = merge({run, run});
    EXPECT_EQ(merged.definitions.groups[merged.definitions.comms.rows[1].group].type, OTF2_GROUP_TYPE_COMM_GROUP);
    EXPECT_EQ(members_of(merged, 1), (Members{2, 3}));
}

TEST_F(Merge, JoinsTheCommLocationsGroupsOfOneParadigm) {
    Sample run = simple_run(3);
    auto& groups = run.definitions.groups;
    for (const Members& list : {Members{}, Members{0, 1}, Members{2, 1}}) {
        groups.add({run.text(""), OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP, 0, list});
    }
    run.definitions.comms.add({run.text("team"),
                               groups.add({run.text(""), OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP, 0, {0, 1}}),
                               {}});
    const Sample merged = merge({run});
    EXPECT_EQ(merged.definitions.groups.size(), 4U);
    EXPECT_EQ(merged.definitions.groups.rows[2].members, (Members{0, 1, 2}));
    EXPECT_EQ(members_of(merged, 1), (Members{2, 1}));
}

TEST_F(Merge, UnifiesTheSystemTreeUnderOneRoot) {
    Sample elsewhere = simple_run();
    elsewhere.definitions.nodes.rows[0].name = elsewhere.text("other cluster");
    const Sample merged = merge({simple_run(1, "n01"), simple_run(1, "n02"), simple_run(1, "n01"), elsewhere});
    EXPECT_THAT(merged.names(merged.definitions.nodes),
                ElementsAre("all inputs", "cluster", "n01", "n02", "other cluster", "n01"));
    EXPECT_EQ(merged.definitions.nodes.rows[4].parent, Ref<SystemTreeNode>(0));
    EXPECT_EQ(merged.definitions.location_groups.rows[2].node, Ref<SystemTreeNode>(2));
}

TEST_F(Merge, KeepsEqualAttributesAndNodesOfOneInputApart) {
    Sample run = simple_run();
    Event event(EventType::Enter, 300, {0});
    for (const std::uint64_t number : {1U, 2U}) {
        event.attributes.push_back(
            {run.definitions.attributes.add({run.text("n"), run.text(""), OTF2_TYPE_UINT64}), Value::of(number)});
        run.definitions.nodes.add({run.text("core"), run.text("core"), Ref<SystemTreeNode>(1)});
    }
    run.on(0).add(event);
    const Sample merged = merge({run, run});
    EXPECT_EQ(merged.definitions.attributes.size(), 2U);
    EXPECT_EQ(merged.definitions.nodes.size(), 4U);
    EXPECT_EQ(merged.lines(1).back(), "300 Enter main [n=1] [n=2]");
}

TEST_F(Merge, CountsParametersAndPropertiesAsContent) {
    Sample other = every_definition();
    other.definitions.callpath_parameters.rows[0].value = Value::of(std::int64_t{2});
    other.definitions.calling_context_properties.rows.clear();
    const Definitions merged = merge({every_definition(), other, other}).definitions;
    EXPECT_EQ(merged.callpaths.size(), 2U);
    EXPECT_EQ(merged.callpath_parameters.size(), 2U);
    EXPECT_EQ(merged.calling_contexts.size(), 2U);
}

TEST_F(Merge, MapsIoParadigmsByIdentification) {
    Sample first = simple_run();
    first.definitions.io_paradigms.add({first.text("POSIX"), first.text("first name")});
    Sample second = simple_run();
    second.definitions.io_paradigms.add({second.text("ISOC"), second.text("C")});
    second.definitions.io_paradigms.add({second.text("POSIX"), second.text("second name")});
    second.on(0).add({EventType::IoDeleteFile, 300, {1, undefined32}});
    const Sample merged = merge({first, second});
    EXPECT_EQ(merged.definitions.io_paradigms.size(), 2U);
    EXPECT_EQ(merged.lines(1).back(), "300 IoDeleteFile first name UNDEFINED");
}

TEST_F(Merge, CombinesAnchorProperties) {
    Sample first = simple_run();
    first.anchor = {"tool 1",
                    "",
                    "",
                    {{"OTF2::A_COMPLETE", "true"},
                     {"OTF2::B_COMPLETE", "true"},
                     {"OTF2::C_COMPLETE", "true"},
                     {"OTF2::PTHREAD_LOCATION_REUSED", "false"},
                     {"X::KEY", "first"}}};
    Sample second = simple_run();
    second.anchor = {"tool 2",
                     "m",
                     "",
                     {{"OTF2::A_COMPLETE", "true"},
                      {"OTF2::B_COMPLETE", "false"},
                      {"OTF2::PTHREAD_LOCATION_REUSED", "true"},
                      {"X::KEY", "second"},
                      {"X::OWN", "kept"}}};
    const Anchor anchor = merge({first, second}).anchor;
    using Pair = std::pair<std::string, std::string>;
    EXPECT_THAT(anchor.properties,
                ElementsAre(Pair("OTF2::A_COMPLETE", "true"), Pair("OTF2::B_COMPLETE", "false"),
                            Pair("OTF2::C_COMPLETE", "false"), Pair("OTF2::PTHREAD_LOCATION_REUSED", "true"),
                            Pair("X::KEY", "first"), Pair("X::OWN", "kept"), Pair("FROOM::CREATORS", "tool 1; tool 2"),
                            Pair("FROOM::FORMAT_VERSION", "1")));
    EXPECT_EQ(anchor.machine, "m");
}

TEST_F(Merge, TurnsReferencesToNothingIntoUndefinedAndSaysSo) {
    Sample run = simple_run();
    run.definitions.regions.rows[0].description = Ref<String>(999);
    run.on(0).add({EventType::Enter, 300, {77}});
    const Sample merged = merge({run});
    EXPECT_FALSE(merged.definitions.regions.rows[0].description.defined());
    EXPECT_EQ(merged.lines(0).back(), "300 Enter UNDEFINED");
    EXPECT_THAT(outcome.err, HasSubstr("warning: references to nothing, now UNDEFINED: 1 in a"));
    EXPECT_EQ(froom_mpi(command({run}, {"--strict"})).status, 1);
}

TEST_F(Merge, DefinesParentsBeforeTheirChildren) {
    Sample run = simple_run();
    const auto region = run.region("main");
    run.definitions.calling_contexts.add({run.region("child"), {}, Ref<CallingContext>(1)});
    run.definitions.calling_contexts.add({region, {}, {}});
    run.on(0).add({EventType::CallingContextEnter, 300, {0, 1}});
    const Sample merged = merge({run});
    EXPECT_EQ(merged.definitions.calling_contexts.rows.at(1).parent, Ref<CallingContext>(0));
    EXPECT_EQ(merged.lines(0).back(), "300 CallingContextEnter 1 1");
}

TEST_F(Merge, ReplacesTheProvenanceOfAnEarlierMerge) {
    const Sample merged = merge({simple_run(), merge({simple_run(), simple_run()})});
    const Definitions& definitions = merged.definitions;
    auto rows = definitions.location_properties.rows;
    std::erase_if(rows, [&](const auto& row) { return !definitions.strings[row.name].starts_with("FROOM::INPUT_"); });
    ASSERT_EQ(rows.size(), 9U);
    EXPECT_EQ(definitions.strings[rows[6].name], "FROOM::INPUT_INDEX");
    EXPECT_EQ(rows[6].value, Value::of(std::uint64_t{1}));
    EXPECT_EQ(rows[7].value, Value::of(std::uint64_t{1}));
    EXPECT_EQ(definitions.strings[Ref<String>(rows[8].value.bits)], "b");
    EXPECT_EQ(merged.names(definitions.location_groups).back(), "b: b: Rank 0");
}

TEST_F(Merge, WritesTheSameBytesOnAnyRanksAndWithEitherReader) {
    std::vector<Sample> inputs;
    for (std::uint32_t at = 0; at < 5; ++at) {
        Sample& run = inputs.emplace_back(at % 2 == 0 ? every_definition() : simple_run(1, "n01.cluster.org"));
        run.add_region("solve", "/build" + std::to_string(at % 3) + "/solve.c", 10 + at % 3);
        run.on(0).call(300, 400 + at, "solve").call(500, 600, "only in " + std::to_string(at / 2));
    }
    merge(inputs, {"--align", "start"});
    const auto reference = files_of(output);
    EXPECT_TRUE(reference.contains("matches.csv"));
    for (const int ranks : {1, 2, 3, 7, 9}) {
        merge(inputs, {"--align", "start", "--reader", ranks == 2 ? "libotf2" : "own"}, ranks);
        EXPECT_TRUE(files_of(output) == reference) << ranks << " ranks";
    }
}

} // namespace
} // namespace froom::test
