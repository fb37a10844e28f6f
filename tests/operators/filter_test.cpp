#include "operators/filter/filter_file.hpp"
#include "operators/operating.hpp"

namespace froom::test {
namespace filter_tests {
namespace {

using enum EventType;
using operators::FilterFile;

TEST(Filter, DropsCallsButKeepsTheirChildrenAndCommunication) {
    Sample run = with_ranks(2);
    run.on(0).enter(0, "main").enter(10, "std::sort").call(11, 12, "less").send(13, 1).leave(20, "std::sort");
    run.on(0).call(21, 22, "operator[]").leave(30, "main");
    const Operated left = operate(run, {Filter{.drop_regions = {"std::*", "operator[]", "absent"}}});
    EXPECT_EQ(left.lines(0), (Lines{"0 Enter main", "11 Enter less", "12 Leave less", "13 MpiSend 1 MPI_COMM_WORLD 0 8",
                                    "30 Leave main"}));
    EXPECT_EQ(left.names(left.definitions.regions), (Lines{"main", "less"}));
    EXPECT_EQ(left.said, "notice: events dropped by the filter: 4 in sample\n"
                         "warning: --drop-regions: 'absent' matches no region\n");
}

TEST(Filter, DropsShortCallsWithTheirSynchronousMetrics) {
    Sample run = with_ranks(1);
    const auto cycles = add_counter(run, "cycles", OTF2_METRIC_SYNCHRONOUS);
    const auto power = add_counter(run, "power", OTF2_METRIC_ASYNCHRONOUS);
    run.on(0).add(reading(0, cycles, 1)).enter(0, "exact").add(reading(1, power, 9)).add(reading(1, cycles, 2));
    run.on(0).enter(1, "brief").add(reading(5, cycles, 3)).add(reading(10, cycles, 4)).leave(10, "brief");
    run.on(0).add(reading(10, cycles, 5)).leave(10, "exact").enter(11, "never_left");
    const Operated left = operate(run, {Filter{.min_duration = "10ns"}});
    EXPECT_EQ(outline(left, 0),
              (Lines{"0 Metric", "0 Enter", "1 Metric", "5 Metric", "10 Metric", "10 Leave", "11 Enter"}));
    EXPECT_EQ(left.events[0][2], reading(1, power, 9));
    EXPECT_EQ(left.events[0][4], reading(10, cycles, 5));
    EXPECT_EQ(left.names(left.definitions.regions), (Lines{"exact", "never_left"}));
}

TEST(Filter, RemovesAnAttributeThatOnlyShortCallsHad) {
    Sample run = with_ranks(1);
    const auto note = run.definitions.attributes.add({run.text("note"), run.text(""), OTF2_TYPE_STRING});
    for (const auto& [end, text] : {std::pair<Ticks, const char*>{1, "short"}, {100, "long"}}) {
        run.on(0).enter(1, "f");
        run.events[0].back().attributes = {{note, Value::of(run.text(text))}};
        run.on(0).leave(end, "f");
    }
    const Operated left = operate(run, {Filter{.min_duration = "10ns"}});
    EXPECT_EQ(left.lines(0), (Lines{"1 Enter f [note=long]", "100 Leave f"}));
    EXPECT_THAT(strings_of(left), Not(Contains("short")));
}

TEST(Filter, TakesRegionsOutOfCallingContexts) {
    Sample run = with_ranks(1);
    add_context_chain(run, {"main", "wrapper", "solve", "helper"});
    run.on(0).add({CallingContextEnter, 0, {0, 2}}).add({CallingContextEnter, 1, {1, 2}});
    run.on(0).add({CallingContextSample, 2, {3, 3, undefined32}}).add({CallingContextLeave, 3, {1}});
    run.on(0).add({CallingContextLeave, 4, {0}});
    const Operated left = operate(run, {Filter{.drop_regions = {"wrapper", "helper"}}});
    EXPECT_EQ(context_lines(left, 0), (Lines{"0 Enter main 2", "2 Sample main/solve 2", "4 Leave main"}));
    EXPECT_EQ(left.names(left.definitions.regions), (Lines{"main", "solve"}));
}

TEST(Filter, DropsKindsOfRecordsWithTheirDefinitionsAndPromises) {
    Sample run = with_ranks(2);
    run.anchor.set_property("OTF2::MPI_COMMUNICATION_COMPLETE", "true");
    const auto file =
        run.definitions.io_handles.add({run.text("data"), run.definitions.io_files.add({run.text("/data")})});
    run.on(0).enter(0, "main").add(reading(1, add_counter(run, "power", OTF2_METRIC_ASYNCHRONOUS), 9));
    run.on(0).add({IoCreateHandle, 2, {file.id}}).send(3, 1).leave(4, "main");
    const Operated left = operate(run, {Filter{.drop_records = {"metrics, IO"}}});
    EXPECT_EQ(outline(left, 0), (Lines{"0 Enter", "3 MpiSend", "4 Leave"}));
    EXPECT_EQ(left.definitions.metric_members.size() + left.definitions.io_files.size(), 0);
    EXPECT_EQ(*left.anchor.property("OTF2::MPI_COMMUNICATION_COMPLETE"), "true");
    EXPECT_EQ(*operate(run, {Filter{.drop_records = {"mpi"}}}).anchor.property("OTF2::MPI_COMMUNICATION_COMPLETE"),
              "false");
    EXPECT_THAT(refusal(run, {Filter{.drop_records = {"metrix"}}}), HasSubstr("The kinds are: metrics, io"));
}

TEST(Filter, ReadsAFilterFile) {
    const Scratch scratch;
    Sample run = with_ranks(1);
    run.add_region("library", "/usr/include/vector", 1);
    run.on(0).call(0, 1, "library").call(2, 3, "tiny_a").call(4, 5, "tiny_b");
    put_file(scratch / "f",
             "SCOREP_FILE_NAMES_BEGIN EXCLUDE /usr/* SCOREP_FILE_NAMES_END\n"
             "SCOREP_REGION_NAMES_BEGIN EXCLUDE tiny_* typo INCLUDE *_b library SCOREP_REGION_NAMES_END");
    const Operated left = operate(run, {Filter{.file = scratch / "f"}});
    EXPECT_EQ(left.lines(0), (Lines{"4 Enter tiny_b", "5 Leave tiny_b"}));
    EXPECT_THAT(left.said, HasSubstr("'typo' matches no region"));
    EXPECT_THAT(refusal(run, {Filter{.file = scratch / "absent"}}), HasSubstr(scratch / "absent"));
}

TEST(FilterFile, LetsTheLastRuleDecideAcrossMangledAndPlainNames) {
    FilterFile file("\xEF\xBB\xBF# generated\r\nSCOREP_REGION_NAMES_BEGIN\r\n  EXCLUDE *  # all\r\n"
                    "  INCLUDE\u00A0MANGLED _Z3foo*\r\n    DEMANGLED int\\ main* a\\#b\r\n\tEXCLUDE foo(char)\r\n"
                    "SCOREP_REGION_NAMES_END\r\n",
                    "f");
    EXPECT_TRUE(file.excludes("bar()", "_Z3barv", ""));
    EXPECT_FALSE(file.excludes("foo(int)", "_Z3fooi", ""));
    EXPECT_TRUE(file.excludes("foo(char)", "_Z3fooc", ""));
    EXPECT_FALSE(file.excludes("int main()", "main", ""));
    EXPECT_FALSE(file.excludes("a#b", "", ""));
}

TEST(FilterFile, NamesTheLineOfAMistake) {
    const auto error = [](const std::string& text) {
        try {
            const FilterFile file(text, "f");
        } catch (const Error& thrown) {
            return std::string(thrown.what());
        }
        return std::string();
    };
    const std::string begin = "\nSCOREP_REGION_NAMES_BEGIN\n";
    EXPECT_THAT(error("\nEXCLUDE foo"), HasSubstr("f, line 2: 'EXCLUDE' stands outside a block"));
    EXPECT_THAT(error(begin + "exclude foo"), HasSubstr("line 3: 'exclude' stands before any rule"));
    EXPECT_THAT(error(begin + "EXCLUDE foo \\\n"), HasSubstr("line 3: a backslash"));
    EXPECT_THAT(error(begin + "SCOREP_FILE_NAMES_END"), HasSubstr("End the block with SCOREP_REGION_NAMES_END"));
    EXPECT_THAT(error(begin + "EXCLUDE foo"), HasSubstr("ends inside a block"));
    EXPECT_THAT(error(std::string("S\0C\0", 4)), HasSubstr("UTF-8"));
}

} // namespace
} // namespace filter_tests
} // namespace froom::test
