#include "support/merging.hpp"

#include <fcntl.h>
#include <sys/stat.h>

namespace froom::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Ticks huge = (Ticks{1} << 60U) + 1; // far beyond what a double counts
constexpr std::uint64_t giga = 1'000'000'000;
constexpr Nanoseconds noon = 1'779'105'600 * Nanoseconds{giga}; // 2026-05-18T12:00:00Z

Sample timed(std::uint64_t rate, Ticks start, Ticks length, std::string_view host = "n01") {
    Sample run = simple_run(1, host, start, start + length);
    run.definitions.clock.rate = rate;
    return run;
}

Sample dated(Sample run, Nanoseconds date) {
    run.definitions.clock.realtime = date;
    return run;
}

std::vector<Ticks> ticks_of(const Sample& merged) {
    std::vector<Ticks> ticks;
    for (const auto& events : merged.events) {
        std::transform(events.begin(), events.end(), std::back_inserter(ticks),
                       [](const Event& event) { return event.time; });
    }
    return ticks;
}

class Align : public Merging {};

TEST_F(Align, LeavesASingleInputItsTicksAndDate) {
    const Sample merged = merge({dated(timed(giga, huge, 7), noon)}, {"--align", "start"});
    EXPECT_THAT(ticks_of(merged), ElementsAre(huge, huge + 7));
    EXPECT_EQ(merged.definitions.clock.realtime, noon);
}

TEST_F(Align, StartScalesExactlyToTheHighestRate) {
    const Ticks length = (Ticks{1} << 54U) + 1;
    const Sample merged = merge({timed(2 * giga, huge, length), timed(3 * giga, 5, 10)}, {"--align", "start"});
    EXPECT_THAT(ticks_of(merged), ElementsAre(0, length / 2 * 3 + 1, 0, 10));
    EXPECT_EQ(merged.definitions.clock.rate, 3 * giga);
    EXPECT_EQ(merged.definitions.clock.length, length / 2 * 3 + 1);
    EXPECT_EQ(merged.definitions.clock.realtime, std::nullopt);
}

TEST_F(Align, RawTakesCloseRatesForOneClock) {
    EXPECT_THAT(ticks_of(merge({timed(giga, huge, 7), timed(giga + 900'000, huge + 9, 1)}, {"--align", "raw"})),
                ElementsAre(huge, huge + 7, huge + 9, huge + 10));
}

TEST_F(Align, RawScalesOtherRatesFromTickZero) {
    EXPECT_THAT(ticks_of(merge({timed(giga, huge, 7), timed(3 * giga, 1, 1)}, {"--align", "raw"})),
                ElementsAre(3 * huge, 3 * huge + 21, 1, 2));
    EXPECT_THAT(froom_mpi(command({timed(1000, huge, 7), timed(giga, 1, 1)}, {"--align", "raw"})).err,
                HasSubstr("a lies beyond the range of a timestamp"));
}

TEST_F(Align, WallUsesDatesOriginsAndTicksFrom1970) {
    const Sample merged =
        merge({dated(timed(2 * giga, huge, 10), noon + 1500), timed(giga, noon, 10), dated(timed(giga, 50, 10), 1)},
              {"--origin", "c=2026-05-18 14:00:00.000002", "--timezone", "Europe/Berlin"});
    EXPECT_THAT(ticks_of(merged), ElementsAre(3000, 3010, 0, 20, 4000, 4020));
    EXPECT_EQ(merged.definitions.clock.realtime, noon);
    EXPECT_THAT(outcome.out, HasSubstr("aligned by wall"));
    EXPECT_THAT(outcome.err, HasSubstr("notice: a, b, c: no overlap in time"));
}

TEST_F(Align, InputsThatDoNotOverlapGetTheirNoticeAfterStepsToo) {
    merge({timed(giga, 10, 5), timed(giga, 20, 5)}, {"--min-duration", "1ns"});
    EXPECT_THAT(outcome.err, HasSubstr("notice: a, b: no overlap in time"));
}

TEST_F(Align, WallCountsFromTheGlobalOffsetEvenIfEventsPrecedeIt) {
    Sample early = dated(timed(giga, 90, 30), noon);
    early.definitions.clock.offset = 100;
    early.definitions.clock.length = 20;
    const Sample merged = merge({early, dated(timed(giga, 500, 1), noon)});
    EXPECT_THAT(ticks_of(merged), ElementsAre(0, 30, 10, 11));
    EXPECT_EQ(merged.definitions.clock.realtime, noon - 10);
}

TEST_F(Align, WallNamesTheInputWithoutADate) {
    const Outcome refused =
        froom_mpi(command({dated(timed(giga, 1, 1), noon), timed(giga, 1, 1)}, {"--align", "wall"}));
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("--origin b=DATE"));
}

TEST_F(Align, MtimeEndsEachInputWhenItsAnchorWasWritten) {
    const auto arguments = command({timed(giga, huge, 300), timed(2 * giga, 7, 100), dated(timed(giga, 1, 1), noon)},
                                   {"--align", "mtime"});
    for (const auto& [input, nanoseconds] : {std::pair(4U, 200L), std::pair(5U, 1000L)}) {
        const timespec written{noon / Nanoseconds{giga}, nanoseconds};
        const std::array times{written, written};
        ASSERT_EQ(::utimensat(AT_FDCWD, (arguments[input] + "/traces.otf2").c_str(), times.data(), 0), 0);
    }
    succeed(arguments, 2);
    const Sample merged = Sample::read(output);
    EXPECT_THAT(ticks_of(merged), ElementsAre(0, 600, 2100, 2200, 200, 202));
    EXPECT_EQ(merged.definitions.clock.realtime, noon - 100);
}

TEST_F(Align, RegionMakesTheFirstLeavesCoincide) {
    Sample slow = timed(giga, huge, 10);
    slow.on(0).call(huge + 20, huge + 100, "MPI_Init").call(huge + 200, huge + 300, "MPI_Init");
    Sample fast = timed(3 * giga, 1000, 10);
    fast.add_ranks(1);
    fast.on(0).call(1020, 1090, "MPI_Init");
    fast.on(1).call(1020, 1050, "MPI_Init");
    EXPECT_THAT(ticks_of(merge({slow, fast}, {"--align", "region:MPI_Init"}, 2)),
                ElementsAre(0, 30, 60, 300, 600, 900, 250, 260, 270, 340, 270, 300));
    const Outcome refused = froom_mpi(command({slow, timed(giga, 1, 1)}, {"--align", "region:MPI_Init"}));
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.err, HasSubstr("b never leaves a region called 'MPI_Init'"));
}

TEST_F(Align, AutoTrustsTicksOnlyOnOneHostAtOneRate) {
    EXPECT_THAT(ticks_of(merge({timed(giga, 100, 1), timed(giga + 5, 300, 1, "n01.cluster.org")})),
                ElementsAre(100, 101, 300, 301));
    EXPECT_THAT(outcome.err, HasSubstr("assumes no reboot"));
    for (const Sample& other : {timed(giga, 300, 1, "n02"), timed(giga / 2, 300, 0)}) {
        EXPECT_EQ(ticks_of(merge({timed(giga, 100, 1), other})).at(2), 0U);
        EXPECT_THAT(outcome.err, HasSubstr("warning: the inputs share no clock"));
    }
}

TEST_F(Align, ShiftMovesAnInputAndNeverWraps) {
    const std::vector inputs{timed(2 * giga, 100, 1), timed(2 * giga, 300, 1)};
    EXPECT_THAT(ticks_of(merge(inputs, {"--shift", "b=1.5ms"})), ElementsAre(100, 101, 3'000'300, 3'000'301));
    EXPECT_THAT(ticks_of(merge(inputs, {"--shift", "b=-100ns"})), ElementsAre(100, 101, 100, 101));
    EXPECT_THAT(ticks_of(merge(inputs, {"--shift=b=-1us"})), ElementsAre(1800, 1801, 0, 1));
    const Outcome refused = froom_mpi(command(inputs, {"--shift", "c=1s"}));
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, HasSubstr("there are: a, b"));
}

TEST_F(Align, CarriesMarkersAndFlushTimesAlong) {
    Sample run = timed(giga, 1000, 100);
    run.on(0).add({EventType::BufferFlush, 1100, {1150}});
    run.definitions.markers.add(
        {990, 30, run.definitions.marker_types.add({"g", "c", 0}), OTF2_MARKER_SCOPE_GLOBAL, 0, "early"});
    const Sample merged = merge({run, timed(2 * giga, 5, 1)});
    EXPECT_EQ(merged.lines(0).back(), "220 BufferFlush 320");
    EXPECT_EQ(merged.definitions.clock.length, 300U);
    EXPECT_EQ(merged.definitions.markers.rows.at(0).time, 0U);
    EXPECT_EQ(merged.definitions.markers.rows.at(0).duration, 60U);
}

} // namespace
} // namespace froom::test
