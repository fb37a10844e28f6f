// How ranks agree on a failure. The ranks are threads here; tests/parallel/threads_test.py adds processes.

#include "model/error.hpp"
#include "parallel/shuffle.hpp"
#include "parallel/stop.hpp"
#include "parallel/threads.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <random>
#include <thread>

namespace froom::parallel {
namespace {

using testing::Each;
using testing::HasSubstr;

/// How `together(work)` ended on each rank. Afterwards the ranks must still be in step.
std::vector<std::string> endings(int ranks, const std::function<void(World&)>& work) {
    std::vector<std::string> all(static_cast<std::size_t>(ranks));
    run_on_threads(ranks, [&](World& world) {
        std::string& own = all[static_cast<std::size_t>(world.rank())];
        try {
            world.together([&] { work(world); });
            own = "returned";
        } catch (const UsageError& error) {
            own = std::string("usage: ") + error.what();
        } catch (const Error& error) {
            own = error.what();
        }
        EXPECT_EQ(world.sum(1), static_cast<std::uint64_t>(ranks));
    });
    return all;
}

[[noreturn]] void work_for_ever(World& world) {
    while (true) {
        world.poll(1);
        std::this_thread::yield();
    }
}

/// One of each collective, with its result checked.
void use_collective(World& world, unsigned which) {
    const int rank = world.rank();
    const int size = world.size();
    const auto add = [](int& into, int next) { into += next; };
    const std::vector<std::function<void()>> collectives{
        [&] { world.barrier(); },
        [&] { EXPECT_EQ(world.broadcast(std::to_string(rank + 7)), "7"); },
        [&] { EXPECT_EQ(world.all_reduce(rank, add), size * (size - 1) / 2); },
        [&] { EXPECT_EQ(std::ssize(world.gather(rank)), rank == 0 ? size : 0); },
        [&] { EXPECT_TRUE(world.any(rank == size - 1)); },
        [&] { world.together([&] { world.poll(1); }); },
        [&] {
            const int before = (rank + size - 1) % size;
            EXPECT_EQ(world.exchange(std::map<int, int>{{(rank + 1) % size, rank}}),
                      (std::map<int, int>{{before, before}}));
        }};
    collectives[which % collectives.size()]();
}

TEST(Agreement, AFailureReachesRanksThatWaitAndRanksThatWork) {
    EXPECT_THAT(endings(4,
                        [](World& world) {
                            if (world.rank() == 2) {
                                fail("disk full");
                            }
                            if (world.rank() == 1) {
                                work_for_ever(world);
                            }
                            world.gather(world.rank());
                        }),
                Each("disk full"));
}

TEST(Agreement, TheLowestRankThatFailedGivesTheTextAndTheKind) {
    const auto work = [](World& world) {
        if (world.rank() == 1) {
            fail<UsageError>("from 1");
        }
        if (world.rank() > 1) {
            fail("from {}", world.rank());
        }
    };
    EXPECT_THAT(endings(4, work), Each("usage: from 1"));
}

TEST(Agreement, AnyExceptionBecomesAnError) {
    const auto throwing = [](auto thrown) {
        return endings(2, [&](World& world) {
            if (world.rank() == 1) {
                std::rethrow_exception(std::make_exception_ptr(thrown));
            }
        });
    };
    EXPECT_THAT(throwing(std::bad_alloc()), Each("rank 1 is out of memory."));
    EXPECT_THAT(throwing(std::out_of_range("too far")), Each("too far"));
    EXPECT_THAT(throwing(42), Each(HasSubstr("unknown type")));
}

TEST(Agreement, NoRankGoesOnBeforeAllHaveUnwound) {
    std::atomic<int> unwound = 0;
    run_on_threads(5, [&](World& world) {
        const auto work = [&] {
            const std::shared_ptr<void> slow(nullptr, [&](void* /*none*/) {
                std::this_thread::sleep_for(std::chrono::milliseconds(world.rank()));
                ++unwound;
            });
            if (world.is_root()) {
                fail("failed");
            }
            world.barrier();
        };
        EXPECT_THROW(world.together(work), Error);
        EXPECT_EQ(unwound, 5);
    });
}

TEST(Agreement, AFailureAtAnyPointOfAnyProgramEndsAllRanksAlike) {
    constexpr unsigned length = 12;
    for (unsigned seed = 0; seed < 60; ++seed) {
        std::mt19937 random(seed);
        std::vector<unsigned> program(length);
        std::generate(program.begin(), program.end(), std::ref(random));
        const auto ranks = 1 + random() % 6;
        const auto culprit = static_cast<int>(random() % ranks);
        const auto point = random() % (length + 2); // before a step, after the last, or never
        const auto work = [&](World& world) {
            for (unsigned step = 0; step <= length; ++step) {
                world.poll(step);
                if (step == point && world.rank() == culprit) {
                    fail("at {}", step);
                }
                if (step < length) {
                    use_collective(world, program[step]);
                }
            }
        };
        EXPECT_THAT(endings(static_cast<int>(ranks), work),
                    Each(point > length ? "returned" : fmt::format("at {}", point)))
            << "seed " << seed;
    }
}

TEST(Agreement, TheCallerOfTheThreadsGetsTheError) {
    const auto work = [](World& world) {
        if (world.rank() == 2) {
            fail<UsageError>("wrong");
        }
    };
    EXPECT_THAT([&] { run_on_threads(3, work); }, testing::ThrowsMessage<UsageError>("wrong"));
}

TEST(Agreement, AStopEndsAllRanksAndOnlyThisJob) {
    const auto work = [](World& world) {
        if (world.rank() == 1) {
            request_stop();
        }
        work_for_ever(world);
    };
    EXPECT_THAT(endings(3, work), Each(HasSubstr("interrupted")));
    EXPECT_THAT(endings(3, [](World& world) { world.poll(); }), Each("returned"));
}

TEST(Agreement, AStopAfterThePointOfNoReturnIsDropped) {
    const auto work = [](World& world) {
        ignore_stop_requests();
        world.barrier();
        request_stop();
        world.poll();
    };
    EXPECT_THAT(endings(3, work), Each("returned"));
    EXPECT_THAT(endings(3, [](World& world) { world.poll(); }), Each("returned"));
}

TEST(Agreement, TheRootHearsTheBytesOfAllRanks) {
    std::uint64_t heard = 0;
    run_on_threads(3, [&](World& world) {
        if (world.is_root()) {
            world.on_progress([&](std::uint64_t bytes) { heard = bytes; });
        }
        world.poll(100);
    });
    EXPECT_EQ(heard, 300U);
}

TEST(Exchange, AnEmptyMessageDiffersFromNone) {
    run_on_threads(3, [](World& world) {
        std::map<int, std::string> outbox;
        if (world.rank() == 2) {
            outbox = {{0, ""}, {2, "own"}};
        }
        const std::vector<std::map<int, std::string>> expected{{{2, ""}}, {}, {{2, "own"}}};
        EXPECT_EQ(world.exchange(outbox), expected[static_cast<std::size_t>(world.rank())]);
    });
}

TEST(Exchange, AShuffleDeliversAllWhetherRanksHaveFewPartnersOrMany) {
    constexpr int ranks = 6;
    constexpr int each = 1000;
    const std::vector<std::function<int(int, int)>> receivers{[](int from, int) { return (from + 1) % ranks; },
                                                              [](int, int) { return 2; },
                                                              [](int, int value) { return value % ranks; }};
    for (const auto& receiver : receivers) {
        run_on_threads(ranks, [&](World& world) {
            Shuffle<int> shuffle(world, 4096);
            std::vector<int> expected;
            for (int value = 0; value < ranks * each; ++value) {
                const int to = receiver(value / each, value);
                if (value / each == world.rank()) {
                    shuffle.add(to, value);
                }
                if (to == world.rank()) {
                    expected.push_back(value);
                }
            }
            shuffle.deliver();
            std::vector<int> got;
            while (const auto value = shuffle.next()) {
                got.push_back(*value);
            }
            EXPECT_EQ(got, expected);
        });
    }
}

} // namespace
} // namespace froom::parallel
