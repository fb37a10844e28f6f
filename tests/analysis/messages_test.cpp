#include "analysis/messages.hpp"

#include "support/sample.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace froom::analysis::messages_test {

using enum EventType;
using testing::ElementsAre;

/// Each message as "SENDER>RECEIVER SEND_TIME RECEIVE_TIME".
std::vector<std::string> paired(const test::Sample& run) {
    parallel::World world;
    const Communicators communicators(run.definitions);
    MessagePairing pairing(world, communicators);
    for (std::size_t location = 0; location < run.events.size(); ++location) {
        for (std::size_t position = 0; position < run.events[location].size(); ++position) {
            pairing.add(Ref<Location>(location), position, run.events[location][position]);
        }
    }
    const auto time = [](const std::optional<MessageEnd>& end) { return end ? std::to_string(end->time) : "-"; };
    std::vector<std::string> lines;
    pairing.pair([&](const Message& message) {
        lines.push_back(fmt::format("{}>{} {} {}", static_cast<int>(message.sender.id),
                                    static_cast<int>(message.receiver.id), time(message.send), time(message.receive)));
    });
    return lines;
}

class Pairing : public testing::Test {
protected:
    Pairing() { run.add_ranks(2); }
    test::Sample run;
};

TEST_F(Pairing, KeepsTheOrderWithinEachTag) {
    run.on(0).send(1, 1, 5).send(2, 1, 6).send(3, 1, 5).send(4, 1, 5);
    run.on(1).receive(10, 0, 6).receive(11, 0, 5).receive(12, 0, 5).receive(13, 0, 7);
    EXPECT_THAT(paired(run), ElementsAre("0>1 1 11", "0>1 3 12", "0>1 4 -", "0>1 2 10", "0>1 - 13"));
}

TEST_F(Pairing, TakesReceivesInTheOrderOfTheirPosting) {
    run.on(0).send(1, 1).send(2, 1).send(3, 1);
    run.on(1).add({MpiIrecvRequest, 5, {8}}).add({MpiIrecvRequest, 5, {9}}).receive(10, 0);
    run.on(1).add({MpiIrecv, 11, {0, 0, 0, 8, 9}}).add({MpiIrecv, 12, {0, 0, 0, 8, 8}});
    EXPECT_THAT(paired(run), ElementsAre("0>1 1 12", "0>1 2 11", "0>1 3 10"));
}

TEST_F(Pairing, LeavesOutOnlyTheCancelledUseOfARequestId) {
    run.on(0)
        .add({MpiIsend, 1, {1, 0, 0, 8, 7}})
        .add({MpiIsend, 2, {1, 0, 0, 8, 7}})
        .add({MpiRequestCancelled, 3, {7}});
    run.on(0).add({MpiIsend, 4, {1, 0, 0, 8, 7}});
    run.on(1).add({MpiRequestCancelled, 9, {7}}).receive(10, 0).receive(11, 0);
    EXPECT_THAT(paired(run), ElementsAre("0>1 1 10", "0>1 4 11"));
}

TEST_F(Pairing, MergesTheThreadsOfARankByTime) {
    const std::size_t worker = run.add_thread(0);
    run.on(0).send(2, 1);
    run.on(worker).send(1, 1).send(3, 1);
    run.on(1).receive(10, 0).receive(11, 0).receive(12, 0);
    EXPECT_THAT(paired(run), ElementsAre("0>1 1 10", "0>1 2 11", "0>1 3 12"));
}

TEST_F(Pairing, NeverPairsEndsWhosePeerIsNobody) {
    run.on(0).send(1, first_special_rank).receive(2, first_special_rank);
    EXPECT_THAT(paired(run), ElementsAre("0>-1 1 -", "-1>0 - 2"));
}

TEST_F(Pairing, KeepsSendsThatNeverCompleteHoweverMany) {
    constexpr std::uint64_t count = 140'000;
    parallel::World world;
    const Communicators communicators(run.definitions);
    MessagePairing pairing(world, communicators);
    for (std::uint64_t at = 0; at < count; ++at) {
        pairing.add(Ref<Location>(0), at, {MpiIsend, at, {1, 0, 0, 8, at}});
    }
    std::uint64_t in_order = 0;
    pairing.pair([&](const Message& message) { in_order += message.send->position == in_order ? 1U : 0U; });
    EXPECT_EQ(in_order, count);
}

} // namespace froom::analysis::messages_test
