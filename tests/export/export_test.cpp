#include "sinks/export/export.hpp"

#include "support/program.hpp"
#include "support/sample.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <limits>
#include <sstream>

namespace froom::sinks::export_test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

class Export : public testing::Test {
protected:
    Export() { run.add_ranks(2); }

    std::string exported(const std::string& name, std::vector<std::string> tables = {}) {
        parallel::World world;
        std::filesystem::remove(scratch / name);
        findings = {};
        write_export({world, findings}, run.trace(), {.path = name, .tables = std::move(tables)}, scratch / name);
        return test::contents(scratch / name);
    }

    [[nodiscard]] std::vector<std::string> said() const {
        std::vector<std::string> lines;
        for (const auto& [topic, counts] : findings.topics()) {
            lines.push_back(Findings::describe(topic, counts));
        }
        return lines;
    }

    /// A class of one member in milliwatts, and an instance of it for the host, which is metric 1.
    void add_power() {
        Definitions& definitions = run.definitions;
        const auto member = definitions.metric_members.add({.name = run.text("power"),
                                                            .mode = OTF2_METRIC_ABSOLUTE_POINT,
                                                            .base = OTF2_BASE_DECIMAL,
                                                            .exponent = -3,
                                                            .unit = run.text("W")});
        const auto metric_class = definitions.metrics.add({.members = {member}});
        definitions.metrics.add({.is_instance = true,
                                 .metric_class = metric_class,
                                 .scope_type = OTF2_SCOPE_SYSTEM_TREE_NODE,
                                 .scope = definitions.location_groups.rows[0].node.id});
    }

    void sample(Ticks time, std::vector<Value> values) {
        Event event(EventType::Metric, time, {1});
        event.values = std::move(values);
        run.on(1).add(event);
    }

    test::Scratch scratch;
    test::Sample run;
    Findings findings;
};

TEST_F(Export, WritesTheProfileInNanosecondsByDefault) {
    run.definitions.clock.rate = 2'000'000'000;
    run.on(0).enter(100, "main").enter(120, "f").call(140, 150, "f").leave(160, "f").leave(301, "main");
    run.on(1).call(110, 130, "f");
    EXPECT_EQ(exported("out.csv"),
              "location,location_name,region,region_name,visits,inclusive_ns,exclusive_ns,schema_version\n"
              "0,Rank 0 / Master thread,0,main,1,100,80,1\n"
              "0,Rank 0 / Master thread,1,f,2,20,20,1\n"
              "1,Rank 1 / Master thread,1,f,1,10,10,1\n");
    EXPECT_THAT(said(), ElementsAre());
}

TEST_F(Export, DoesNotChargeATaskForOneThatHasMovedInFromAnotherThread) {
    const std::size_t worker = run.add_thread(0);
    run.definitions.regions[run.region("waiting")].role = OTF2_REGION_ROLE_TASK;
    run.definitions.regions[run.region("moving")].role = OTF2_REGION_ROLE_TASK_UNTIED;
    const auto switch_to = [](Ticks time, std::uint64_t task) {
        return Event(EventType::ThreadTaskSwitch, time, {0, 0, task});
    };
    run.on(0).add(switch_to(0, 1)).enter(1, "moving").add(switch_to(2, 0));
    for (Ticks start = 0; start < 700; start += 100) {
        run.on(worker).call(start, start + (start == 300 ? 50 : 10), "waiting");
    }
    run.on(worker).add(switch_to(1000, 2)).enter(1000, "waiting").add(switch_to(1005, 1)).leave(1905, "moving");
    run.on(worker).add({EventType::ThreadTaskComplete, 1905, {0, 0, 1}}).add(switch_to(1905, 2)).leave(1910, "waiting");
    EXPECT_THAT(exported("out.csv", {"anomalies"}), AllOf(HasSubstr(",300,350,"), Not(HasSubstr(",1000,1910,"))));
}

TEST_F(Export, ListsCallsOuterFirstAndFromTheFirstEvent) {
    constexpr Ticks late = Ticks{1} << 60U;
    run.on(0).enter(late + 5, "main").call(late + 5, late + 7, "f").add({EventType::Enter, late + 9, {undefined32}});
    run.on(1).add({EventType::ProgramEnd, late, {0}});
    EXPECT_EQ(exported("out.csv", {"calls"}),
              "start_ns,end_ns,depth,region,region_name,location,location_name,schema_version\n"
              "5,9,0,0,main,0,Rank 0 / Master thread,1\n"
              "5,7,1,1,f,0,Rank 0 / Master thread,1\n"
              "9,9,1,-1,,0,Rank 0 / Master thread,1\n");
    EXPECT_THAT(said(), ElementsAre("calls left open, ended at their location's last event: 2 in sample"));
}

TEST_F(Export, ListsMatchedMessagesAndCountsAllSendsInTheMatrix) {
    const std::size_t worker = run.add_thread(0);
    run.on(0).send(0, 1, 9, 100).send(4, 1, 2, 1000).send(5, 77);
    run.on(worker).send(1, 1, 3, 10);
    run.on(1).receive(10, 0, 3).receive(20, 0, 9).receive(30, 1);
    EXPECT_EQ(exported("out.csv", {"messages"}),
              "sender,sender_name,receiver,receiver_name,send_time_ns,receive_time_ns,bytes,communicator,"
              "communicator_name,tag,schema_version\n"
              "0,Rank 0 / Master thread,1,Rank 1 / Master thread,0,20,100,0,MPI_COMM_WORLD,9,1\n"
              "2,Rank 0 / Worker,1,Rank 1 / Master thread,1,10,10,0,MPI_COMM_WORLD,3,1\n");
    EXPECT_THAT(said(), ElementsAre("receives without a send, left out of the messages: 1 in sample",
                                    "sends to no location, left out: 1 in sample",
                                    "sends without a receive, left out of the messages: 1 in sample"));
    EXPECT_EQ(exported("out.csv", {" Matrix"}),
              "sender,sender_name,receiver,receiver_name,messages,bytes,matched,schema_version\n"
              "0,Rank 0 / Master thread,1,Rank 1 / Master thread,3,1110,2,1\n");
}

TEST_F(Export, ScalesSamplesToTheirUnit) {
    add_power();
    sample(10, {Value::of(std::int64_t{-1234}), Value::of(1.0)});
    sample(11, {Value::of(undefined64)});
    EXPECT_EQ(exported("out.csv", {"samples"}),
              "time_ns,location,location_name,metric,metric_name,unit,scope,value,schema_version\n"
              "0,1,Rank 1 / Master thread,1,power,W,n01,-1.234,1\n"
              "1,1,Rank 1 / Master thread,1,power,W,n01,1.844674407370955e+16,1\n");
    EXPECT_THAT(said(), ElementsAre("metric values of more than 53 bits, rounded: 1 in sample",
                                    "metric values of no defined member or no number, left out: 1 in sample"));
}

TEST_F(Export, KeepsNamesText) {
    run.on(0).call(0, 1, "=SUM(A1,\"x\")").call(1, 2, "a\nb\xff");
    EXPECT_THAT(exported("out.csv"), AllOf(HasSubstr(R"-(,"'=SUM(A1,""x"")",)-"), HasSubstr(",\"a\nb\uFFFD\",")));
    EXPECT_THAT(exported("out.json"), AllOf(HasSubstr(R"-("=SUM(A1,\"x\")")-"), HasSubstr("\"a\\nb\uFFFD\"")));
}

TEST_F(Export, WritesSlicesFlowsAndCountersForPerfetto) {
    run.definitions.clock.realtime = 1'700'000'000'000'000'000;
    add_power();
    run.on(0).enter(7, "MPI_Send").send(8, 1, 4, 64).leave(1'234'574, "MPI_Send");
    run.on(1).receive(2007, 0, 4);
    sample(3007, {Value::of(1500.0)});
    sample(3008, {Value::of(std::numeric_limits<double>::quiet_NaN())});
    EXPECT_EQ(exported("out.JSON"), R"({"traceEvents":[
{"ph":"M","pid":1,"tid":1,"name":"process_name","args":{"name":"Rank 0"}},
{"ph":"M","pid":1,"tid":1,"name":"process_sort_index","args":{"sort_index":1}},
{"ph":"M","pid":1,"tid":1,"name":"thread_name","args":{"name":"Master thread","location":"0"}},
{"ph":"M","pid":2,"tid":2,"name":"process_name","args":{"name":"Rank 1"}},
{"ph":"M","pid":2,"tid":2,"name":"process_sort_index","args":{"sort_index":2}},
{"ph":"M","pid":2,"tid":2,"name":"thread_name","args":{"name":"Master thread","location":"1"}},
{"ph":"X","pid":1,"tid":1,"name":"MPI_Send","ts":0.000,"dur":1234.567,"cat":"mpi"},
{"ph":"i","pid":1,"tid":1,"name":"send","ts":0.001,"s":"t","cat":"message","args":{"bytes":64,"tag":4,"communicator":"MPI_COMM_WORLD"}},
{"ph":"s","pid":1,"tid":1,"name":"message","ts":0.001,"cat":"mpi","id":"0x4000000001","args":{"bytes":64,"tag":4,"communicator":"MPI_COMM_WORLD"}},
{"ph":"i","pid":2,"tid":2,"name":"receive","ts":2.000,"s":"t","cat":"message","args":{"bytes":64,"tag":4,"communicator":"MPI_COMM_WORLD"}},
{"ph":"f","pid":2,"tid":2,"name":"message","ts":2.000,"cat":"mpi","id":"0x4000000001","bp":"e"},
{"ph":"C","pid":2,"tid":2,"name":"power [W] of n01","ts":3.000,"id":"2","args":{"value":1.5}}
],
"displayTimeUnit":"ns",
"baseTimeNanoseconds":1700000000000000007,
"otherData":{"format":"froom-mpi export","schema_version":1,"ticks_per_second":1000000000,"origin_ticks":"7"}}
)");
    EXPECT_THAT(said(), ElementsAre(HasSubstr("infinite or NaN")));
    EXPECT_THAT(exported("out.json", {"calls"}), AllOf(HasSubstr("MPI_Send"), Not(HasSubstr("message"))));
}

TEST_F(Export, PairsAlikeWhenTheMessagesSpillBetweenRanks) {
    run.add_ranks(2);
    for (std::uint32_t at = 0; at < 72'000; ++at) {
        run.on(at % 3).send(at, 3, at % 7, at);
        run.on(3).receive(at + 5, at % 3, at % 7);
    }
    run.write(scratch / "run");
    test::succeed({"export", scratch / "run", "-o", scratch / "out.csv", "--tables", "messages", "--strict"}, 4);
    std::istringstream lines(test::contents(scratch / "out.csv"));
    std::string line;
    std::getline(lines, line);
    for (unsigned sender = 0; sender < 3; ++sender) {
        for (unsigned at = sender; at < 72'000; at += 3) {
            std::getline(lines, line);
            ASSERT_EQ(line, fmt::format("{0},Rank {0} / Master thread,3,Rank 3 / Master thread,{1},{2},{1},0,"
                                        "MPI_COMM_WORLD,{3},1",
                                        sender, at, at + 5, at % 7));
        }
    }
    EXPECT_FALSE(std::getline(lines, line));
}

TEST(ExportOptions, NameWhatIsOnOffer) {
    const auto check = [](std::string path, std::vector<std::string> tables) {
        return [output = Output{.path = std::move(path), .tables = std::move(tables)}] { check_export(output); };
    };
    EXPECT_THAT(check("a.txt", {}), ThrowsMessage<UsageError>(HasSubstr(".h5, .csv, .json or .json.gz")));
    EXPECT_THAT(check("a.h5", {"call"}), ThrowsMessage<UsageError>(HasSubstr("calls, messages, samples, profile")));
    EXPECT_THAT(check("a.json.gz", {"profile"}),
                ThrowsMessage<UsageError>(HasSubstr("from: calls, messages, samples.")));
    EXPECT_THAT(check("a.csv", {"calls", "profile"}), ThrowsMessage<UsageError>(HasSubstr("only one table")));
}

} // namespace froom::sinks::export_test
