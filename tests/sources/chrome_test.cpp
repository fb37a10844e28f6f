#include "sources/converted.hpp"

#include <filesystem>
#include <random>

namespace froom::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// A trace of events given without braces, and with single quotes for double ones.
std::string chrome(const Lines& events, const std::string& more = "") {
    std::string text;
    for (const std::string& event : events) {
        text += (text.empty() ? "{" : ",\n{") + event + "}";
    }
    text = "{'traceEvents':[" + text + "]" + more + "}";
    std::replace(text.begin(), text.end(), '\'', '"');
    return text;
}

std::string slice(const std::string& name, int start, int duration) {
    return fmt::format("'ph':'X','name':'{}','ts':{},'dur':{},'pid':1,'tid':1", name, start, duration);
}

TEST(Chrome, SortsAndNestsSlices) {
    const Converted log(chrome({slice("late", 20, 5), slice("inner", 0, 4), slice("outer", 0, 20)}));
    EXPECT_THAT(log.locations(), ElementsAre("Process 1/Thread 1"));
    EXPECT_THAT(log.events(0),
                ElementsAre("0 > outer", "0 > inner", "4 < inner", "20 < outer", "20 > late", "25 < late"));
    EXPECT_EQ(log.nodes_above(0), "/machine:machine/node:host of log");
    EXPECT_FALSE(log.trace.definitions.clock.realtime);
    EXPECT_THAT(log.warnings, IsEmpty());
}

TEST(Chrome, NestsEqualSpansAndEmptySlicesInTheOrderOfTheFile) {
    const Converted log(chrome({slice("before", 5, 0), slice("outer", 5, 9), slice("first", 5, 0), slice("inner", 5, 9),
                                slice("second", 5, 0), slice("third", 5, 0)}));
    EXPECT_THAT(log.events(0),
                ElementsAre("5 > before", "5 < before", "5 > outer", "5 > first", "5 < first", "5 > inner",
                            "5 > second", "5 < second", "5 > third", "5 < third", "14 < inner", "14 < outer"));
}

TEST(Chrome, MovesAnOverlapAndItsChildrenToAnotherLane) {
    const Converted log(chrome({slice("a", 0, 10), slice("b", 5, 15), slice("child", 12, 3), slice("c", 20, 1)}));
    EXPECT_THAT(log.locations(), ElementsAre("Process 1/Thread 1", "Process 1/Thread 1 (lane 2)"));
    EXPECT_THAT(log.events(0), ElementsAre("0 > a", "10 < a", "20 > c", "21 < c"));
    EXPECT_THAT(log.events(1), ElementsAre("5 > b", "12 > child", "15 < child", "20 < b"));
    EXPECT_THAT(log.notices, ElementsAre("slices on an extra lane, because of overlaps that do not nest: 2 in log"));
}

TEST(Chrome, KeepsEverySliceOfARandomTraceOnWellNestedLanes) {
    std::mt19937 random(8);
    Lines events;
    Lines expected;
    for (int id = 0; id < 2000; ++id) {
        // In steps of two, since an overlap of one microsecond would be rounding.
        const int start = 2 * static_cast<int>(random() % 300);
        const int end = start + 2 * static_cast<int>(random() % 12);
        expected.push_back(fmt::format("{0} > s{1} {2} < s{1}", start, id, end));
        if (id % 2 == 0) {
            events.push_back(slice(fmt::format("s{}", id), start, end - start));
        } else {
            events.push_back(fmt::format("'ph':'b','name':'s{0}','id':{0},'ts':{1}", id, start));
            events.push_back(fmt::format("'ph':'e','name':'s{0}','id':{0},'ts':{1}", id, end));
        }
    }
    const Converted log(chrome(events));
    Lines found;
    for (std::size_t lane = 0; lane < log.trace.streams.size(); ++lane) {
        Lines open;
        int now = 0;
        for (const std::string& line : log.events(lane)) {
            ASSERT_GE(std::stoi(line), std::exchange(now, std::stoi(line)));
            if (line.find('>') != std::string::npos) {
                open.push_back(line);
            } else {
                ASSERT_FALSE(open.empty());
                found.push_back(open.back() + " " + line);
                open.pop_back();
            }
        }
    }
    std::sort(found.begin(), found.end());
    std::sort(expected.begin(), expected.end());
    EXPECT_EQ(found, expected);
}

TEST(Chrome, TrimsOverlapsAsSmallAsRounding) {
    using Times = std::array<const char*, 4>;
    const auto convert = [](const Times& times) {
        return Converted(chrome({fmt::format("'ph':'X','name':'a','ts':{},'dur':{}", times[0], times[1]),
                                 fmt::format("'ph':'X','name':'b','ts':{},'dur':{}", times[2], times[3])}));
    };
    for (const auto& [times, expected] : std::vector<std::pair<Times, Lines>>{
             {{"10", "10.002", "20", "70"}, {"10 > a", "20 < a", "20 > b", "90 < b"}},
             {{"10", "11", "20", "70"}, {"10 > a", "20 < a", "20 > b", "90 < b"}},
             {{"10", "10", "15", "5.001"}, {"10 > a", "15 > b", "20 < b", "20 < a"}},
             {{"10", "10", "9.999", "5.001"}, {"10 > a", "10 > b", "15 < b", "20 < a"}},
             {{"1750000000000010", "10.241", "1750000000000020", "1"},
              {"1750000000000010 > a", "1750000000000020 < a", "1750000000000020 > b", "1750000000000021 < b"}}}) {
        const Converted log = convert(times);
        EXPECT_EQ(log.events(0), expected);
        EXPECT_THAT(log.notices, ElementsAre(HasSubstr("no more than rounding, trimmed: 1 in log")));
    }
    for (const Times& times : {Times{"10", "10.5", "20", "70"}, Times{"10", "12", "20", "70"},
                               Times{"1750000000000010.001", "10.128", "1750000000000020", "1"}}) {
        EXPECT_EQ(convert(times).locations().size(), 2) << times[1];
    }
}

TEST(Chrome, NeverPutsAKernelInsideAnother) {
    const std::string kernel = ",'cat':'kernel'";
    const Converted log(chrome({slice("long", 0, 10) + kernel, slice("short", 2, 6) + kernel,
                                slice("label", 0, 10) + ",'cat':'gpu_user_annotation'"}));
    EXPECT_THAT(log.events(0), ElementsAre("0 > label", "0 > long", "10 < long", "10 < label"));
    EXPECT_THAT(log.events(1), ElementsAre("2 > short", "8 < short"));
}

TEST(Chrome, KeepsStrayTimesFromStretchingTheAxis) {
    const auto convert = [](std::int64_t base, std::int64_t start, std::int64_t duration) {
        const auto event = [](std::int64_t time, std::int64_t length) {
            return fmt::format("'ph':'X','name':'a','ts':{},'dur':{}", time, length);
        };
        return Converted(chrome({event(base, 6), event(start, duration), event(base + 1'999'950, 50)}));
    };
    constexpr std::int64_t date = 1'750'000'000'000'000;
    constexpr std::int64_t day = 86'400'000'000;
    using Case = std::array<std::int64_t, 3>;
    for (const auto& [base, start, duration] :
         {Case{date, 0, 0}, Case{date, 0, date + 10}, Case{date, -date, 5}, Case{date, 2 * date, 5}, Case{9, date, 1},
          Case{9, 20, date}, Case{day, 0, 0}, Case{9, 30 * day, 1}}) {
        const Converted log = convert(base, start, duration);
        EXPECT_EQ(log.trace.definitions.clock.length, 2'000'000'000) << start;
        EXPECT_EQ(log.trace.definitions.clock.realtime, base == date ? std::optional(date * 1000) : std::nullopt);
        EXPECT_THAT(log.warnings, ElementsAre(HasSubstr("stray time far from all others"))) << start;
    }
    for (const auto& [base, start, duration] : {Case{9, 3 * day, 1}, Case{day, 0, day + 10}, Case{day, 1, 5}}) {
        EXPECT_THAT(convert(base, start, duration).warnings, IsEmpty()) << start;
    }
}

TEST(Chrome, ReadsNanosecondsSince1970Exactly) {
    const Converted log(chrome({"'ph':'X','name':'a','ts':1712195495406752.797,'dur':1.001"}));
    EXPECT_THAT(log.events(0, 1), ElementsAre("1712195495406752797 > a", "1712195495406753798 < a"));
    EXPECT_EQ(log.trace.definitions.clock.realtime, 1712195495406752797);
}

TEST(Chrome, RoundsPicosecondsSoThatSlicesStillEndTogether) {
    const Converted log(
        chrome({"'ph':'X','name':'a','ts':0.0004,'dur':1.0004", "'ph':'X','name':'b','ts':0.5002,'dur':0.5006"}));
    EXPECT_THAT(log.events(0, 1), ElementsAre("0 > a", "500 > b", "1001 < b", "1001 < a"));
}

TEST(Chrome, FindsItsBaseTimeAndHostAfterTheEvents) {
    for (const std::string base : {"'baseTimeNanoseconds':1767189312000000000", "'beginningOfTime':1767189312000000",
                                   "'otherData':{'profile_start_ts':1767189312000}",
                                   "'viztracer_metadata':{'baseTimeNanoseconds':1767189312000000000}"}) {
        const Converted log(chrome({slice("a", 7, 1)}, ",'host_name':'n01'," + base));
        EXPECT_EQ(log.trace.definitions.clock.offset, 7000);
        EXPECT_EQ(log.trace.definitions.clock.length, 1000);
        EXPECT_EQ(log.trace.definitions.clock.realtime, 1767189312000007000);
        EXPECT_EQ(log.nodes_above(0), "/machine:machine/node:n01");
    }
}

TEST(Chrome, MovesNegativeTimesAndKeepsTheirDate) {
    const Converted log(chrome({slice("a", -5, 7)}, ",'baseTimeNanoseconds':1767189312000000000"));
    EXPECT_THAT(log.events(0), ElementsAre("0 > a", "7 < a"));
    EXPECT_EQ(log.trace.definitions.clock.realtime, 1767189311999995000);
    EXPECT_THAT(log.notices, ElementsAre(HasSubstr("before 0")));
}

TEST(Chrome, MakesTypedAttributesOfArguments) {
    const Converted log(
        R"([{"ph":"X","name":"a\u00e9\ud83d\ude00","ts":1,"dur":1,"args":{"n":-3,"big":18446744073709551615,
        "x":0.5,"fast":inf,"text":"7","on":true,"dims":[ [1, 2], "a \" b" ],"path":"C:\Users\nn","nul":"a\u0000b","n":4}}])");
    EXPECT_EQ(log.events(0).at(0),
              "1 > aé😀 [n=-3] [big=18446744073709551615u] [x=0.5] [fast=inf] [text='7'] [on='true'] "
              R"([dims='[[1,2],"a \" b"]'] [path='C:\Users\nn'] [nul='a)"
              "\uFFFDb']");
    EXPECT_THAT(log.warnings, ElementsAre("attributes that their event has already, skipped: 1 in log",
                                          HasSubstr("replaced by U+FFFD: 1 in log")));
    Lines json;
    for (const Attribute& attribute : log.trace.definitions.attributes) {
        if (log.text(attribute.description) == "JSON") {
            json.push_back(log.text(attribute.name));
        }
    }
    EXPECT_THAT(json, ElementsAre("on", "dims"));
}

TEST(Chrome, WarnsOfAPathWhoseBackslashesAllLookLikeEscapes) {
    EXPECT_THAT(Converted(chrome({slice(R"(lib\torch\base.py(3): f)", 0, 1)})).warnings,
                ElementsAre(HasSubstr("may have meant a backslash")));
}

TEST(Chrome, NamesProcessesAndFindsPyTorchsStreams) {
    const Converted log(chrome({"'ph':'X','cat':'kernel','name':'k','pid':0,'tid':7,'ts':1,'dur':1,'args':{'stream':7}",
                                "'ph':'X','name':'span','pid':'Spans','tid':'Profiler','ts':0,'dur':9",
                                "'ph':'X','name':'overhead','pid':-1,'tid':0,'ts':0,'dur':1",
                                "'ph':'X','cat':'kernel','name':'op','pid':'44','tid':45,'ts':0,'dur':1",
                                "'ph':'M','name':'process_name','pid':44,'args':{'name':'python'}",
                                "'ph':'M','name':'process_labels','pid':44.0,'args':{'labels':'CPU'}",
                                "'ph':'M','name':'thread_name','pid':44,'tid':'45','args':{'name':'main '}",
                                "'ph':'M','name':'process_name','pid':3,'args':{'name':'idle'}"}));
    EXPECT_THAT(log.locations(),
                ElementsAre("python (CPU)/main", "Process -1/Thread 0", "Spans/Profiler", "GPU 0/Stream 7"));
    const Definitions& all = log.trace.definitions;
    EXPECT_EQ(all.locations.rows[0].type, OTF2_LOCATION_TYPE_CPU_THREAD);
    EXPECT_EQ(all.locations.rows[3].type, OTF2_LOCATION_TYPE_ACCELERATOR_STREAM);
    EXPECT_EQ(all.location_groups.rows[3].type, OTF2_LOCATION_GROUP_TYPE_ACCELERATOR);
    EXPECT_EQ(all.location_groups.rows[3].creator.id, 0);
}

TEST(Chrome, TakesASortIndexThatWasSavedAsADouble) {
    const Converted log(
        chrome({"'ph':'X','name':'a','pid':1,'ts':0,'dur':1", "'ph':'X','name':'a','pid':2,'ts':0,'dur':1",
                "'ph':'M','name':'process_sort_index','pid':1,'args':{'sort_index':5.0}"}));
    EXPECT_THAT(log.locations(), ElementsAre("Process 2/Process 2", "Process 1/Process 1"));
}

TEST(Chrome, TellsTensorFlowsDevicesFromTheirHostSide) {
    for (const auto& [name, is_device] :
         std::map<std::string, bool>{{"/device:GPU:0", true},
                                     {"/device:GPU:0/stream:all Compute", true},
                                     {"GPU1", true},
                                     {"/host:CPU", false},
                                     {"/job:localhost/replica:0/task:0/device:GPU:0 Compute", false}}) {
        const Converted log(
            chrome({"'ph':'M','name':'process_name','pid':1,'args':{'name':'" + name + "'}", slice("a", 0, 1)}));
        EXPECT_EQ(log.trace.definitions.locations.rows.at(0).type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, is_device)
            << name;
    }
}

TEST(Chrome, TakesTheSourceLineFromVizTracersNames) {
    const Converted log(chrome({slice("fib (/src/a b.py:12)", 0, 1)}));
    const Region& region = log.trace.definitions.regions.rows.at(0);
    EXPECT_EQ(log.text(region.file), "/src/a b.py");
    EXPECT_EQ(region.begin_line, 12);
}

TEST(Chrome, ReadsHorovodsOpenArray) {
    const Converted log(R"([
{"name": "process_name", "ph": "M", "pid": 0, "args": {"start_time_since_epoch_in_micros":1700000000000000}},
{"name": "process_name", "ph": "M", "pid": 1, "args": {"name": "grad"}},
{"ph": "B", "name": "NEGOTIATE", "ts": 10, "pid": 1},
{"ph": "X", "name": "0", "ts": 20, "pid": 1, "dur": 0},
{"ph": "E", "ts": 20, "pid": 1},
{"ph": "B", "name": "ALLREDUCE", "ts": 20, "pid": 1},
{"ph": "B", "name": "WAIT", "ts": 20, "pid": 1},
{"ph": "E", "ts": 20, "pid": 1},
{"ph": "E", "ts": 30, "pid": 1, "args": {"dtype": "float32"}},
{"ph": "i", "name": "CYCLE_START", "ts": 35, "s": "g"},
)");
    EXPECT_THAT(log.locations(), ElementsAre("grad/grad", "Global/Global"));
    EXPECT_THAT(log.events(0), ElementsAre("10 > NEGOTIATE", "20 > 0", "20 < 0", "20 < NEGOTIATE", "20 > ALLREDUCE",
                                           "20 > WAIT", "20 < WAIT", "30 < ALLREDUCE [dtype='float32']"));
    EXPECT_THAT(log.events(1), ElementsAre("35 instant: CYCLE_START"));
    EXPECT_EQ(log.trace.definitions.clock.realtime, 1700000000000010000);
    EXPECT_THAT(log.warnings, IsEmpty());
}

TEST(Chrome, PairsUnsortedBeginsAndEndsAndCountsTheRest) {
    const Converted log(chrome({"'ph':'B','name':'b','ts':5", "'ph':'E','name':'a','ts':5", "'ph':'E','ts':1",
                                "'ph':'B','name':'a','ts':2", "'ph':'i','name':'last','ts':9,'pid':2"}));
    EXPECT_THAT(log.events(1), ElementsAre("2 > a", "5 < a", "5 > b", "9 < b"));
    EXPECT_THAT(log.warnings, ElementsAre("slice ends without a begin, skipped: 1 in log",
                                          "slices still open at the end of the log, ended there: 1 in log"));
}

TEST(Chrome, LetsTheFileDecideWhichBeginAnEndBelongsToWhereTimesAreEqual) {
    EXPECT_THAT(Converted(chrome({"'ph':'B','name':'second','ts':100", "'ph':'E','ts':150",
                                  "'ph':'B','name':'first','ts':0", "'ph':'E','ts':100"}))
                    .events(0),
                ElementsAre("0 > first", "100 < first", "100 > second", "150 < second"));
    const std::string source = "'name':'Source','id':0,";
    EXPECT_THAT(Converted(chrome({source + "'ph':'b','ts':20,'args':{'is':'inner'}", source + "'ph':'e','ts':30",
                                  source + "'ph':'b','ts':20,'args':{'is':'outer'}", source + "'ph':'e','ts':50"}))
                    .events(0),
                ElementsAre("20 > Source [is='outer']", "20 > Source [is='inner']", "30 < Source", "50 < Source"));
}

TEST(Chrome, EndsNoSliceWithAnEndThatHasLostItsBegin) {
    const Converted log(chrome({"'ph':'B','name':'a','ts':0", "'ph':'E','name':'lost','ts':5", "'ph':'E','ts':9"}));
    EXPECT_THAT(log.events(0), ElementsAre("0 > a", "9 < a"));
}

TEST(Chrome, PairsAsyncSlicesAcrossProcessesUnlessTheirOwnHasTheBegin) {
    const auto event = [](char phase, int id, int pid, int time) {
        return fmt::format("'ph':'{}','name':'a','id':{},'pid':{},'ts':{}", phase, id, pid, time);
    };
    const Converted log(chrome({event('b', 7, 1, 0), event('e', 7, 2, 5), event('b', 8, 1, 10), event('b', 8, 2, 20),
                                event('e', 8, 1, 30), event('e', 8, 2, 40)}));
    EXPECT_THAT(log.events(0), ElementsAre("0 > a", "5 < a", "10 > a", "30 < a"));
    EXPECT_THAT(log.events(1), ElementsAre("20 > a", "40 < a"));
}

TEST(Chrome, KeepsAsyncSlicesOfDifferentIdsApart) {
    const Converted log(chrome({"'ph':'b','name':'a','id':1,'ts':0", "'ph':'b','name':'b','id':'0x2','ts':1",
                                "'ph':'b','name':'part','id':'0x2','ts':2", "'ph':'n','name':'now','id':'0x2','ts':3",
                                "'ph':'e','name':'part','id':'0x2','ts':4,'tid':9",
                                "'ph':'e','name':'b','id':'0x2','ts':5", "'ph':'e','name':'a','id':1,'ts':9"}));
    EXPECT_THAT(log.locations(), ElementsAre("Global/Async", "Global/Async (lane 2)"));
    EXPECT_THAT(log.events(0), ElementsAre("0 > a", "9 < a"));
    EXPECT_THAT(log.events(1), ElementsAre("1 > b", "2 > part", "3 instant: now", "4 < part", "5 < b"));
}

TEST(Chrome, MakesMetricsOfCounters) {
    const Converted log(chrome({"'ph':'C','name':'memory','pid':1,'ts':2,'args':{'used':3,'free':'0.5','note':'high'}",
                                "'ph':'C','name':'queue','id':4,'pid':1,'ts':1,'args':{'value':7}"}));
    EXPECT_THAT(log.events(0), ElementsAre("1 queue[4]=7.0", "2 memory used=3.0", "2 memory free=0.5"));
    EXPECT_EQ(log.trace.definitions.locations.rows[0].type, OTF2_LOCATION_TYPE_METRIC);
    EXPECT_THAT(log.warnings, ElementsAre("counter values that are not numbers, skipped: 1 in log"));
}

TEST(Chrome, MakesAMessageOfEachHopOfAFlow) {
    const Converted log(
        chrome({"'ph':'f','id':1,'pid':3,'ts':8", "'ph':'t','id':1,'pid':2,'ts':5",
                "'ph':'s','id':1,'pid':1,'ts':1,'name':'go'", "'ph':'X','name':'k','pid':3,'ts':8,'dur':1",
                "'ph':'s','id':2,'pid':1,'ts':1", "'ph':'f','id':2,'cat':'other','pid':1,'ts':3"}));
    EXPECT_THAT(log.events(0), ElementsAre("1 send 1 #0 0B [flow='go']"));
    EXPECT_THAT(log.events(1), ElementsAre("5 receive 0 #0 0B", "5 send 2 #1 0B"));
    EXPECT_THAT(log.events(2), ElementsAre("8 > k", "8 receive 1 #1 0B", "9 < k"));
    EXPECT_THAT(log.trace.definitions.groups.rows.at(0).members, ElementsAre(0, 1, 2));
    EXPECT_THAT(log.warnings, ElementsAre("flow ends without a start, skipped: 1 in log",
                                          "flow starts without an end, skipped: 1 in log"));
}

TEST(Chrome, TellsFlowsApartByNameAndLetsThemFanOut) {
    const Converted log(
        chrome({"'ph':'s','name':'A','id':26,'tid':1,'ts':1", "'ph':'s','name':'B','id':26,'tid':2,'ts':2",
                "'ph':'f','name':'B','id':26,'tid':3,'ts':3", "'ph':'f','name':'A','id':'0x1A','tid':4,'ts':4",
                "'ph':'f','name':'A','id':26,'tid':5,'ts':5", "'ph':'f','name':'C','id':26,'tid':5,'ts':6"}));
    using testing::StartsWith;
    EXPECT_THAT(log.events(2), ElementsAre(StartsWith("3 receive 1")));
    EXPECT_THAT(log.events(3), ElementsAre(StartsWith("4 receive 0")));
    EXPECT_THAT(log.events(4), ElementsAre(StartsWith("5 receive 0")));
    EXPECT_THAT(log.warnings, ElementsAre("flow ends without a start, skipped: 1 in log"));
}

TEST(Chrome, ServesMoreFlowsOfOneIdThanItKeepsInMemory) {
    constexpr int flows = 20'000;
    Lines events;
    for (int at = 0; at < 2 * flows; ++at) {
        events.push_back(fmt::format("'ph':'{}','id':1,'tid':{},'ts':{},'args':{{'n':{}}}", "sf"[at / flows],
                                     at / flows, at, at % flows));
    }
    const Lines received = Converted(chrome(events)).events(1);
    ASSERT_EQ(received.size(), flows);
    for (int at = 0; at < flows; ++at) {
        ASSERT_EQ(received[static_cast<std::size_t>(at)], fmt::format("{0} receive 0 #{1} 0B [n={1}]", flows + at, at));
    }
}

TEST(Chrome, FollowsFlowsThatAreBoundToSlices) {
    const Converted log(chrome({"'ph':'X','name':'a','pid':1,'ts':1,'dur':1,'bind_id':'0x1','flow_out':true",
                                "'ph':'X','name':'b','pid':2,'ts':4,'dur':1,'bind_id':'0x1','flow_in':true"}));
    EXPECT_THAT(log.events(0), ElementsAre("1 > a", "1 send 1 #0 0B", "2 < a"));
    EXPECT_THAT(log.events(1), ElementsAre("4 > b", "4 receive 0 #0 0B", "5 < b"));
}

TEST(Chrome, ReadsTausQuotedNumbersAndReusedFlowIds) {
    const auto event = [](char phase, int pid, int time, const std::string& more) {
        return fmt::format("'ph':'{}','pid':'{}','tid':'0','ts':'{}.000000',{}", phase, pid, time, more);
    };
    const std::string message = "'id':'1','scope':'7'";
    const Converted log(chrome({event('s', 0, 1, message + ",'args':{'message-size':'64'}"), event('s', 0, 2, message),
                                event('B', 1, 0, "'name':'MPI_Recv()'"), event('f', 1, 3, message),
                                event('E', 1, 3, "'name':'MPI_Recv()'"), event('B', 1, 3, "'name':'work'"),
                                event('C', 1, 4, "'name':'Heap','cat':'AtomicEvent','args':{'counts':9}"),
                                event('f', 1, 5, message), event('E', 1, 6, "'name':'work'")}));
    EXPECT_THAT(log.events(0), ElementsAre("1 send 1 #0 64B [message-size=64]", "2 send 1 #1 0B"));
    EXPECT_THAT(log.events(1), ElementsAre("0 > MPI_Recv()", "3 receive 0 #0 64B", "3 < MPI_Recv()", "3 > work",
                                           "4 Heap=9.0", "5 receive 0 #1 0B", "6 < work"));
    EXPECT_EQ(log.trace.definitions.regions.rows.at(0).paradigm, OTF2_PARADIGM_MPI);
}

TEST(Chrome, CountsWhatItSkips) {
    const Converted log(chrome({"", "'name':'no phase'", "'ph':'X','name':'no time'", "'ph':'v','ts':1",
                                "'ph':'X','name':'a','ts':1,'dur':-1"},
                               ",'samples':[{'ts':1}]"));
    EXPECT_THAT(log.events(0), ElementsAre("1 > a", "1 < a"));
    EXPECT_THAT(log.warnings,
                ElementsAre("events of the phase \"v\", skipped: 1 in log",
                            "events whose time (\"ts\") is missing or out of range, skipped: 1 in log",
                            "log: its member \"samples\" is skipped",
                            "records without a phase (\"ph\"), skipped: 1 in log",
                            "slices whose duration is missing, negative or out of range, kept with none: 1 in log"));
}

TEST(Chrome, RefusesACutFileUnlessItIsToBeSalvaged) {
    const std::string whole = chrome({slice("a", 0, 1), slice("b", 2, 1)});
    const std::string cut = whole.substr(0, whole.size() - 10);
    EXPECT_THAT(refusal_of(cut), HasSubstr(fmt::format("log, line 2 (byte {}): the JSON text ends early", cut.size())));
    const Converted log(cut, salvaging());
    EXPECT_THAT(log.events(0), ElementsAre("0 > a", "1 < a"));
    EXPECT_THAT(log.losses, ElementsAre(HasSubstr("ends early")));
}

TEST(Chrome, SalvagesAllButTheEventThatIsNoJson) {
    for (const std::string& bad : Lines{slice("load('x')", 3, 1), slice("a'b", 3, 1) + ",'args':{'x':[{'y':1}],'z':2}",
                                        "'ph':'X','na", "'ph':'X','args':{'x':1"}) {
        for (std::ptrdiff_t place = 0; place <= 2; ++place) {
            Lines events{slice("a", 0, 1), slice("b", 5, 1)};
            events.insert(events.begin() + place, bad);
            const std::string text = chrome(events, ",'baseTimeNanoseconds':1750000000000000000");
            EXPECT_THAT(refusal_of(text), testing::ContainsRegex("log, line [0-9] .*--salvage skips such events"));
            const Converted log(text, salvaging());
            EXPECT_THAT(log.events(0), ElementsAre("0 > a", "1 < a", "5 > b", "6 < b")) << text;
            EXPECT_EQ(log.trace.definitions.clock.realtime, 1750000000000000000) << text;
            EXPECT_THAT(log.losses, ElementsAre("events that are not valid JSON, skipped: 1 in log")) << text;
        }
    }
}

TEST(Chrome, NamesWhatIsWrongWithOtherJson) {
    EXPECT_THAT(refusal_of(R"({"name": "package"})"), HasSubstr("is JSON, but not a trace"));
    EXPECT_THAT(refusal_of(R"([{"name": "package"}])"), HasSubstr("is JSON, but not a trace"));
    EXPECT_THAT(refusal_of(R"([{"ph":"X","ts":1x}])"), HasSubstr("line 1 (byte 16): this is not valid JSON"));
    EXPECT_THAT(refusal_of(chrome({slice("a", 0, 1)}) + "{}"), HasSubstr("the end of the file should come here"));
}

TEST(Chrome, WarnsOfATraceWithoutEvents) {
    const Converted log(chrome({}));
    EXPECT_THAT(log.events(0), IsEmpty());
    EXPECT_THAT(log.warnings, ElementsAre("log: it holds no events"));
}

TEST(Chrome, LimitsNesting) {
    const auto nested = [](std::size_t depth) {
        return chrome({slice("a", 0, 1) + ",'args':{'x':" + std::string(depth, '[') + std::string(depth, ']') + "}"});
    };
    EXPECT_EQ(refusal_of(nested(2048)), "");
    EXPECT_THAT(refusal_of(nested(2049)), HasSubstr("nest deeper than 2,048 levels"));
}

TEST(Chrome, ReadsRecordsThatAreLargerThanABlockAndCutsLongTexts) {
    const Converted log(
        chrome({slice("a", 0, 1) + ",'args':{'x':'" + std::string(3'000'000, 'x') + "'}", slice("b", 1, 1)}));
    EXPECT_EQ(log.events(0).at(0), "0 > a [x='" + std::string(1U << 20U, 'x') + "']");
    EXPECT_EQ(log.events(0).at(2), "1 > b");
    EXPECT_THAT(log.warnings, ElementsAre("texts longer than 1 MiB, cut to that: 1 in log"));
}

TEST(Chrome, ReadsTheSameWithASecondThread) {
    Lines events;
    Lines expected;
    for (int at = 0; at < 10'000; ++at) {
        const std::string text = fmt::format("{:300}", at);
        events.push_back(slice(at % 2 == 0 ? "a" : R"(\u0061)", at, 1) + ",'args':{'x':'" + text + "'}");
        expected.insert(expected.end(), {fmt::format("{} > a [x='{}']", at, text), fmt::format("{} < a", at + 1)});
    }
    // Neighbours swap places, and the last ones come first.
    for (std::size_t at = 0; at < events.size(); at += 2) {
        std::swap(events[at], events[at + 1]);
    }
    sources::Request request;
    for (const bool has_spare_core : {false, true}) {
        request.has_spare_core = has_spare_core;
        EXPECT_TRUE(Converted(chrome(events), request).events(0) == expected) << has_spare_core;
        std::rotate(events.begin(), events.end() - 2000, events.end());
    }
    EXPECT_THAT(refusal_of(chrome(events) + "x", request), HasSubstr("line 10000"));
}

TEST(Chrome, ManyOpenLogsShareOneDescriptor) {
    const auto descriptors = [] { return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {}); };
    const auto before = descriptors();
    std::vector<Converted> logs;
    logs.reserve(100);
    for (int time = 0; time < 100; ++time) {
        // A second thread has too many events to stay in memory.
        Lines events(128, "'ph':'i','name':'b','ts':0,'pid':1,'tid':99");
        events.push_back(slice("a", time, 1));
        logs.emplace_back(chrome(events));
    }
    EXPECT_EQ(descriptors(), before + 1);
    EXPECT_THAT(logs[42].events(0), ElementsAre("42 > a", "43 < a"));
}

} // namespace
} // namespace froom::test
