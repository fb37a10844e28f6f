#include "operators/operating.hpp"

#include <cmath>
#include <random>

namespace froom::test {
namespace repairing {
namespace {

using testing::AllOf;
using Skew = std::function<double(std::size_t rank, double time)>;

/// A random program of messages and collectives, which takes about a second, and its true times.
class Program {
public:
    Program(std::size_t ranks, unsigned seed, bool only_barriers = false)
        : truth(with_ranks(ranks)), random_(seed), now_(ranks, 1'000'000'000) {
        truth.events.resize(ranks);
        for (int step = 0; step < 300; ++step) {
            for (std::size_t rank = 0; rank < ranks; ++rank) {
                const Ticks start = now_[rank];
                truth.on(rank).call(start,
                                    now_[rank] += 2'000'000 + below(only_barriers ? 1000 : 20'000) +
                                                  (only_barriers && rank == 1 ? 2'000'000 : 0),
                                    "work");
            }
            collective(only_barriers ? OTF2_COLLECTIVE_OP_BARRIER : kinds.at(below(kinds.size())));
            for (std::size_t sent = 0; sent < ranks && !only_barriers; ++sent) {
                const std::size_t from = below(ranks);
                message(from, (from + 1 + below(ranks - 1)) % ranks);
            }
        }
    }

    [[nodiscard]] Sample skewed(const Skew& skew) const {
        Sample sample = truth;
        for (std::size_t rank = 0; rank < sample.events.size(); ++rank) {
            Ticks latest = 0;
            for (Event& event : sample.events[rank]) {
                const auto time = static_cast<double>(event.time);
                event.time = latest = std::max(latest, static_cast<Ticks>(time + skew(rank, time)));
            }
        }
        return sample;
    }

    [[nodiscard]] std::size_t violations(const Sample& sample) const {
        const auto time = [&](const Place& place) { return sample.events[place.first][place.second].time; };
        auto count = std::count_if(order_.begin(), order_.end(),
                                   [&](const auto& pair) { return time(pair.second) < time(pair.first); });
        for (const std::vector<Event>& events : sample.events) {
            count += std::is_sorted(events.begin(), events.end(),
                                    [](const Event& a, const Event& b) { return a.time < b.time; })
                         ? 0
                         : 1;
        }
        return static_cast<std::size_t>(count);
    }

    /// The largest error of any event, beyond what all ranks' events of that step have in common.
    [[nodiscard]] double error_of(const Sample& sample) const {
        double worst = 0;
        for (const auto& [cause, waiter] : order_) {
            const auto error = [&](const Place& place) {
                return static_cast<double>(sample.events[place.first][place.second].time) -
                       static_cast<double>(truth.events[place.first][place.second].time);
            };
            worst = std::max(worst, std::abs(error(cause) - error(waiter)));
        }
        return worst;
    }

    Sample truth;

private:
    using Place = std::pair<std::size_t, std::size_t>;
    static constexpr std::array<OTF2_CollectiveOp, 5> kinds{OTF2_COLLECTIVE_OP_BARRIER, OTF2_COLLECTIVE_OP_ALLREDUCE,
                                                            OTF2_COLLECTIVE_OP_BCAST, OTF2_COLLECTIVE_OP_REDUCE,
                                                            OTF2_COLLECTIVE_OP_SCAN};

    std::uint64_t below(std::uint64_t limit) { return random_() % limit; }
    [[nodiscard]] Place last_of(std::size_t rank) const { return {rank, truth.events[rank].size() - 1}; }

    void message(std::size_t from, std::size_t to) {
        truth.on(from).send(now_[from] += below(3), static_cast<std::uint32_t>(to));
        now_[to] = std::max(now_[to], now_[from] + 1000 + below(2000));
        truth.on(to).receive(now_[to], static_cast<std::uint32_t>(from));
        order_.emplace_back(last_of(from), last_of(to));
    }

    void collective(OTF2_CollectiveOp op) {
        const std::vector<Ticks> begun = now_;
        const std::size_t root = below(now_.size());
        std::vector<Place> begins;
        for (std::size_t rank = 0; rank < now_.size(); ++rank) {
            truth.on(rank).add({EventType::MpiCollectiveBegin, now_[rank]});
            begins.push_back(last_of(rank));
        }
        for (std::size_t rank = 0; rank < now_.size(); ++rank) {
            for (std::size_t cause = 0; cause < now_.size(); ++cause) {
                if (op == OTF2_COLLECTIVE_OP_BCAST    ? cause == root
                    : op == OTF2_COLLECTIVE_OP_REDUCE ? rank == root
                                                      : op != OTF2_COLLECTIVE_OP_SCAN || cause <= rank) {
                    now_[rank] = std::max(now_[rank], begun[cause]);
                    order_.emplace_back(begins[cause], Place(rank, begins[rank].second + 1));
                }
            }
            truth.on(rank).add({EventType::MpiCollectiveEnd, now_[rank] += 2000 + below(2000), {op, 0, root, 8, 8}});
        }
    }

    std::mt19937_64 random_;
    std::vector<Ticks> now_;
    std::vector<std::pair<Place, Place>> order_;
};

double offset_and_drift(std::size_t rank, double time) {
    const auto sign = static_cast<double>(rank % 3) - 1;
    return 3e6 * sign * static_cast<double>(rank) + 40e-6 * static_cast<double>(rank) * time;
}

TEST(RepairClocks, LeavesACausalTraceAsItIs) {
    const Program program(4, 1);
    const Operated repaired = operate(program.truth, {RepairClocks{}});
    EXPECT_EQ(repaired.events, program.truth.events);
    EXPECT_THAT(repaired.said, HasSubstr("no clock was moved"));
}

TEST(RepairClocks, MovesOnlyTheClockThatIsOff) {
    const Program program(5, 2);
    const Operated repaired =
        operate(program.skewed([](std::size_t rank, double) { return rank == 0 ? 5e6 : 0; }), {RepairClocks{}});
    EXPECT_THAT(repaired.said, HasSubstr("repairing the clocks moved rank 0 by -5.00 ms\n"));
    EXPECT_EQ(repaired.events[3], program.truth.events[3]);
    EXPECT_LT(program.error_of(repaired), 2000);
}

TEST(RepairClocks, FitsOffsetsAndDriftsWithoutTheLogicalClock) {
    for (const bool only_barriers : {false, true}) {
        for (unsigned seed = 0; seed < 3; ++seed) {
            const Program program(2 + 2 * seed, seed, only_barriers);
            const Operated repaired = operate_on(program.skewed(offset_and_drift).trace(5), {RepairClocks{}});
            EXPECT_EQ(program.violations(repaired), 0) << repaired.said;
            EXPECT_LT(program.error_of(repaired), 5000) << repaired.said;
            EXPECT_THAT(repaired.said, AllOf(HasSubstr("ppm"), Not(HasSubstr("delayed"))));
        }
    }
}

TEST(RepairClocks, DelaysWhatNoLineCanRepair) {
    const Skew wandering = [](std::size_t rank, double time) {
        return 5e4 * std::sin(time / 1e8 + static_cast<double>(rank));
    };
    const Skew stepping = [](std::size_t rank, double time) { return rank == 1 && time > 1.3e9 ? -3e5 : 0; };
    for (const Skew& skew : {wandering, stepping}) {
        for (unsigned seed = 0; seed < 3; ++seed) {
            const Program program(2 + 2 * seed, seed);
            const Sample skewed = program.skewed(skew);
            ASSERT_GT(program.violations(skewed), 0);
            const Operated repaired = operate(skewed, {RepairClocks{}});
            EXPECT_EQ(program.violations(repaired), 0) << repaired.said;
            EXPECT_THAT(repaired.said, AllOf(HasSubstr("delayed"), Not(HasSubstr("warning"))));
        }
    }
}

TEST(RepairClocks, LeadsUpToADelayAndTakesThreadsAndMarkersAlong) {
    Sample run = with_ranks(2);
    const std::size_t worker = run.add_thread(1);
    run.on(0).send(0, 1).receive(0, 1).send(10'009, 1);
    run.on(1).receive(0, 0).send(0, 0).call(8'000, 9'500, "work").receive(10'000, 0).call(10'000, 10'100, "work");
    run.on(worker).call(9'500, 10'100, "help");
    const auto type = run.definitions.marker_types.add({"user", "phase"});
    run.definitions.markers.add({9'500, 600, type, OTF2_MARKER_SCOPE_LOCATION, worker});
    const Operated repaired = operate(run, {RepairClocks{}});
    EXPECT_EQ(repaired.events[0], run.events[0]);
    EXPECT_EQ(outline(repaired, 1), (Lines{"0 MpiRecv", "0 MpiSend", "8000 Enter", "9505 Leave", "10010 MpiRecv",
                                           "10010 Enter", "10110 Leave"}));
    EXPECT_EQ(outline(repaired, worker), (Lines{"9505 Enter", "10110 Leave"}));
    const Marker& marker = repaired.definitions.markers.rows.at(0);
    EXPECT_EQ(std::pair(marker.time, marker.duration), (std::pair<Ticks, Ticks>(9'505, 605)));
}

TEST(RepairClocks, RaisesAllTimesRatherThanFallBelowZero) {
    Sample run = with_ranks(3);
    for (std::size_t rank = 0; rank < 3; ++rank) {
        const Ticks ahead = rank == 2 ? 1'000'000 : 0;
        run.on(rank).enter(0, "main");
        add_barrier(run.on(rank), 100 + ahead, 110 + ahead);
    }
    const Operated repaired = operate(run, {RepairClocks{}});
    EXPECT_EQ(outline(repaired, 0), (Lines{"1000000 Enter", "1000100 MpiCollectiveBegin", "1000110 MpiCollectiveEnd"}));
    EXPECT_EQ(repaired.events[2], run.events[2]);
    EXPECT_THAT(repaired.said, HasSubstr("all times rose by 1.00 ms"));
}

TEST(RepairClocks, GivesUpTheMostReversedMessageOfACycle) {
    Sample run = with_ranks(2);
    run.on(0).receive(10, 1).send(20, 1);
    run.on(1).receive(25, 0).send(900, 0);
    const Operated repaired = operate(run, {RepairClocks{}});
    EXPECT_EQ(repaired.events, run.events);
    EXPECT_THAT(repaired.said, HasSubstr("depend on each other: 1"));
}

TEST(RepairClocks, EndsOnAnyTangleOfMessagesAndBarriers) {
    for (unsigned seed = 0; seed < 30; ++seed) {
        std::mt19937 random(seed);
        Sample run = with_ranks(4);
        for (std::size_t rank = 0; rank < 4; ++rank) {
            for (Ticks step = 0, time = 0; step < 60; ++step, time += random() % 50) {
                const auto peer = static_cast<std::uint32_t>(random() % 4);
                const auto what = random() % 5;
                if (what == 0) {
                    add_barrier(run.on(rank), time, time);
                } else {
                    what % 2 == 0 ? run.on(rank).send(time, peer) : run.on(rank).receive(time, peer);
                }
            }
        }
        const Operated repaired = operate_on(run.trace(), {RepairClocks{}});
        EXPECT_THAT(repaired.said, HasSubstr("depend on each other"));
        for (const std::vector<Event>& events : repaired.events) {
            EXPECT_TRUE(std::is_sorted(events.begin(), events.end(),
                                       [](const Event& a, const Event& b) { return a.time < b.time; }));
        }
    }
}

} // namespace
} // namespace repairing
} // namespace froom::test
