#include "analysis/communicators.hpp"

#include "parallel/threads.hpp"

#include <gmock/gmock.h>

namespace froom::analysis::communicators_test {

constexpr std::uint64_t nobody = undefined64;

/// Processes with the locations 0 to 3, listed in reverse for MPI. Location 4 is a second thread beside 1, and 5 an
/// accelerator of 2's process.
class CommunicatorRanks : public testing::Test {
protected:
    CommunicatorRanks() {
        for (const unsigned process : {0U, 1U, 2U, 3U, 1U, 4U}) {
            definitions.locations.add({.group = Ref<LocationGroup>(process)});
        }
        definitions.location_groups.rows.resize(5);
        definitions.location_groups.rows[4].creator = Ref<LocationGroup>(2);
        group(OTF2_GROUP_TYPE_COMM_LOCATIONS, {});
        everyone = group(OTF2_GROUP_TYPE_COMM_LOCATIONS, {3, 2, 1, 0});
    }

    Ref<Group> group(OTF2_GroupType type, std::vector<std::uint64_t> members, OTF2_GroupFlag flags = 0) {
        return definitions.groups.add({{}, type, OTF2_PARADIGM_MPI, flags, std::move(members)});
    }
    Ref<Group> ranks(std::vector<std::uint64_t> members, OTF2_GroupFlag flags = 0) {
        return group(OTF2_GROUP_TYPE_COMM_GROUP, std::move(members), flags);
    }
    Ref<Comm> comm(Ref<Group> own, Ref<Group> other = {}) {
        return definitions.comms.add({.group = own, .is_inter = other.defined(), .other_group = other});
    }

    [[nodiscard]] Communicators communicators() const { return Communicators(definitions); }
    [[nodiscard]] std::uint64_t peer(Ref<Comm> on, std::uint64_t self, std::uint64_t rank) const {
        return communicators().peer(on, Ref<Location>(self), rank).id;
    }
    [[nodiscard]] std::uint64_t member(Ref<Comm> on, std::uint64_t self) const {
        return communicators().member_for(on, Ref<Location>(self)).id;
    }

    Definitions definitions;
    Ref<Group> everyone;
};

TEST_F(CommunicatorRanks, CountWithinTheGroup) {
    const auto pair = comm(ranks({2, 0, 17}));
    EXPECT_EQ(peer(pair, 3, 0), 1);
    EXPECT_EQ(peer(pair, 1, 1), 3);
    EXPECT_EQ(peer(pair, 1, 2), nobody);
    EXPECT_EQ(peer(pair, 1, first_special_rank), nobody);
    EXPECT_EQ(peer({}, 1, 0), nobody);
    EXPECT_EQ(peer(comm({}), 1, 0), nobody);
}

TEST_F(CommunicatorRanks, CountAmongAllLocationsIfTheGroupSaysSo) {
    const auto global = comm(ranks({2, 3}, OTF2_GROUP_FLAG_GLOBAL_MEMBERS));
    EXPECT_EQ(peer(global, 1, 3), 0);
    EXPECT_EQ(member(global, 3), nobody);
    EXPECT_EQ(peer(comm(everyone), 1, 0), 3);
}

TEST_F(CommunicatorRanks, LetThreadsAndAcceleratorsActForTheirProcess) {
    const auto world = comm(ranks({0, 1, 2, 3}));
    EXPECT_EQ(member(world, 0), 0);
    EXPECT_EQ(member(world, 4), 1);
    EXPECT_EQ(member(world, 5), 2);
    const auto self = comm(group(OTF2_GROUP_TYPE_COMM_SELF, {}));
    EXPECT_EQ(peer(self, 2, 0), 2);
    EXPECT_EQ(peer(self, 4, 0), 1);
    EXPECT_EQ(peer(self, 2, 1), nobody);
}

TEST_F(CommunicatorRanks, MeanTheOtherSideOfAnInterComm) {
    const auto inter = comm(ranks({0, 1}), ranks({2}));
    EXPECT_EQ(peer(inter, 2, 0), 1);
    EXPECT_EQ(peer(inter, 1, 0), 3);
    EXPECT_EQ(peer(inter, 4, 1), 2);
    EXPECT_EQ(peer(inter, 0, 0), nobody);
    EXPECT_EQ(member(inter, 4), 1);
}

TEST_F(CommunicatorRanks, AreFoundThroughAWindow) {
    comm(everyone);
    const auto second = comm(everyone);
    definitions.windows.add({.comm = second});
    EXPECT_EQ(communicators().comm_of({EventType::RmaPut, 0, {0, 0, 8, 1}}), second);
    EXPECT_EQ(communicators().comm_of({EventType::MpiSend, 0, {0, 1, 0, 8}}), second);
    EXPECT_FALSE(communicators().comm_of({EventType::Enter, 0, {1}}).defined());
}

TEST_F(CommunicatorRanks, StoreAGroupOnceHoweverManyNameIt) {
    const auto large = ranks(std::vector<std::uint64_t>(1000));
    for (int count = 0; count < 1000; ++count) {
        comm(large);
    }
    parallel::run_on_threads(2, [&](parallel::World& world) {
        Communicators::share(world, {.definitions = world.is_root() ? definitions : Definitions()});
        EXPECT_THAT(world.bytes_exchanged(), testing::AllOf(testing::Gt(8'000U), testing::Lt(50'000U)));
    });
}

} // namespace froom::analysis::communicators_test
