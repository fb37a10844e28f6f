#include "metrics/converted.hpp"
#include "sources/metrics/csv_rows.hpp"

#include <random>

namespace froom::test {
namespace {

using namespace std::string_literals;
using testing::AllOf;
using testing::HasSubstr;

TEST(CsvForms, EverySpellingOfOneTableGivesTheSameSeries) {
    const Lines expected{"n1/metrics load[] 0=1.5", "n1/metrics mem[MB] 0=12345", "n1/metrics load[] 1=-2.25",
                         "n1/metrics mem[MB] 1=1234.5"};
    const std::string rows = "1800000000,n1,1.5,12345\n1800000001,n1,-2.25,1234.5\n";
    const std::string header = "time,host,load,mem [MB]\n";
    const Lines spellings{
        header + rows,
        "\ufefftime,host,load,mem [MB]\r\n1800000000,n1,1.5,12345\r\n1800000001,n1,-2.25,1234.5",
        "time,host,load,mem [MB]\r1800000000,n1,1.5,12345\r\r1800000001,n1,-2.25,1234.5\r",
        "Report,,,\n,,,\nExported,2026-01-02\nInterval,1\n" + header + rows + ",,,\n",
        "# Exported: today\n# " + header + rows,
        "Details,,Values,\n" + header + rows,
        "time,host,load,mem\n,,-,MB\n" + rows,
        "time,host,load,mem\nseconds,,-,[MB]\n" + rows,
        "time,host,load,mem (MB)\n" + rows,
        "sep=|\ntime|host|load|mem [MB]\n1800000000|n1|1.5|12345\n1800000001|n1|-2.25|1234.5\n",
        "Zeit;Host;load;mem [MB]\n1800000000,0;n1;1,5;12.345\n1800000001,0;n1;\u22122,25;1.234,5\n",
        "time\tHost Name\tload\tmem\n1800000000\tn1\t15e-1\t12 345 MB\n1800000001\tn1\t-2.25\t1234.5MB\n",
        "\"time\", \"host\", \"load\", \"mem [MB]\",\n1800000000, n1 , 1.5, \"12,345\",\n"s +
            "1800000001, \"n1\", -2.25, \"1,234.5\",\n",
        "time host load mem [MB]\n1800000000 n1 1.5 12345\n1800000001 n1 -2.25 1234.5\n",
        "time                 Host Name  load   mem\n2027-01-15 08:00:00  n1         1.5    12345 MB\n"s +
            "2027-01-15 08:00:01  n1         -2.25  1234.5 MB\n",
        "Nodes of job 7\n# time                host  load    mem\n                                     MB\n"s +
            "------------------- ----- ----- ------\n2027-01-15 08:00:00    n1   1,5  12345\n" +
            "2027-01-15 08:00:01    n1 -2,25 1234,5\n",
        header + "1800000001,n1,-2.25,1234.5\n1800000000,n1,1.5,12345\n",
        header + "1800000000,n1,1.5,12345\n" + header + "1800000001,n1,-2.25,1234.5\n",
        header + "1800000000,n1,1.5,12345\nlogger,was,restarted,here\n1800000001,n1,-2.25,1234.5\n",
        "time,host,metric,value,unit\n1800000000,n1,load,1.5,\n1800000000,n1,mem,12345,MB\n"s +
            "1800000001,n1,load,-2.25,\n1800000001,n1,mem [MB],1234.5,\n",
    };
    for (const std::string& text : spellings) {
        const Converted read(text);
        EXPECT_EQ(read.lines, expected) << text << read.error;
        EXPECT_EQ(read.warnings, "") << text;
    }
}

TEST(CsvForms, SadfsDevicesAndUnitsAreKnownInAnyLetterCase) {
    const std::string row = "n1;1;2026-01-02 03:04:05 UTC;sda;7;8\n";
    EXPECT_EQ(Converted("# hostname;interval;timestamp;dev;tps;rkB/s\n" + row).lines,
              (Lines{"n1/dev sda tps[1/s] 0=7", "n1/dev sda rkB/s[KiB/s] 0=8"}));
    EXPECT_EQ(Converted("# HOSTNAME;INTERVAL;TIMESTAMP;DEV;TPS;RKB/S\n" + row).lines,
              (Lines{"n1/DEV sda TPS[1/s] 0=7", "n1/DEV sda RKB/S[KiB/s] 0=8"}));
}

TEST(CsvForms, NvidiaSmiHasALocationForEachGpuAndCountsItsGaps) {
    const Converted read("timestamp, index, name, power.draw [W], fan.speed [%]\n"
                         "2026/05/18 10:00:00.250, 0, A100, 61.5 W, [N/A]\n"
                         "2026/05/18 10:00:00.252, 1, A100, 70.25 W, [Not Supported]\n"
                         "2026/05/18 10:00:01.250, 0, A100, [N/A], 30 %\n");
    EXPECT_EQ(read.lines, (Lines{"log/index 0, A100 power.draw[W] 0=61.5", "log/index 0, A100 fan.speed[%] 1=30",
                                 "log/index 1, A100 power.draw[W] 0.002=70.25"}));
    EXPECT_THAT(read.notices, HasSubstr("left as gaps: 3"));
}

TEST(CsvForms, DstatGivesItsHostItsYearAndItsGroups) {
    const Converted read(R"("Dstat 0.8.0 CSV output"
"Host:","n7",,,,"User:","root"
"Cmdline:","dstat --output d.csv -tcd",,,,"Date:","31 Dec 2026 23:59:59 UTC"
"system","total cpu usage",,"dsk/total",
"time","total cpu usage:usr","sys","read","writ"
31-12 23:59:59,1.500,2,3,
01-01 00:00:00,,,,4096
)");
    EXPECT_EQ(read.lines, (Lines{"n7/metrics total cpu usage:usr[%] 0=1.5", "n7/metrics total cpu usage:sys[%] 0=2",
                                 "n7/metrics dsk/total:read[B/s] 0=3", "n7/metrics dsk/total:writ[B/s] 1=4096"}));
    EXPECT_EQ(read.start, 1'798'761'599'000'000'000);
}

TEST(CsvForms, ASecondHeaderRowDividesTheFirst) {
    const Lines expected{"log/metrics CPU:min[] 0=1", "log/metrics CPU:max[] 0=2", "log/metrics GPU:min[] 0=3"};
    EXPECT_EQ(Converted("time,CPU,,GPU\n,min,max,min\n1800000000,1,2,3\n").lines, expected);
    EXPECT_EQ(Converted(",CPU,,GPU\ntime,min,max,min\n1800000000,1,2,3\n").lines, expected);
}

TEST(CsvForms, SeveralTablesHaveTheirOwnColumns) {
    EXPECT_EQ(Converted("time,a\n1800000000,1\n\nDisks\nb,c,when\n2,3,2027-01-15 08:00:01\n").lines,
              (Lines{"log/metrics a[] 0=1", "log/metrics b[] 1=2", "log/metrics c[] 1=3"}));
}

TEST(CsvForms, TheHeaderOfAnEmptyTableIsNoPartOfTheNext) {
    EXPECT_EQ(Converted("time,a,b\ntime,c,MHz\n1800000000,1,2\n").lines,
              (Lines{"log/metrics c[] 0=1", "log/metrics MHz[] 0=2"}));
}

TEST(CsvForms, SadfMayGainCpusWithinATable) {
    EXPECT_EQ(
        Converted("# hostname;interval;timestamp;INTR;CPU*\nn1;1;1800000000;sum;1.00\n"
                  "n1;-1;1800000001;LINUX-RESTART\t(1 CPU)\nn1;1;1800000002;sum;2.00;3.00\n")
            .lines,
        (Lines{"n1/INTR sum intr/s[1/s] 0=1", "n1/INTR sum intr/s[1/s] 2=2", "n1/INTR sum intr/s CPU0[1/s] 2=3"}));
}

TEST(CsvColumns, CpuNumbersDevicesOnlyWhereItTellsRowsApart) {
    EXPECT_EQ(Converted("time,cpu,mhz\n1800000000,0,900\n1800000000,1,950\n").lines,
              (Lines{"log/cpu 0 mhz[] 0=900", "log/cpu 1 mhz[] 0=950"}));
    EXPECT_EQ(Converted("time,host,cpu\n1800000000,a,10\n1800000000,b,20\n").lines,
              (Lines{"a/metrics cpu[] 0=10", "b/metrics cpu[] 0=20"}));
    EXPECT_EQ(Converted("time,rack,kw\n1800000000,north,1\n1800000000,south,2\n").lines,
              (Lines{"log/rack north kw[] 0=1", "log/rack south kw[] 0=2"}));
}

TEST(CsvColumns, ASummaryRowIsASeriesBesideThoseOfTheDevices) {
    const Lines expected{"log/CPU all x[] 0=50", "log/CPU all x[] 1=51", "log/CPU 0 x[] 0=10",
                         "log/CPU 0 x[] 1=11",   "log/CPU 4 x[] 0=90",   "log/CPU 4 x[] 1=91"};
    EXPECT_EQ(Converted("Linux 6.1.0 (log) 01/15/2027 _x86_64_ (8 CPU)\n\n12:00:00 AM  CPU   x\n12:00:00 AM  all  50\n"
                        "12:00:00 AM    0  10\n12:00:00 AM    4  90\n\n12:00:00 AM  CPU   x\n12:00:01 AM  all  51\n"
                        "12:00:01 AM    0  11\n12:00:01 AM    4  91\n\nAverage:     CPU   x\nAverage:     all  50\n")
                  .lines,
              expected);
    // turbostat repeats its header, and gives each row a time of its own.
    const std::string header = "Time_Of_Day_Seconds\tCore\tCPU\tx\n";
    EXPECT_EQ(
        Converted(header + "1800000000.002\t-\t-\t50\n1800000000.0\t0\t0\t10\n1800000000.001\t0\t4\t90\n" + header +
                  "1800000001.002\t-\t-\t51\n1800000001.0\t0\t0\t11\n1800000001.001\t0\t4\t91\n")
            .lines,
        (Lines{"log/Core all, CPU all x[] 0.002=50", "log/Core all, CPU all x[] 1.002=51", "log/Core 0, CPU 0 x[] 0=10",
               "log/Core 0, CPU 0 x[] 1=11", "log/Core 0, CPU 4 x[] 0.001=90", "log/Core 0, CPU 4 x[] 1.001=91"}));
    EXPECT_EQ(Converted("time,host,x\n1800000000,a,1\n1800000000,Total,1\n").lines,
              (Lines{"a/metrics x[] 0=1", "log/all hosts x[] 0=1"}));
    EXPECT_EQ(Converted("time,cpu\n1800000000,-\n1800000001,20\n1800000002,-\n1800000003,20\n").lines,
              (Lines{"log/metrics cpu[] 0=20", "log/metrics cpu[] 2=20"}));
}

TEST(CsvForms, CellsThatAreAlignedBelongToTheNameAboveThem) {
    const Converted dmon("#Date       Time        gpu    pwr   temp\n#YYYYMMDD   HH:MM:SS    Idx      W      C\n"
                         " 20270115   08:00:00      3     61      -\n 20270115   08:00:01      3            41\n");
    EXPECT_EQ(dmon.lines, (Lines{"log/gpu 3 pwr[W] 0=61", "log/gpu 3 temp[C] 1=41"}));
    EXPECT_EQ(dmon.start, 1'800'000'000'000'000'000);
    const Converted vmstat("procs --cpu-- -----timestamp-----\n r  b  sy  id                 CET\n"
                           " 1  0   2  98 2027-01-15 09:00:00\n",
                           {}, "");
    EXPECT_EQ(vmstat.lines.at(3), "log/metrics id[] 0=98");
    EXPECT_EQ(vmstat.start, dmon.start);
    EXPECT_THAT(Converted("time free memory\n1800000000 1\n").error, HasSubstr("one word over each column"));
}

TEST(CsvForms, LikwidHasASeriesForEachHardwareThread) {
    EXPECT_EQ(
        Converted("# HWThreads,2,5\n# GID,MetricsCount,CpuCount,Total runtime [s],Clock [MHz],CPI\n"
                  "# GID,EventCount,CpuCount,Total runtime [s],INSTR\n1,2,2,1.5,24,23,0.7,0.9\n2,1,2,2.5,7,8\n")
            .lines,
        (Lines{"log/HWThread 2 Clock[MHz] 1.5=24", "log/HWThread 2 CPI[] 1.5=0.7", "log/HWThread 2 INSTR[] 2.5=7",
               "log/HWThread 5 Clock[MHz] 1.5=23", "log/HWThread 5 CPI[] 1.5=0.9", "log/HWThread 5 INSTR[] 2.5=8"}));
}

TEST(CsvLosses, ARepeatedHeaderRepeatsNoWarning) {
    EXPECT_EQ(Converted("time,a,b\n1800000000,x,1\ntime,a,b\n1800000001,y,1\ntime,a,b\n1800000002,z,1\n").warnings,
              "cells of 'a' that are no numbers (the first: 'x' on line 2), skipped: 3 in log\n");
}

TEST(CsvLosses, AValueAfterAGapIsMarked) {
    EXPECT_EQ(Converted("time,a,b\n1800000000,1,-\n1800000002,3,4\n1800000001,[N/A],2\n1800000003,5,\n1800000003,,6\n")
                  .after_gaps,
              Lines{"log/metrics a[] 2=3"});
}

TEST(CsvOptions, ColumnsWithALabelReplaceAHeader) {
    const std::string text = "time,a\n1800000000,1\n";
    EXPECT_EQ(Converted(text, {.columns = {"log=time,b"}}).lines, Lines{"log/metrics b[] 0=1"});
    EXPECT_EQ(Converted(text, {.columns = {"time,b"}}).lines, Lines{"log/metrics a[] 0=1"});
    EXPECT_EQ(Converted("time,a\n1800000000,,2\n", {.columns = {"time,b,c"}}).lines, Lines{"log/metrics c[] 0=2"});
}

TEST(CsvColumns, AnIndexThatNumbersTheRowsIsNoDevice) {
    EXPECT_EQ(Converted("index,time\n0,1800000000\n1,1800000001\n").lines,
              (Lines{"log/metrics index[] 0=0", "log/metrics index[] 1=1"}));
}

TEST(CsvColumns, EqualNamesAndChangingUnitsStayApart) {
    EXPECT_EQ(Converted("time,a,a\n1800000000,1 KiB,2\n1800000001,3 MiB,\n").lines,
              (Lines{"log/metrics a[KiB] 0=1", "log/metrics a (2)[] 0=2", "log/metrics a[MiB] 1=3"}));
}

TEST(CsvColumns, ACounterBeyondADoubleKeepsEveryDigit) {
    EXPECT_EQ(Converted("time,n\n1800000000,7\n1800000001,18014398509481985\n").lines,
              (Lines{"log/metrics n[] 0=7", "log/metrics n[] 1=18014398509481985"}));
    EXPECT_THAT(Converted("time,n\n1800000000,0.5\n1800000001,18014398509481985\n").warnings, HasSubstr("rounded: 1"));
}

TEST(CsvLosses, WhatIsSkippedIsCountedAndShown) {
    const Converted read("time,a,b\n1800000000,about 1,2\nTotal,1,2\n1800000001,3\n1800000002,4");
    EXPECT_EQ(read.lines, (Lines{"log/metrics b[] 0=2", "log/metrics a[] 1=3"}));
    EXPECT_THAT(read.warnings, AllOf(HasSubstr("'about 1' on line 2"), HasSubstr("'Total' on line 3"),
                                     HasSubstr("fewer cells"), HasSubstr("'4' on line 5")));
}

TEST(CsvOptions, ATableWithoutAHeaderNeedsItsColumns) {
    const std::string rows = "2026-05-18 10:00:00,1\n2026-05-18 10:00:00,2\n";
    EXPECT_THAT(Converted(rows).error, AllOf(HasSubstr("no header"), HasSubstr("--columns")));
    EXPECT_THAT(Converted(rows, {.columns = {"time,a,b"}}).error, HasSubstr("its 2 columns"));
    EXPECT_THAT(Converted(rows, {.columns = {"time,a"}}).warnings, HasSubstr("--interleave"));
    EXPECT_EQ(Converted(rows, {.columns = {"t,x", "other=t,y", "log=time,a [W]"}, .interleave = {"log.csv=2"}}).lines,
              (Lines{"log/device 0 a[W] 0=1", "log/device 1 a[W] 0=2"}));
}

TEST(CsvOptions, AMarkThatCouldGroupThousandsNeedsProofOrTheOption) {
    for (const char* mark : {",", "."}) {
        const std::string text = fmt::format("time;a\n1800000000;1{}250\n", mark);
        EXPECT_THAT(Converted(text).error, AllOf(HasSubstr("line 2"), HasSubstr("--decimal")));
        EXPECT_EQ(Converted(text, {.decimal = mark}).lines, Lines{"log/metrics a[] 0=1.25"});
    }
    EXPECT_EQ(Converted("time;a\n1800000000;1.250\n", {.decimal = "comma"}).lines, Lines{"log/metrics a[] 0=1250"});
    EXPECT_EQ(Converted("time,a\n1800000000,1.250\n").lines, Lines{"log/metrics a[] 0=1.25"});
}

TEST(CsvOptions, AnotherEncodingMustBeNamed) {
    const std::string latin = "time,t [\xb0"
                              "C]\n1800000000,40\n";
    EXPECT_THAT(Converted(latin).error, AllOf(HasSubstr("line 1"), HasSubstr("--encoding")));
    EXPECT_EQ(Converted(latin, {.encoding = "latin1"}).lines, Lines{"log/metrics t[°C] 0=40"});
    std::string wide;
    for (const char letter : std::string("time,a\n1800000000,1\n")) {
        wide += {letter, '\0'};
    }
    EXPECT_THAT(Converted(wide).error, HasSubstr("--encoding"));
    EXPECT_EQ(Converted("\xff\xfe" + wide, {.encoding = "utf-16"}).lines, Lines{"log/metrics a[] 0=1"});
    EXPECT_THAT(Converted(wide, {.encoding = "klingon"}).error, HasSubstr("is unknown"));
}

TEST(CsvRefusals, NameTheLineAndTheCause) {
    using sources::metrics::longest_row;
    for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
             {"", "is empty"},
             {"time,a\n", "no rows of data"},
             {"time,a\n1800000000,1,5\n", "line 2: the row has 3 cells"},
             {"time,a\n1800000000,\"1\n1800000001,2\n", "line 2: a quote"},
             {"time,a\nnoon,1\n", "line 2: no column holds a time"},
             {"time,state\n1800000000,busy\n", "no column of numbers"},
             {"time,a\n" + std::string(longest_row + 1, 'x') + "\n", "line 2: the row exceeds"},
             {"time" + std::string(sources::metrics::most_columns, ',') + "\n", "line 1: the row exceeds"},
         }) {
        EXPECT_THAT(Converted(text).error, AllOf(HasSubstr("log.csv"), HasSubstr(cause)));
    }
}

TEST(CsvOrder, ShuffledRowsComeOutByHostAndTime) {
    constexpr int seconds = 8000;
    Lines rows;
    for (int second = 0; second < seconds; ++second) {
        for (const char* host : {"a", "b"}) {
            rows.push_back(fmt::format("{},{},{}\n", 1'800'000'000 + second, host, second));
        }
    }
    std::shuffle(rows.begin() + 1, rows.end(), std::mt19937(8));
    const Converted read(fmt::format("time,host,n\n{}", fmt::join(rows, "")));
    ASSERT_EQ(read.lines.size(), rows.size());
    for (std::size_t at = 0; at < rows.size(); ++at) {
        ASSERT_EQ(read.lines[at], fmt::format("{0}/metrics n[] {1}={1}", at < seconds ? "a" : "b", at % seconds));
    }
}

} // namespace
} // namespace froom::test
