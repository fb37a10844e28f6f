#include "metrics/converted.hpp"

namespace froom::test {
namespace {

/// 2026-05-18T14:07:03Z
constexpr Nanoseconds afternoon = 1'779'113'223'000'000'000;
constexpr Nanoseconds one_hour = 3'600'000'000'000;

Converted with_times(const Lines& times, const SourceOptions& options = {}, const std::string& zone = "UTC") {
    return Converted(fmt::format("time;a\n{};1\n", fmt::join(times, ";1\n")), options, zone);
}

TEST(CsvTimes, EverySpellingOfAMomentIsExact) {
    for (const char* time :
         {"2026-05-18T14:07:03.25Z", "2026-05-18 14:07:03,250", "2026-05-18T16:07:03.25+02:00",
          "2026-05-18 10:37:03.25 -0330", "2026-05-18 14:07:03.25 UTC", "2026/05/18 14:07:03.250",
          "18.05.2026 14:07:03,25", "18.5.26 14:07:03.25", "18/05/2026 14:07:03.25", "5/18/2026 2:07:03.25 PM",
          "18 May 2026 14:07:03.25", "Mon May 18 14:07:03.25 UTC 2026", "20260518T140703.25Z", "1779113223.25",
          "1779113223,25", "1779113223250", "1779113223250000", "1779113223250000000"}) {
        const Converted read = with_times({time});
        EXPECT_EQ(read.start, afternoon + 250'000'000) << time << read.error;
    }
    EXPECT_EQ(with_times({"1779113223.000000001"}).start, afternoon + 1);
    EXPECT_EQ(with_times({"5/18/2026 12:07:03 AM"}).start, afternoon - 14 * one_hour);
}

TEST(CsvTimes, RowsOfOneMinuteDifferByTheirSecondsAndZones) {
    EXPECT_EQ(
        with_times({"2026-05-18 14:07:03.5Z", "2026-05-18 14:07:59,75Z", "2026-05-18 14:07:04Z",
                    "2026-05-18 14:07:03.5-01:00", "2026-05-18 14:07:61-01:00"})
            .lines,
        (Lines{"log/metrics a[] 0=1", "log/metrics a[] 0.5=1", "log/metrics a[] 56.25=1", "log/metrics a[] 3600=1"}));
}

TEST(CsvTimes, DateAndTimeMayBeTwoColumns) {
    EXPECT_EQ(Converted("Time,a,Date\n14:07:03,1,2026-05-18\n").start, afternoon);
}

TEST(CsvTimes, TheWallClockWinsOverOtherTimesUnlessOneIsNamed) {
    const std::string text = "epoch,time [ms],wall_time\n1,250,1779113223\n";
    EXPECT_EQ(Converted(text).start, afternoon);
    EXPECT_THAT(Converted(text, {.time_column = "Time"}).lines, testing::Contains("log/metrics epoch[] 0.25=1"));
}

TEST(CsvTimes, ATimeWithoutAZoneIsInTheGivenOneOrSaidToBeLocal) {
    const Converted berlin = with_times({"2026-05-18 16:07:03"}, {}, "Europe/Berlin");
    EXPECT_EQ(berlin.start, afternoon);
    EXPECT_EQ(berlin.notices, "");
    EXPECT_EQ(with_times({"2026-05-18 14:07:03Z"}, {}, "Europe/Berlin").start, afternoon);
    EXPECT_THAT(with_times({"2026-05-18 14:07:03"}, {}, "").notices, testing::HasSubstr("local time"));
}

TEST(CsvTimes, AZoneThatTheFileStatesHolds) {
    for (const char* text : {
             "time (UTC),a\n2026-05-18 14:07:03,1\n",
             "timestamp_utc,a\n2026-05-18 14:07:03,1\n",
             "time,a\nUTC+2,W\n2026-05-18 16:07:03,1\n",
             "time,a\n2026-05-18 16:07:03 CEST,1\n",
             "# Time zone: America/New_York\ntime,a\n2026-05-18 10:07:03,1\n",
             "time,tz,a\n2026-05-18 23:07:03,+09:00,1\n",
             "Dstat 0.8.0 CSV output\nCmdline:,dstat,Date:,18 May 2026 16:07:02 CEST\ntime,a\n18-05 16:07:03,1\n",
         }) {
        const Converted read(text, {}, "");
        EXPECT_EQ(read.start, afternoon) << text << read.error;
        EXPECT_THAT(read.notices, testing::Not(testing::HasSubstr("local time"))) << text;
    }
    EXPECT_THAT(Converted("time [CST],a\n2026-05-18 14:07:03,1\n", {}, "").notices, testing::HasSubstr("'CST'"));
}

TEST(CsvTimes, AStrayTimeIsCountedAndDoesNotStretchTheAxis) {
    for (const char* stray : {"0", "1970-01-01 00:00:00", "0001-01-01 00:00:00", "2099-12-31 00:00:00", "1000000000"}) {
        for (const char* unit : {"", "s"}) {
            const Converted read = with_times({stray, "1779113223", "1779113224"}, {.time_unit = unit});
            EXPECT_EQ(read.start, afternoon) << stray << read.error;
            EXPECT_EQ(read.lines, (Lines{"log/metrics a[] 0=1", "log/metrics a[] 1=1"})) << stray;
            EXPECT_THAT(read.warnings, testing::HasSubstr("skipped: 1")) << stray;
        }
    }
    EXPECT_THAT(with_times({"1", "2", "1779113223", "1779113224"}, {.time_unit = "s"}).error,
                testing::HasSubstr("line 4: the time '1779113223' has a date"));
}

TEST(CsvTimes, ALaterRowSettlesDayAndMonth) {
    EXPECT_EQ(with_times({"05/12/2026 14:07:03", "05/13/2026 00:00:00"}).start, afternoon - 144 * one_hour);
    EXPECT_EQ(with_times({"12/05/2026 14:07:03", "13/05/2026 00:00:00"}).start, afternoon - 144 * one_hour);
    EXPECT_EQ(with_times({"05/12/2026 14:07:03"}, {.date_order = "mdy"}).start, afternoon - 144 * one_hour);
    EXPECT_EQ(with_times({"26/05/18 14:07:03"}, {.date_order = "ymd"}).start, afternoon);
}

TEST(CsvTimes, TheYearGoesOnAtNewYear) {
    EXPECT_EQ(with_times({"31-12 23:59:59", "01-01 00:00:01"}, {.year = "2026"}).lines,
              (Lines{"log/metrics a[] 0=1", "log/metrics a[] 2=1"}));
}

TEST(CsvTimes, TimesWithoutADateGiveNoWallClock) {
    const Converted elapsed = with_times({"500", "1500"}, {.time_unit = "ms"});
    EXPECT_EQ(elapsed.lines, (Lines{"log/metrics a[] 0.5=1", "log/metrics a[] 1.5=1"}));
    EXPECT_EQ(elapsed.start, std::nullopt);
    EXPECT_EQ(with_times({"23:59:59", "00:00:01"}).lines,
              (Lines{"log/metrics a[] 86399=1", "log/metrics a[] 86401=1"}));
}

TEST(CsvTimes, WhatIsAmbiguousNamesItsOption) {
    for (const auto& [times, remedy] : std::vector<std::pair<Lines, std::string>>{
             {{"01/02/2026 10:00:00"}, "--date-order"},
             {{"18/05/26 10:00:00"}, "--date-order"},
             {{"13/05/2026 10:00:00", "05/14/2026 10:00:00"}, "--date-order"},
             {{"18-05 10:00:00"}, "--year"},
             {{"46160.5"}, "--time-unit"},
             {{"2026-05-18 10:00:00 CST"}, "--timezone"},
             {{"2026-02-30 10:00:00"}, "not a date"},
         }) {
        EXPECT_THAT(with_times(times, {}, "").error,
                    testing::AllOf(testing::HasSubstr(remedy), testing::HasSubstr(", line ")));
    }
    EXPECT_THAT(with_times({"2026-10-25 02:30:00"}, {}, "Europe/Berlin").error, testing::HasSubstr("repeat this time"));
}

} // namespace
} // namespace froom::test
