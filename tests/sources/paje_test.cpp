#include "sources/converted.hpp"

#include <sstream>

namespace froom::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Ticks paje_second = 1'000'000'000;

/// An %EventDef. A field is a string, unless it is written "Name:type".
std::string event_def(const std::string& name, const std::string& id, const std::string& fields) {
    std::string block = fmt::format("%EventDef Paje{} {}\n", name, id);
    std::istringstream words(fields);
    for (std::string field; words >> field;) {
        const std::size_t colon = field.find(':');
        block += fmt::format("%\t{} {}\n", field.substr(0, colon),
                             colon == std::string::npos ? "string" : field.substr(colon + 1));
    }
    return block + "%EndEventDef\n";
}

/// The container "p" lies in "h".
std::string paje(const std::string& body) {
    return "# A comment\n\n" + event_def("DefineContainerType", "ctype", "Alias Type Name") +
           event_def("DefineStateType", "type", "Alias Type Name") +
           event_def("DefineEntityValue", "value", "Alias Type Name") +
           event_def("CreateContainer", "create", "Time Alias Type Container Name") +
           event_def("DestroyContainer", "destroy", "Time Type Name") +
           event_def("SetState", "set", "Time Container Type Value") +
           event_def("PushState", "push", "Time Type Container Value Job:int Note") +
           event_def("PopState", "pop", "Time Type Container") +
           event_def("ResetState", "reset", "Time Type Container") +
           event_def("NewEvent", "event", "Time Type Container Value") +
           event_def("SetVariable", "=", "Time Type Container Value") +
           event_def("AddVariable", "+", "Time Type Container Value") +
           event_def("SubVariable", "-", "Time Type Container Value") +
           event_def("StartLink", "from", "Time EntityType Container Value SourceContainer Key Size:double") +
           event_def("EndLink", "to", "Time Type Container Value EndContainer Key") +
           "ctype H 0 Program\nctype P H Thread\ntype S P \"Thread State\"\ntype V P load\nvalue r S \"Running fast\"\n"
           "create 0 h H 0 main\ncreate 0 p P h \"thread 1\"\n" +
           body;
}

TEST(Paje, MakesRegionsOfStatesThatAreSetOrPushed) {
    const Converted log(paje("set 1 p S r\npush 2 S p wait 12 \"a b\"\npop 3 S p\npush 4 S p wait\nset 5 p S idle\n"
                             "set 5 p S r\nreset 6 S p\n"));
    EXPECT_THAT(log.locations(), ElementsAre("thread 1/thread 1"));
    EXPECT_THAT(log.events(0, paje_second),
                ElementsAre("1 > Running fast", "2 > wait [Job=12] [Note='a b']", "3 < wait", "4 > wait", "5 < wait",
                            "5 < Running fast", "5 > idle", "5 < idle", "5 > Running fast", "6 < Running fast"));
    EXPECT_EQ(log.nodes_above(0), "/machine:machine/node:host of log/Program:main");
    EXPECT_THAT(log.warnings, IsEmpty());
}

TEST(Paje, EndsStatesWithTheirContainerOrWithTheLog) {
    const Converted log(paje("type T P Other\nset 1 \"thread 1\" \"Thread State\" a\nset 2 p T b\ndestroy 3 H h\n"
                             "create 3 q P 0 late\nset 4 q S c\nevent 9 S q r\npop 1 T q\n"));
    EXPECT_THAT(log.locations(), ElementsAre("thread 1/thread 1", "thread 1/thread 1 (Other)", "late/late"));
    EXPECT_THAT(log.events(0, paje_second), ElementsAre("1 > a", "3 < a"));
    EXPECT_THAT(log.events(1, paje_second), ElementsAre("2 > b", "3 < b"));
    EXPECT_THAT(log.events(2, paje_second), ElementsAre("4 > c", "9 Thread State: Running fast", "9 < c"));
    EXPECT_THAT(log.notices, Contains("states still open at the end of the log, ended there: 1 in log"));
    EXPECT_THAT(log.warnings, ElementsAre("state ends without a begin, skipped: 1 in log"));
}

TEST(Paje, AddsUpVariablesInTheOrderOfTime) {
    const Converted log(paje("+ 2 V p 1.5\n= 1 V p 10\n- 3 V p 4\n= 4 V p 1e3\n+ 1 V h 2\n"));
    EXPECT_THAT(log.events(0, paje_second), ElementsAre("1 load=2.0"));
    EXPECT_THAT(log.events(1, paje_second), ElementsAre("1 load=10.0", "2 load=11.5", "3 load=7.5", "4 load=1000.0"));
}

TEST(Paje, MakesMessagesOfLinks) {
    const Converted log(paje("type L 0 copy\nto 2 L 0 data p k\nfrom 1 L 0 data h k 4096\nfrom 3 L 0 data h lost 1\n"));
    EXPECT_THAT(log.events(0, paje_second),
                ElementsAre("1 send 1 #0 4096B [Type='copy'] [Value='data'] [Size=4096.0]"));
    EXPECT_THAT(log.events(1, paje_second), ElementsAre("2 receive 0 #0 4096B [Type='copy'] [Value='data']"));
    EXPECT_THAT(log.warnings, ElementsAre("link starts without an end, skipped: 1 in log"));
}

TEST(Paje, PairsLinksWithinTheirContainer) {
    const Converted log(paje("type L 0 copy\nfrom 1 L 0 x h k 1\nfrom 2 L h x h k 2\nto 3 L h x p k\nto 4 L 0 x p k\n"
                             "to 5 L 0 x p k\n"));
    EXPECT_THAT(log.events(1, paje_second),
                ElementsAre(testing::ContainsRegex("^3 .* 2B"), testing::ContainsRegex("^4 .* 1B")));
    EXPECT_THAT(log.warnings, ElementsAre("link ends without a start, skipped: 1 in log"));
}

TEST(Paje, EndsOpenStatesBeforeAStrayTime) {
    const Converted log(paje("set 1 p S a\nset 2 p S b\nevent 3 S p x\nevent 1750000000 S h stray\n"));
    EXPECT_EQ(log.events(1, paje_second).back(), "3 < b");
    EXPECT_THAT(log.warnings, ElementsAre(HasSubstr("moved to the nearer end of the log: 1 in log")));
}

TEST(Paje, MakesNodesOfSimGridsHosts) {
    const Converted log(paje("ctype N 0 HOST\ncreate 0 n N 0 Jupiter\n= 0 V n 1\n"));
    EXPECT_EQ(log.nodes_above(0), "/machine:machine/node:Jupiter");
}

TEST(Paje, ChoosesAndReportsItsTimeUnit) {
    const std::string event = "event 1.5 S p go\n";
    const Converted plain(paje(event));
    EXPECT_EQ(plain.trace.definitions.clock.offset, 1'500'000'000);
    EXPECT_THAT(plain.notices, ElementsAre(HasSubstr("taken as seconds; --time-unit")));

    const Converted starpu(paje("ctype Mn 0 \"Memory Node\"\nctype W P Worker\n" + event));
    EXPECT_EQ(starpu.trace.definitions.clock.offset, 1'500'000);
    EXPECT_THAT(starpu.notices, ElementsAre(HasSubstr("taken as milliseconds")));

    sources::Request request;
    request.options.time_unit = "us";
    const Converted told(paje(event), request);
    EXPECT_EQ(told.trace.definitions.clock.offset, 1500);
    EXPECT_THAT(told.notices, IsEmpty());
    request.options.time_unit = "weeks";
    EXPECT_THAT(refusal_of(paje(event), request), HasSubstr("--time-unit takes ns, us, ms or s"));
}

TEST(Paje, NamesALineThatCannotBeRead) {
    const std::string good = paje("event 1 S p go\n");
    const std::string place = fmt::format("log, line {}: ", std::count(good.begin(), good.end(), '\n') + 1);
    for (const auto& [line, cause] :
         std::map<std::string, std::string>{{"99 1 p", "no %EventDef has the id \"99\""},
                                            {"set 1 p S", "this PajeSetState lacks its field Value"},
                                            {"set 1,5 p S r", "the time \"1,5\" is not a number"},
                                            {"= 1 V p much", "the value \"much\" is not a number"},
                                            {"set 1 p S \"r", "a double quote is not closed"}}) {
        EXPECT_THAT(refusal_of(good + line), HasSubstr(place + cause));
        const Converted log(good + line + "\nevent 2 S p on\n", salvaging());
        EXPECT_THAT(log.events(0, paje_second), ElementsAre("1 Thread State: go", "2 Thread State: on"));
        EXPECT_THAT(log.losses, ElementsAre("lines that cannot be read, skipped: 1 in log"));
    }
    EXPECT_THAT(refusal_of(event_def("PopState", "1", "Time Type")), HasSubstr("PajePopState has no field Container"));
}

} // namespace
} // namespace froom::test
