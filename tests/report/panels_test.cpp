#include "report/page.hpp"
#include "support/sample.hpp"

#include <random>

namespace froom::test {
namespace {

using testing::HasSubstr;

Ref<Metric> add_metric(Sample& run, const std::string& name, OTF2_MetricMode mode, std::int64_t exponent = 0) {
    const auto member = run.definitions.metric_members.add({.name = run.text(name),
                                                            .description = run.text(""),
                                                            .mode = mode,
                                                            .value_type = OTF2_TYPE_DOUBLE,
                                                            .base = OTF2_BASE_DECIMAL,
                                                            .exponent = exponent,
                                                            .unit = run.text("W")});
    return run.definitions.metrics.add({.members = {member}});
}

Event reading_of(Ref<Metric> metric, Ticks time, double value) {
    Event event(EventType::Metric, time, {metric.id});
    event.values = {Value::of(value)};
    return event;
}

double metric_at(const Page& page, unsigned index, const char* line, double time, const char* form = "recorded") {
    const auto& curve = page.data["metrics"]["curves"][index][form];
    return Page::at(curve[line], time, curve["low"].get<double>(), curve["high"].get<double>());
}

TEST(ReportTimeline, ShowsTheRegionWithTheMostTimeInEachColumn) {
    constexpr Ticks column = 100;
    Sample run;
    run.add_ranks(2);
    run.on(0)
        .enter(0, "main")
        .call(10, 40, "a")
        .call(40, 75, "MPI_Wait")
        .call(75, 85, "a")
        .leave(8192 * column, "main");
    run.on(1).call(3 * column + 80, 6 * column, "b");
    const Page page(run.trace());

    const auto first = page.cells(0);
    ASSERT_EQ(first.size(), 8192U);
    EXPECT_EQ(first[0], "a 40% 35%");
    EXPECT_EQ(std::count(first.begin(), first.end(), "main 100% 0%"), 8191);
    const auto second = page.cells(1);
    EXPECT_THAT(std::vector(&second[2], &second[7]),
                testing::ElementsAre("no call 0% 100%", "b 20% 80%", "b 100% 0%", "b 100% 0%", "no call 0% 100%"));
}

TEST(ReportTimeline, ShowsWhatMostOfAFoldedRowDoes) {
    Sample run;
    run.add_ranks(300);
    for (std::size_t rank = 0; rank < 300; ++rank) {
        run.on(rank).call(0, 512, "setup").call(512, 1024, "MPI_Barrier");
        for (int thread = 0; thread < 3; ++thread) {
            run.on(run.add_thread(rank)).call(256, 1024, "kernel");
        }
    }
    const Page page(run.trace());
    ASSERT_EQ(page.data["timeline"]["rows"].size(), 300U);
    const auto cells = page.cells(299);
    EXPECT_EQ(cells.at(255), "setup 25% 75%");
    EXPECT_EQ(cells.at(256), "kernel 75% 0%");
    EXPECT_EQ(cells.at(1023), "kernel 75% 25%");
}

TEST(ReportTimeline, LetsASampleStandForTheTimeBeforeIt) {
    Sample run;
    run.add_ranks(1);
    const auto context = [&](const char* name) { return run.definitions.calling_contexts.add({run.region(name)}).id; };
    run.on(0).add({EventType::CallingContextSample, 0, {context("a")}});
    run.on(0).add({EventType::CallingContextSample, 100, {context("b")}});
    run.on(0).call(100, 300, "c").add({EventType::CallingContextSample, 400, {context("a")}});
    const auto cells = Page(run.trace()).cells(0);
    EXPECT_EQ(cells.at(0), "b 100% 0%");
    EXPECT_EQ(cells.at(4096), "c 100% 0%");
    EXPECT_EQ(cells.at(8191), "a 100% 0%");
}

TEST(ReportWaiting, CountsAnInputOnlyWhileItRuns) {
    Sample run;
    run.add_ranks(4);
    run.on(0).call(0, 100, "work").call(100, 400, "MPI_Recv");
    run.on(1).call(0, 200, "work");
    run.on(3).call(800, 1000, "work");
    Trace trace = run.trace();
    trace.labels = {"early", "late"};
    trace.definitions.locations.rows[3].input = trace.streams.at(3).input = InputIndex{1};
    const Page page(trace);

    EXPECT_EQ(page.data["inputs"][1].dump(),
              R"({"label":"late","inputs":1,"span":[8e-07,1e-06],"events":2,"locations":1,"hosts":1})");
    const auto& early = page.data["waiting"][0];
    EXPECT_DOUBLE_EQ(early["mpiShare"].get<double>(), 0.375);
    EXPECT_DOUBLE_EQ(early["idleShare"].get<double>(), 0.25);
    EXPECT_EQ(Page::at(early["mpi"], 0.05), 0);
    EXPECT_EQ(Page::at(early["mpi"], 0.3), 0.5);
    EXPECT_EQ(Page::at(early["idle"], 0.3), 0.5);
    EXPECT_TRUE(std::isnan(Page::at(early["idle"], 0.5)));
}

TEST(ReportPhases, SetApartAStallOfOneRank) {
    Sample run;
    run.add_ranks(32);
    std::mt19937 random(6);
    for (std::size_t rank = 0; rank < 32; ++rank) {
        for (Ticks start = 0; start < 256'000; start += 500) {
            const bool stalls = rank == 19 && start >= 90'000 && start < 100'000;
            const Ticks end = start + (stalls ? 10 : 380 + random() % 40);
            run.on(rank).call(start, end, "solve").call(end, start + 500, "MPI_Wait");
        }
    }
    const Page page(run.trace());
    const auto& phases = page.data["phases"];
    EXPECT_EQ(phases["levels"][phases["suggested"].get<unsigned>()]["ends"].dump(), "[90,100,256]");
}

TEST(ReportHotspots, SumRegionsOfOneNameAndFindTheBusiestLocation) {
    Sample run;
    run.definitions.clock.rate = 1;
    run.add_ranks(3);
    run.on(0).enter(0, "main").enter(10, "f").call(12, 15, "f").leave(20, "f").leave(21, "main");
    const auto other_f = run.add_region("f", "other.c", 1);
    run.on(2).add({EventType::Enter, 0, {other_f.id}}).add({EventType::Leave, 30, {other_f.id}});
    const Page page(run.trace());
    const auto& top = page.data["hotspots"][0]["top"];
    ASSERT_EQ(top.size(), 2U);
    EXPECT_EQ(page.region(top[0][0].get<int>()), "f");
    EXPECT_THAT(top[0].dump(), testing::EndsWith(R"(,40,40,3,2,10,30,"Rank 2"])"));
    EXPECT_THAT(top[1].dump(), testing::EndsWith(R"(,11,21,1,1,11,11,"Rank 0"])"));
}

TEST(ReportTraffic, CountsTheSendsOfAllThreadsOfARank) {
    Sample run;
    run.add_ranks(4);
    run.on(0).send(1, 1, 0, 100).send(2, 1, 0, 20).send(3, 77);
    run.on(1).send(1, 2);
    run.on(run.add_thread(1)).send(1, 2).send(2, 1);
    EXPECT_EQ(Page(run.trace()).data["traffic"].dump(),
              R"json([{"input":0,"ranks":4,"linked":3,"topology":["tree (a chain)"],"collectives":0,"elsewhere":1,)json"
              R"("block":1,"cells":[0,1,2,120,1,1,1,8,1,2,2,16]}])");
}

TEST(ReportTraffic, KnowsAllToAllWithoutKeepingItsLinks) {
    constexpr std::uint32_t ranks = 80;
    for (const bool complete : {true, false}) {
        Sample run;
        run.add_ranks(ranks);
        for (std::uint32_t pair = 0; pair < ranks * ranks; ++pair) {
            if (complete || (pair != 1 && pair != ranks)) {
                run.on(pair / ranks).send(1, pair % ranks);
            }
        }
        // So many inputs leave each one room for only a few thousand links.
        Trace trace = run.trace();
        trace.labels.resize(1000);
        EXPECT_EQ(Page(trace).data["traffic"][0]["topology"].dump(), complete ? R"(["all-to-all"])" : "[]");
    }
}

TEST(ReportMetrics, HoldGaugesAndTurnCountersIntoRates) {
    Sample run;
    run.definitions.clock.rate = 10;
    run.add_ranks(2);
    const auto power = add_metric(run, "power", OTF2_METRIC_ABSOLUTE_POINT, 3);
    const auto energy = add_metric(run, "energy", OTF2_METRIC_ACCUMULATED_START);
    const auto past = add_metric(run, "past", OTF2_METRIC_ABSOLUTE_LAST);
    run.on(0).add(reading_of(power, 0, 1)).add(reading_of(power, 50, 5)).add(reading_of(power, 100, 5));
    run.on(1).add(reading_of(power, 0, 3)).add(reading_of(energy, 0, 1000)).add(reading_of(past, 0, 1));
    run.on(1).add(reading_of(energy, 20, 1010)).add(reading_of(energy, 20, 1030)).add(reading_of(past, 30, 7));
    run.on(1).add(reading_of(power, 30, NAN)).add(reading_of(power, 50, 3)).add(reading_of(energy, 80, 1070));
    const Page page(run.trace());

    EXPECT_NEAR(metric_at(page, 0, "mean", 0.4), 2000, 1);
    EXPECT_NEAR(metric_at(page, 0, "least", 0.4), 1000, 1);
    EXPECT_NEAR(metric_at(page, 0, "most", 0.4), 3000, 1);
    EXPECT_NEAR(metric_at(page, 0, "mean", 0.6), 5000, 1);
    EXPECT_NEAR(metric_at(page, 1, "mean", 0.1, "rate"), 5, 0.01);
    EXPECT_NEAR(metric_at(page, 1, "mean", 0.5, "rate"), 10, 0.01);
    EXPECT_NEAR(metric_at(page, 1, "mean", 0.5), 1030, 0.01);
    EXPECT_TRUE(std::isnan(metric_at(page, 1, "mean", 0.9, "rate")));
    EXPECT_EQ(metric_at(page, 2, "mean", 0.1), 7);
    ASSERT_EQ(page.findings.topics().size(), 1U);
    EXPECT_EQ(page.findings.topics().begin()->second.at("sample"), 1U);
}

TEST(ReportCommand, WritesTheSameBytesOnAnyNumberOfRanks) {
    Sample run;
    std::mt19937 random(8);
    constexpr std::uint32_t ranks = 1100;
    for (std::uint32_t host = 0; host < 44; ++host) {
        run.add_ranks(ranks / 44, "n" + std::to_string(host));
    }
    for (std::uint32_t rank = 0; rank < ranks; ++rank) {
        const auto mode = rank % 2 == 0 ? OTF2_METRIC_ABSOLUTE_POINT : OTF2_METRIC_ACCUMULATED_START;
        const auto metric = rank < 70 ? add_metric(run, std::to_string(rank), mode) : Ref<Metric>(random() % 70);
        Ticks time = random() % 1000;
        for (int call = rank % 100 == 0 ? 300 : 4; call != 0; --call) {
            const Ticks end = time + random() % 1000;
            run.on(rank).add(reading_of(metric, time, std::ldexp(1 + random() % 999, static_cast<int>(random() % 40))));
            run.on(rank).send(time, (rank + 1) % ranks).call(time, end, "f" + std::to_string(random() % 9));
            time = end;
        }
    }
    const Scratch scratch;
    run.write(scratch / "run");
    const Outcome alone = succeed({"report", scratch / "run", "-o", scratch / "alone.html", "--no-sync"});
    succeed({"report", scratch / "run", "-o", scratch / "three.html", "--no-sync"}, 3);
    EXPECT_THAT(alone.err, HasSubstr("metric series beyond the first 64, not drawn: 6"));
    EXPECT_THAT(contents(scratch / "alone.html"), HasSubstr(R"("topology":["ring"])"));
    EXPECT_TRUE(contents(scratch / "alone.html") == contents(scratch / "three.html"));
}

TEST(ReportCommand, AsksForAnOutput) {
    const Outcome outcome = froom_mpi({"report", "somewhere"});
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("-o FILE.html"));
}

} // namespace
} // namespace froom::test
