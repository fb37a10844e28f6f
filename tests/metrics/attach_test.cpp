#include "metrics/converted.hpp"
#include "support/sample.hpp"

#include <filesystem>

namespace froom::test {
namespace {

class AttachMetrics : public testing::Test {
protected:
    /// Two ranks, from 1800000001 to 1800000003 in Unix time, on a timer of microseconds.
    void write_run(bool dated = true) const {
        Sample run;
        run.add_ranks(1, "n01.example.org");
        run.add_ranks(1, "n02.example.org");
        run.definitions.clock = {1'000'000, 10'000'000, 2'000'000};
        if (dated) {
            run.definitions.clock.realtime = 1'800'000'001'000'000'000;
        }
        run.on(0).call(10'000'000, 12'000'000, "main");
        run.on(1).call(10'500'000, 11'000'000, "main");
        run.write(scratch / "run");
    }

    [[nodiscard]] std::string file(const std::string& name, const std::string& content) const {
        put_file(scratch / name, content);
        return scratch / name;
    }

    [[nodiscard]] Lines merge(Lines more, const std::string& output = "out") const {
        more.insert(more.begin(), {"merge", scratch / "run", "-o", scratch / output});
        return more;
    }

    [[nodiscard]] Lines metric_lines() const {
        const Sample merged = Sample::read(scratch / "out");
        Lines lines;
        for (const auto& events : merged.events) {
            for (const Event& event : events) {
                if (event.type == EventType::Metric) {
                    lines.push_back(metric_line(merged.definitions, event));
                }
            }
        }
        return lines;
    }

    Scratch scratch;
};

TEST_F(AttachMetrics, SeriesLandOnTheirHostsAndAreClipped) {
    write_run();
    const auto power = file("power.csv", "time,host,p [W]\n1800000000.999,N02,1\n1800000001,N02,2\n1800000003,N02,3\n"
                                         "1800000003.001,N02,4\n1800000002.5,storage,5\n1800000009,late,6\n");
    const auto fan = file("fan.csv", "time,fan [rpm]\n1800000002,900\n");
    const Outcome outcome = succeed(merge({"--metrics", power, "--metrics", "n01=" + fan}));
    EXPECT_EQ(metric_lines(), (Lines{"n02.example.org/metrics p[W] 10=2", "n02.example.org/metrics p[W] 12=3",
                                     "storage/metrics p[W] 11.5=5", "n01.example.org/metrics fan[rpm] 11=900"}));
    EXPECT_THAT(outcome.err, testing::HasSubstr("clipped: 3 in power"));
    const Sample merged = Sample::read(scratch / "out");
    EXPECT_EQ(merged.names(merged.definitions.nodes),
              (Lines{"cluster", "n01.example.org", "n02.example.org", "storage"}));
    succeed({"verify", "--strict", scratch / "out"});
}

TEST_F(AttachMetrics, ATraceWithoutAWallClockIsRefused) {
    write_run(false);
    const auto load = file("load.csv", "time,load\n1800000002,1\n");
    const Outcome refused = froom_mpi(merge({"--metrics", load}));
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, testing::AllOf(testing::HasSubstr("--origin"), testing::HasSubstr("--align mtime")));
    succeed(merge({"--metrics", load, "--origin", "run=1800000000.5"}));
    EXPECT_EQ(metric_lines(), Lines{"load/metrics load[] 11.5=1"});
}

TEST_F(AttachMetrics, ElapsedTimesNeedAnOriginAndCanBeShifted) {
    write_run();
    const auto load = file("load.csv", "time_s,load\n1.5,1\n");
    EXPECT_THAT(froom_mpi(merge({"--metrics", load})).err, testing::HasSubstr("--origin load=DATE"));
    succeed(merge({"--metrics", load, "--origin", "load=1800000000", "--shift", "load=250ms"}));
    EXPECT_EQ(metric_lines(), Lines{"load/metrics load[] 10.75=1"});
}

TEST_F(AttachMetrics, AFileThatMissesTheTraceGetsAWarningWithBothSpans) {
    write_run();
    const Outcome outcome = succeed(merge({"--metrics", file("load.csv", "time,load\n1800003602,1\n")}));
    EXPECT_THAT(outcome.err, testing::AllOf(testing::HasSubstr("08:00:01Z to"), testing::HasSubstr("09:00:02Z")));
    EXPECT_EQ(metric_lines(), Lines{});
}

TEST_F(AttachMetrics, AHostAtTheRootGetsAMachineAboveIt) {
    Sample run;
    const auto host = run.definitions.nodes.add({run.text("n01"), run.text("node"), {}});
    const auto group =
        run.definitions.location_groups.add({run.text("process"), OTF2_LOCATION_GROUP_TYPE_PROCESS, host});
    run.definitions.locations.add({run.text("thread"), OTF2_LOCATION_TYPE_CPU_THREAD, 2, group});
    run.events.emplace_back();
    run.on(0).call(0, 1'000'000'000, "main");
    run.write(scratch / "run");
    const auto load = file("load.csv", "time,host,a\n1800000000,n01,1\n1800000000,n02,2\n1800000001,n01,3\n");
    succeed(merge({"--metrics", load, "--origin", "run=1800000000"}));
    EXPECT_EQ(metric_lines(), (Lines{"n01/metrics a[] 0=1", "n01/metrics a[] 1=3", "n02/metrics a[] 0=2"}));
    const Sample merged = Sample::read(scratch / "out");
    EXPECT_EQ(merged.names(merged.definitions.nodes), (Lines{"machine", "n01", "n02"}));
    EXPECT_EQ(merged.definitions.nodes.rows[2].parent.id, 0);
    succeed({"verify", "--strict", scratch / "out"});
}

TEST_F(AttachMetrics, FilesAloneConvertOnOneClock) {
    const auto a = file("a.csv", "time,host,x\n1800000005,n1,1\n");
    const auto b = file("b.csv", "time,host,y\n1800000002,n1,2\n");
    succeed({"merge", "--metrics", a, "--metrics", b, "-o", scratch / "out"}, 2);
    EXPECT_EQ(metric_lines(), (Lines{"n1/metrics x[] 3=1", "n1/metrics y[] 0=2"}));
    EXPECT_EQ(Sample::read(scratch / "out").definitions.clock.realtime, 1'800'000'002'000'000'000);
}

TEST_F(AttachMetrics, TheBytesDoNotDependOnTheRanks) {
    write_run();
    Lines options;
    for (int host = 1; host <= 5; ++host) {
        const auto text = fmt::format("time,gpu id,m{0}\n1800000002,0,{0}\n1800000002,1,7\n", host % 2);
        options.insert(options.end(),
                       {"--metrics", fmt::format("n0{}={}", host, file(fmt::format("{}.csv", host), text))});
    }
    succeed(merge(options));
    succeed(merge(options, "three"), 3);
    EXPECT_EQ(metric_lines().size(), 10);
    EXPECT_EQ(files_of(scratch / "out"), files_of(scratch / "three"));
}

TEST_F(AttachMetrics, ABadFileOnOneRankFailsAllAndLeavesNoOutput) {
    write_run();
    const auto good = file("good.csv", "time,a\n1800000002,1\n");
    const Outcome outcome =
        froom_mpi(merge({"--metrics", good, "--metrics", file("bad.csv", "time,a\n1800000002,1,2\n")}), 2);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::HasSubstr("bad.csv, line 2"));
    EXPECT_FALSE(std::filesystem::exists(scratch / "out"));
}

} // namespace
} // namespace froom::test
