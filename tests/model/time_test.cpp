#include "froom/error.hpp"
#include "model/time_text.hpp"

#include <gtest/gtest.h>

#include <random>

namespace froom {
namespace {

TEST(TimeMap, IsExactToTheTick) {
    std::mt19937_64 random(2);
    for (int round = 0; round < 100'000; ++round) {
        const std::uint64_t from = 1 + random() % 4'000'000'000;
        const std::uint64_t to = from + random() % 4'000'000'000;
        const Ticks origin = random() >> 4U;
        const Ticks target = random() >> 4U;
        const Ticks distance = random() >> (1 + random() % 63);
        const UnsignedWide exact = target + UnsignedWide{distance} * to / from;
        ASSERT_EQ(TimeMap(origin, target, from, to)(origin + distance),
                  static_cast<Ticks>(std::min<UnsignedWide>(exact, undefined64)));
    }
}

TEST(TimeMap, NeverWrapsBelowZero) {
    const TimeMap map(1000, 10, 1, 2);
    EXPECT_EQ(map(996), 2U);
    EXPECT_EQ(map(900), 0U);
}

TEST(Decimals, KeepDigitsThatADoubleLoses) {
    EXPECT_EQ(parse_decimal("1712195495406752.797", 3), 1'712'195'495'406'752'797);
    EXPECT_EQ(parse_decimal("-1.5e-3", 9), -1'500'000);
    EXPECT_EQ(parse_decimal("0.0000000005", 9), 1);
    for (const char* text : {"", ".", "1.2.3", "1e", "12a", "1e400", "9223372036854775808"}) {
        EXPECT_EQ(parse_decimal(text, 0), std::nullopt) << text;
    }
}

TEST(Durations, TakeEveryUnit) {
    const std::vector<std::pair<const char*, Nanoseconds>> cases{
        {"7ns", 7}, {"10us", 10'000},         {"-1.5ms", -1'500'000},    {"+2 S", 2'000'000'000},
        {"0", 0},   {"1.5m", 90'000'000'000}, {".5h", 1'800'000'000'000}};
    for (const auto& [text, wanted] : cases) {
        EXPECT_EQ(parse_duration(text), wanted) << text;
    }
    for (const char* text : {"5", "ms", "1d", "1,5s", "9999999h"}) {
        EXPECT_THROW(parse_duration(text), UsageError) << text;
    }
}

TEST(Dates, MeanOneMomentInEverySpelling) {
    constexpr Nanoseconds moment = 1'779'098'823'250'000'000;
    for (const char* text : {"2026-05-18T10:07:03.25Z", "2026-05-18 12:07:03,25+02:00", "2026-05-18t05:07:03.250-0500",
                             "2026-05-18 10:07:03.25 UTC", "2026-05-18 12:07:03.25", "1779098823.25"}) {
        EXPECT_EQ(parse_date(text, "Europe/Berlin"), moment) << text;
    }
    EXPECT_EQ(format_date(moment), "2026-05-18T10:07:03.25Z");
}

TEST(Dates, AreRefusedWhereTheyAreUnclear) {
    for (const char* text :
         {"2026-02-30T00:00:00Z", "2026-10-25 02:30:00", "2026-03-29 02:30:00", "18.05.2026", "2026-05-18T25:00"}) {
        EXPECT_THROW(parse_date(text, "Europe/Berlin"), UsageError) << text;
    }
    EXPECT_THROW(parse_date("2026-05-18 10:00", "Mars/Olympus"), UsageError);
}

} // namespace
} // namespace froom
