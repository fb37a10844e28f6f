#include "operators/connect/offsets.hpp"
#include "operators/connect/waiting_sends.hpp"
#include "operators/operating.hpp"

namespace froom::test {
namespace connect_tests {
namespace {

using operators::connecting::solve_offsets;

void keyed_call(Sample& run, std::size_t location, Ticks start, Ticks end, const char* region, Value key) {
    if (run.definitions.attributes.size() == 0) {
        run.definitions.attributes.add({run.text("id"), run.text(""), key.type});
    }
    run.on(location).call(start, end, region);
    run.events[location].back().attributes = {{Ref<Attribute>(0), key}};
}

TEST(Connect, GivesEachReceiveTheNearestSendBeforeIt) {
    Sample run = with_ranks(2);
    run.on(0).call(10, 11, "put").call(20, 21, "put").call(90, 91, "put");
    run.on(1).call(1, 2, "get").call(5, 30, "get").call(35, 40, "get");
    const Operated connected = operate(run, {Connect{"put", "get"}});
    EXPECT_EQ(connected.lines(0),
              (Lines{"10 Enter put", "10 MpiSend 1 put -> get 0 0", "11 Leave put", "20 Enter put",
                     "20 MpiSend 1 put -> get 1 0", "21 Leave put", "90 Enter put", "91 Leave put"}));
    EXPECT_EQ(connected.lines(1),
              (Lines{"1 Enter get", "2 Leave get", "5 Enter get", "30 MpiRecv 0 put -> get 1 0", "30 Leave get",
                     "35 Enter get", "40 MpiRecv 0 put -> get 0 0", "40 Leave get"}));
    EXPECT_EQ(connected.said, "notice: connected put -> get: 2 messages\n"
                              "warning: unmatched receives ('get' with no earlier send): 1 in sample\n"
                              "warning: unmatched sends ('put' with no later receive): 1 in sample\n");
}

TEST(Connect, RemembersMoreSendsThanItKeepsInMemory) {
    constexpr std::uint64_t sends = 140'000;
    operators::connecting::WaitingSends waiting;
    for (std::uint64_t number = 0; number < sends; ++number) {
        waiting.add({.party = number % 2, .number = number});
    }
    for (std::uint64_t left = sends; left != 2; left -= 2) {
        ASSERT_EQ(waiting.take_for({.party = 1}).value().number, left - 2);
        ASSERT_EQ(waiting.take_for({.party = 2}).value().number, left - 1);
    }
    waiting.add({.party = 0, .number = sends});
    std::vector<std::uint64_t> rest;
    waiting.drain([&](const auto& send) { rest.push_back(send.number); });
    EXPECT_EQ(rest, (std::vector<std::uint64_t>{sends, 1, 0}));
    EXPECT_FALSE(waiting.take_for({.party = 2}));
}

TEST(Connect, PairsOnlyEqualKeysOfAnyWidth) {
    Sample run = with_ranks(2);
    keyed_call(run, 0, 10, 11, "put", Value::of(std::int64_t{-1}));
    keyed_call(run, 0, 20, 21, "put", Value::of(std::uint64_t{2}));
    keyed_call(run, 1, 25, 30, "get", {OTF2_TYPE_INT32, undefined32});
    run.on(1).call(35, 40, "get");
    const Operated connected = operate(run, {Connect{"put", "get", "id"}});
    EXPECT_EQ(outline(connected, 0), (Lines{"10 Enter", "10 MpiSend", "11 Leave", "20 Enter", "21 Leave"}));
    EXPECT_EQ(outline(connected, 1), (Lines{"25 Enter", "30 MpiRecv", "30 Leave", "35 Enter", "40 Leave"}));
    EXPECT_THAT(connected.said, HasSubstr("calls without the key 'id', left unmatched: 1 in sample"));
    EXPECT_THAT(operate(run, {Connect{"put", "got", "di"}}).said,
                testing::AllOf(HasSubstr("'got' matches no region"), HasSubstr("'di' matches no attribute")));
}

TEST(Connect, NeverLetsAProcessTalkToItself) {
    Sample run = with_ranks(2);
    run.on(0).call(10, 11, "write");
    run.on(1).call(20, 21, "write").call(22, 23, "read");
    const Operated connected = operate(run, {Connect{"write", "read"}});
    EXPECT_EQ(outline(connected, 0), (Lines{"10 Enter", "10 MpiSend", "11 Leave"}));
    EXPECT_EQ(outline(connected, 1), (Lines{"20 Enter", "21 Leave", "22 Enter", "23 MpiRecv", "23 Leave"}));
}

TEST(Connect, TakesTheLengthFromInputAndOutputAndKeepsMetricsBesideTheirLeave) {
    Sample run = with_ranks(2);
    const auto socket = run.definitions.io_handles.add({run.text("socket")});
    const auto cycles = add_counter(run, "cycles", OTF2_METRIC_SYNCHRONOUS_STRICT);
    run.on(0).enter(10, "put").add({EventType::IoOperationComplete, 11, {socket.id, 512, 1}}).leave(12, "put");
    run.on(1).enter(15, "get").add(reading(20, cycles, 1)).leave(20, "get");
    const Operated connected = operate(run, {Connect{"put", "get"}});
    EXPECT_EQ(outline(connected, 1), (Lines{"15 Enter", "20 MpiRecv", "20 Metric", "20 Leave"}));
    EXPECT_EQ(connected.events[1][1][Field::msg_length], 512);
}

TEST(Connect, AlignsInputsSoThatKeyedMessagesFlowForward) {
    const Scratch scratch;
    Sample client = with_ranks(1);
    client.on(0).call(0, 1, "start");
    keyed_call(client, 0, 1000, 1001, "put", Value::of(std::uint64_t{1}));
    keyed_call(client, 0, 1002, 1100, "get", Value::of(std::uint64_t{1}));
    Sample server = with_ranks(1);
    keyed_call(server, 0, 50, 60, "get", Value::of(std::uint64_t{1}));
    keyed_call(server, 0, 120, 121, "put", Value::of(std::uint64_t{1}));
    client.write(scratch / "client");
    server.write(scratch / "server");
    const Lines merge{"merge",   scratch / "client", scratch / "server", "-o",     scratch / "out",
                      "--align", "messages",         "--connect",        "put=get"};
    EXPECT_EQ(froom_mpi(merge).status, 2);
    Lines keyed = merge;
    keyed.insert(keyed.end(), {"--connect-key", "id", "--strict"});
    succeed(keyed, 2);
    std::vector<Ticks> times;
    for (const Sample merged = Sample::read(scratch / "out"); const auto& events : merged.events) {
        for (const Event& event : events) {
            if (event.has(Field::msg_tag)) {
                times.push_back(event.time - merged.events[0][0].time);
            }
        }
    }
    EXPECT_EQ(times, (std::vector<Ticks>{1000, 1100, 1020, 1080}));
}

TEST(Offsets, FollowChainsAndMendCycles) {
    using Moves = std::vector<Wide>;
    EXPECT_TRUE(solve_offsets({{{0, 1}, 10}, {{2, 1}, -5}}, 4).moves == (Moves{0, 10, 15, 0}));
    EXPECT_TRUE(solve_offsets({{{0, 1}, 10}, {{0, 2}, 12}, {{1, 2}, 7}}, 3).moves == (Moves{0, 10, 17}));
    EXPECT_FALSE(solve_offsets({{{0, 1}, 10}, {{1, 0}, -9}}, 2).consistent);
}

} // namespace
} // namespace connect_tests
} // namespace froom::test
