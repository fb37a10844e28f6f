#include "sources/converted.hpp"

#include <filesystem>

namespace froom::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr Ticks spark_millisecond = 1'000'000;

/// A line of a log, with single quotes for double ones.
std::string spark(const std::string& kind, const std::string& members) {
    std::string line = fmt::format("{{'Event':'SparkListener{}',{}}}\n", kind, members);
    std::replace(line.begin(), line.end(), '\'', '"');
    return line;
}

std::string task(const std::string& kind, int id, int launch, int finish, const std::string& more = "") {
    return spark(kind, fmt::format("'Stage ID':3,'Task Info':{{'Task ID':{},'Executor ID':'1','Host':'n02',"
                                   "'Launch Time':{},'Finish Time':{}}}{}",
                                   id, launch, finish, more));
}

TEST(Spark, MakesRegionsOfJobsStagesAndTasks) {
    const std::string stage = "'Stage Info':{'Stage ID':3,'Stage Name':'count','Submission Time':3";
    const Converted log(
        spark("LogStart", "'Spark Version':'3.5.0'") +
        spark("EnvironmentUpdate", "'Spark Properties':{'spark.driver.host':'n01'}") +
        spark("ApplicationStart", "'App Name':'words','Timestamp':1") +
        spark("JobStart", "'Job ID':0,'Submission Time':2,'Stage IDs':[3]") + spark("StageSubmitted", stage + "}") +
        task("TaskStart", 7, 4, 0) +
        task("TaskEnd", 7, 4, 6,
             ",'Task End Reason':{'Reason':'Success'},'Task Metrics':"
             "{'Executor CPU Time':15,'JVM GC Time':1,'Input Metrics':{'Bytes Read':80},'Updated Blocks':[]}") +
        spark("StageCompleted", stage + ",'Completion Time':7}") +
        spark("JobEnd", "'Job ID':0,'Completion Time':8,'Job Result':{'Result':'JobSucceeded'}"));
    EXPECT_THAT(log.locations(), ElementsAre("Driver/Application", "Driver/Jobs", "Driver/Stages", "Executor 1/Tasks"));
    EXPECT_THAT(log.events(0, spark_millisecond), ElementsAre("1 Spark event: ApplicationStart [App Name='words']"));
    EXPECT_THAT(log.events(1, spark_millisecond),
                ElementsAre("2 > Job 0 [Job ID=0] [Stage IDs='[3]']", "8 < Job 0 [Result='JobSucceeded']"));
    EXPECT_THAT(log.events(2, spark_millisecond), ElementsAre("3 > Stage 3: count [Stage ID=3]", "7 < Stage 3: count"));
    EXPECT_THAT(log.events(3, spark_millisecond),
                ElementsAre("4 > Task of stage 3 [Task ID=7] [Stage ID=3]",
                            "6 Executor CPU Time=15, JVM GC Time=1, Input: Bytes Read=80",
                            "6 < Task of stage 3 [Reason='Success']"));
    Lines units;
    for (const MetricMember& member : log.trace.definitions.metric_members) {
        units.push_back(fmt::format("1e{} {}", member.exponent, log.text(member.unit)));
    }
    EXPECT_THAT(units, ElementsAre("1e-9 s", "1e-3 s", "1e0 B"));
    EXPECT_EQ(log.nodes_above(0), "/machine:machine/node:n01");
    EXPECT_EQ(log.nodes_above(3), "/machine:machine/node:n02");
    EXPECT_EQ(log.trace.anchor.creator, "Spark 3.5.0");
    EXPECT_EQ(log.trace.definitions.clock.realtime, spark_millisecond);
    EXPECT_THAT(log.warnings, IsEmpty());
}

TEST(Spark, GivesEachRunningTaskALaneWithItsMetrics) {
    const auto ended = [](int id, int launch, int finish) {
        return task("TaskEnd", id, launch, finish, fmt::format(",'Task Metrics':{{'n':{}}}", id));
    };
    const Converted log(ended(2, 2, 5) + ended(3, 5, 5) + ended(1, 1, 9) + ended(4, 5, 9));
    ASSERT_THAT(log.locations(), ElementsAre("Executor 1/Tasks", "Executor 1/Tasks (lane 2)"));
    const auto start = [](int time, int id) {
        return fmt::format("{} > Task of stage 3 [Task ID={}] [Stage ID=3]", time, id);
    };
    EXPECT_THAT(log.events(0, spark_millisecond), ElementsAre(start(1, 1), "9 n=1", "9 < Task of stage 3"));
    EXPECT_THAT(log.events(1, spark_millisecond),
                ElementsAre(start(2, 2), "5 n=2", "5 < Task of stage 3", start(5, 3), "5 n=3", "5 < Task of stage 3",
                            start(5, 4), "9 n=4", "9 < Task of stage 3"));
}

TEST(Spark, CountsTasksThatEndTwiceOrNever) {
    const Converted log(task("TaskStart", 1, 1, 0) + task("TaskEnd", 1, 1, 2) + task("TaskEnd", 1, 1, 3) +
                        task("TaskStart", 2, 4, 0) + spark("ExecutorRemoved", "'Timestamp':6,'Executor ID':'1'") +
                        spark("ApplicationEnd", "'Timestamp':9"));
    EXPECT_THAT(log.events(1, spark_millisecond),
                ElementsAre(HasSubstr("1 > Task"), "2 < Task of stage 3", HasSubstr("4 > Task"),
                            "6 Spark event: ExecutorRemoved [Executor ID='1']",
                            "6 < Task of stage 3 [Unfinished='true']"));
    EXPECT_THAT(log.notices, ElementsAre("ends of a task that had ended already, skipped: 1 in log"));
    EXPECT_THAT(log.warnings, ElementsAre("tasks that never end, ended with their executor or with the log: 1 in log"));
}

TEST(Spark, SkipsALastLineThatIsCutShort) {
    const Converted log(task("TaskEnd", 1, 1, 2) + task("TaskEnd", 2, 3, 4).substr(0, 50));
    EXPECT_EQ(log.events(0).size(), 2);
    EXPECT_THAT(log.warnings, ElementsAre("last lines that are cut short, skipped: 1 in log"));
}

TEST(Spark, RefusesABrokenLineElsewhereUnlessItIsToBeSalvaged) {
    const std::string text = task("TaskEnd", 1, 1, 2) + "{\"Event\":\n" + task("TaskEnd", 2, 3, 4);
    EXPECT_THAT(refusal_of(text), HasSubstr("log, line 2: the JSON text ends early"));
    const Converted log(text, salvaging());
    EXPECT_EQ(log.events(0).size(), 4);
    EXPECT_THAT(log.losses, ElementsAre("lines that cannot be read, skipped: 1 in log"));
}

TEST(Spark, ReadsTheNumberedPartsOfARollingLog) {
    const Scratch folder;
    EXPECT_FALSE(sources::is_source_folder(folder.path()));
    put_file(folder / "events_1_app", task("TaskEnd", 9, 1, 2));
    put_file(folder / "events_1_app.compact", spark("LogStart", "'Spark Version':'3.5.0'"));
    put_file(folder / "events_2_app", spark("JobStart", "'Job ID':0,'Submission Time':2"));
    put_file(folder / "events_10_app", spark("JobEnd", "'Job ID':0,'Completion Time':8"));
    put_file(folder / "appstatus_app", "");
    put_file(folder / ".events_2_app.crc", "crc");
    ASSERT_TRUE(sources::is_source_folder(folder.path()));
    const Converted log(sources::Request{folder.path()});
    EXPECT_THAT(log.locations(), ElementsAre("Driver/Jobs"));
    EXPECT_THAT(log.events(0, spark_millisecond), ElementsAre("2 > Job 0 [Job ID=0]", "8 < Job 0"));
    EXPECT_THAT(log.warnings, ElementsAre("missing parts of a rolling Spark log: 7 in log"));
}

} // namespace
} // namespace froom::test
