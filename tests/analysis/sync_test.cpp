#include "analysis/sync/sync.hpp"

#include "support/sample.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace froom::analysis::sync_test {

using enum EventType;
using testing::ElementsAre;

class Pairing : public testing::Test, public SyncListener {
protected:
    Pairing() { run.add_ranks(2); }

    /// Each message as "SENDER>RECEIVER SEND_TIME RECEIVE_TIME", and each instance as the times of its posts.
    std::vector<std::string> paired() {
        parallel::World world;
        const Trace trace = run.trace();
        const Communicators communicators(run.definitions);
        Survey survey(world, trace);
        Sync sync(survey, communicators, *this);
        SyncObserver observer(survey, sync);
        survey.read({&observer});
        sync.finish();
        return lines_;
    }

    test::Sample run;

private:
    void message(const Operation* send, const Operation* receive, const Operation* probe) override {
        const auto time = [](const Operation* end) { return end != nullptr ? std::to_string(end->named().time) : "-"; };
        lines_.push_back(fmt::format("{}>{} {} {}{}", static_cast<int>(send != nullptr ? send->member : receive->peer),
                                     static_cast<int>(send != nullptr ? send->peer : receive->member), time(send),
                                     time(receive), probe != nullptr ? " probed at " + time(probe) : ""));
    }
    void instance(std::span<const Operation> parts) override {
        std::string& line = lines_.emplace_back("instance");
        for (const Operation& part : parts) {
            line += fmt::format(" {}", part.post.time);
        }
    }

    std::vector<std::string> lines_;
};

TEST_F(Pairing, KeepsTheOrderWithinEachTag) {
    run.on(0).send(1, 1, 5).send(2, 1, 6).send(3, 1, 5).send(4, 1, 5);
    run.on(1).receive(10, 0, 6).receive(11, 0, 5).receive(12, 0, 5).receive(13, 0, 7);
    EXPECT_THAT(paired(), ElementsAre("0>1 1 11", "0>1 3 12", "0>1 4 -", "0>1 2 10", "0>1 - 13"));
}

TEST_F(Pairing, TakesReceivesInTheOrderOfTheirPostingWhicheverThreadCompletesThem) {
    const std::size_t worker = run.add_thread(1);
    run.on(0).send(1, 1).send(2, 1).send(3, 1);
    run.on(1).add({MpiIrecvRequest, 5, {8}}).add({MpiIrecvRequest, 5, {9}}).receive(10, 0);
    run.on(1).add({MpiIrecv, 11, {0, 0, 0, 8, 9}});
    run.on(worker).add({MpiIrecv, 12, {0, 0, 0, 8, 8}});
    EXPECT_THAT(paired(), ElementsAre("0>1 1 12", "0>1 2 11", "0>1 3 10"));
}

TEST_F(Pairing, LeavesOutOnlyTheCancelledUseOfARequestId) {
    run.on(0).add({MpiIsend, 1, {1, 0, 0, 8, 7}}).add({MpiIsend, 2, {1, 0, 0, 8, 7}});
    run.on(0).add({MpiRequestCancelled, 3, {7}}).add({MpiIsend, 4, {1, 0, 0, 8, 7}});
    run.on(1).add({MpiRequestCancelled, 9, {7}}).receive(10, 0).receive(11, 0);
    EXPECT_THAT(paired(), ElementsAre("0>1 1 10", "0>1 4 11"));
}

TEST_F(Pairing, KeepsThreadsThatUseOneIdAtOnceApart) {
    const std::size_t worker = run.add_thread(1);
    run.on(0).send(1, 1).send(2, 1);
    run.on(1).add({MpiIrecvRequest, 5, {1}}).add({MpiIrecv, 12, {0, 0, 0, 8, 1}});
    run.on(worker).add({MpiIrecvRequest, 6, {1}}).add({MpiIrecv, 11, {0, 0, 0, 8, 1}});
    EXPECT_THAT(paired(), ElementsAre("0>1 1 12", "0>1 2 11"));
}

TEST_F(Pairing, MergesTheThreadsOfARankByTime) {
    const std::size_t worker = run.add_thread(0);
    run.on(0).send(2, 1);
    run.on(worker).send(1, 1).send(3, 1);
    run.on(1).receive(10, 0).receive(11, 0).receive(12, 0);
    EXPECT_THAT(paired(), ElementsAre("0>1 1 10", "0>1 2 11", "0>1 3 12"));
}

TEST_F(Pairing, GivesAMessageToTheProbeThatTakesIt) {
    run.on(0).send(1, 1).send(2, 1).send(3, 1);
    run.on(1).add({MpiProbe, 5, {0, 0, 0, 1}}).add({MpiProbe, 6, {0, 0, 0, 2}});
    run.on(1).add({MpiProbe, 7, {0, 0, 0, undefined64}}).receive(8, 0).add({MpiImrecvRequest, 9, {1, 2}});
    run.on(1).add({MpiMrecv, 10, {2, 8}}).add({MpiImrecv, 11, {2, 8}});
    EXPECT_THAT(paired(), ElementsAre("0>1 1 11", "0>1 2 10", "0>1 3 8 probed at 7"));
}

TEST_F(Pairing, NeverPairsEndsWhosePeerIsNobody) {
    run.on(0).send(1, first_special_rank).receive(2, first_special_rank);
    EXPECT_THAT(paired(), ElementsAre("0>-1 1 -", "-1>0 - 2"));
}

TEST_F(Pairing, JoinsMoreOpenRequestsThanItsTableHolds) {
    constexpr std::uint64_t count = 5000;
    std::vector<std::string> expected;
    for (std::uint64_t at = 0; at < count; ++at) {
        run.on(0).add({MpiIsend, at, {1, 0, 0, 8, at}});
        run.on(1).add({MpiIrecvRequest, at, {at}});
        expected.push_back(fmt::format("0>1 {} {}", at, 2 * count - at));
    }
    for (std::uint64_t at = count; at-- != 0;) {
        run.on(1).add({MpiIrecv, 2 * count - at, {0, 0, 0, 8, at}});
    }
    EXPECT_EQ(paired(), expected);
}

TEST_F(Pairing, OrdersCollectivesByTheirStartWhetherTheyBlockOrNot) {
    for (const Ticks rank : {0U, 1U}) {
        run.on(rank).add({NonBlockingCollectiveRequest, 1 + rank, {4}}).add({MpiCollectiveBegin, 3 + rank});
        run.on(rank).add({MpiCollectiveEnd, 5, {0, 0}}).add({NonBlockingCollectiveComplete, 6, {0, 0, 0, 0, 0, 4}});
    }
    EXPECT_THAT(paired(), ElementsAre("instance 1 2", "instance 3 4"));
}

} // namespace froom::analysis::sync_test
