#include "support/program.hpp"
#include "support/sample.hpp"

namespace froom::test::joined_world {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// "TIME TYPE PEER COMMUNICATOR<OLD COMMUNICATOR" for each event that has a communicator.
std::vector<std::string> routes(const Sample& sample, std::size_t location) {
    const auto names = sample.names(sample.definitions.comms);
    std::vector<std::string> found;
    for (const Event& event : sample.events.at(location)) {
        if (event.type == EventType::MpiIrecvRequest) {
            continue;
        }
        std::string line = std::to_string(event.time) + " " + std::string(event.spec().name) + " " +
                           std::to_string(event.fields.at(event.spec().rank_slot)) + " " +
                           names.at(event.ref<Comm>().id);
        for (const AttributeValue& old : event.attributes) {
            EXPECT_EQ(sample.names(sample.definitions.attributes).at(old.attribute.id), "FROOM::COMMUNICATOR");
            line += "<" + names.at(old.value.bits);
        }
        found.push_back(line);
    }
    return found;
}

struct JoinWorlds : testing::Test {
    JoinWorlds() {
        first.add_ranks(2);
        first.on(0).send(10, 1);
        first.on(1).receive(20, 0);
        second.add_ranks(3);
    }

    Ref<Group> add_group(std::vector<std::uint64_t> members, OTF2_GroupType type = OTF2_GROUP_TYPE_COMM_GROUP) {
        return second.definitions.groups.add({second.text(""), type, OTF2_PARADIGM_MPI, 0, std::move(members)});
    }
    std::uint64_t add_comm(std::string_view name, Ref<Group> group, Ref<Group> other = {}) {
        return second.definitions.comms.add({second.text(name), group, {}, 0, other.defined(), other}).id;
    }

    Outcome merge(const std::string& output, int ranks = 0) {
        if (!std::exchange(written, true)) {
            first.write(scratch / "a");
            second.write(scratch / "b");
        }
        return succeed({"merge", scratch / "a", scratch / "b", "-o", scratch / output, "--align", "raw", "--world",
                        "joined", "--no-sync"},
                       ranks);
    }

    Scratch scratch;
    Sample first;
    Sample second;
    bool written = false;
};

TEST_F(JoinWorlds, NamesPeersByTheirMergedRankAndLeavesCollectives) {
    const std::uint64_t reversed = add_comm("reversed", add_group({2, 1, 0}));
    second.on(0).send(10, 1).add({EventType::MpiIsend, 11, {0, reversed, 0, 8, 1}});
    second.on(1).receive(20, 0).add({EventType::MpiCollectiveEnd, 30, {0, 0, 1, 0, 0}});
    second.on(2).add({EventType::MpiIrecvRequest, 5, {1}}).add({EventType::MpiIrecv, 21, {2, reversed, 0, 8, 1}});
    merge("out");

    const Sample result = Sample::read(scratch / "out");
    EXPECT_THAT(routes(result, 0), ElementsAre("10 MpiSend 1 All ranks<a: MPI_COMM_WORLD"));
    EXPECT_THAT(routes(result, 2),
                ElementsAre("10 MpiSend 3 All ranks<b: MPI_COMM_WORLD", "11 MpiIsend 4 All ranks<b: reversed"));
    EXPECT_THAT(routes(result, 3),
                ElementsAre("20 MpiRecv 2 All ranks<b: MPI_COMM_WORLD", "30 MpiCollectiveEnd 1 b: MPI_COMM_WORLD"));
    EXPECT_THAT(routes(result, 4), ElementsAre("21 MpiIrecv 2 All ranks<b: reversed"));
    EXPECT_THAT(succeed({"verify", scratch / "out", "--strict"}).out, HasSubstr("3 messages"));

    merge("parallel", 3);
    EXPECT_EQ(files_of(scratch / "parallel"), files_of(scratch / "out"));
}

TEST_F(JoinWorlds, ResolvesThreadsSelfAndIntercommunicators) {
    const std::uint64_t self = add_comm("self", add_group({}, OTF2_GROUP_TYPE_COMM_SELF));
    const Ref<Group> left = add_group({0});
    const std::uint64_t bridge = add_comm("bridge", left, add_group({2}));
    second.on(second.add_thread(1)).add({EventType::MpiSend, 10, {0, self, 0, 8}});
    second.on(0).add({EventType::MpiSend, 10, {0, bridge, 0, 8}});
    second.on(2).add({EventType::MpiRecv, 20, {0, bridge, 0, 8}});
    merge("out");

    const Sample result = Sample::read(scratch / "out");
    EXPECT_THAT(routes(result, 5), ElementsAre("10 MpiSend 3 All ranks<b: self"));
    EXPECT_THAT(routes(result, 2), ElementsAre("10 MpiSend 4 All ranks<b: bridge"));
    EXPECT_THAT(routes(result, 4), ElementsAre("20 MpiRecv 2 All ranks<b: bridge"));
}

TEST_F(JoinWorlds, CountsAnEventWhosePeerIsNobody) {
    second.on(0).send(10, 9);
    EXPECT_THAT(merge("out").err, HasSubstr("since one end is no MPI rank: 1 in b"));
    EXPECT_THAT(routes(Sample::read(scratch / "out"), 2), ElementsAre("10 MpiSend 9 b: MPI_COMM_WORLD"));
}

TEST_F(JoinWorlds, KeepsTheProgramsCommunicatorWhenJoinedTwice) {
    second.on(0).send(10, 1);
    merge("once");
    succeed({"merge", scratch / "a", scratch / "once", "-o", scratch / "twice", "--align", "raw", "--world", "joined"});
    EXPECT_THAT(routes(Sample::read(scratch / "twice"), 4),
                ElementsAre("10 MpiSend 5 All ranks<once: b: MPI_COMM_WORLD"));
}

TEST_F(JoinWorlds, AddsNothingToATraceWithoutMpi) {
    second.definitions.comms.rows.clear();
    second.definitions.groups.rows.clear();
    second.on(0).call(1, 2, "main");
    second.write(scratch / "b");
    EXPECT_THAT(succeed({"merge", scratch / "b", "-o", scratch / "out", "--world", "joined"}).err,
                HasSubstr("no MPI ranks"));
    EXPECT_EQ(Sample::read(scratch / "out").definitions.comms.size(), 0U);
}

} // namespace
} // namespace froom::test::joined_world
