#include "model/metric_meaning.hpp"

#include <gtest/gtest.h>

namespace froom {
namespace {

TEST(MetricMeaning, FollowsTheValuesWhereTheDeclaredModeIsWrong) {
    using enum MetricMeaning::Kind;
    struct Case {
        const char* name;
        const char* unit;
        OTF2_MetricMode mode;
        MetricTrend trend;
        MetricMeaning::Kind kind;
        /// From a value of 2000 to one of 5000.
        double between;
        const char* in;
    };
    constexpr MetricTrend climbing{.rises = 99, .falls = 1};
    constexpr MetricTrend wavering{.rises = 50, .falls = 50};
    for (const Case& row : std::vector<Case>{
             {"AMD RAPL PCKG[0]", "J", OTF2_METRIC_ACCUMULATED_LAST, {}, total, 3000, "J"},
             {"AMD RAPL PCKG[0]", "J", OTF2_METRIC_ACCUMULATED_LAST, climbing, total, 3000, "J"},
             {"Energy", "mJ", OTF2_METRIC_ACCUMULATED_LAST, wavering, amount, 5, "J"},
             {"Energy", "J", OTF2_METRIC_ACCUMULATED_LAST, {.rests = 2}, amount, 5000, "J"},
             {"meter", "kWh", OTF2_METRIC_ABSOLUTE_POINT, climbing, total, 1.08e10, "J"},
             {"ReadMB", "MiB", OTF2_METRIC_ACCUMULATED_LAST, climbing, amount, 5000, "MiB"},
             {"localhost/watts", "W", OTF2_METRIC_ABSOLUTE_LAST, wavering, level, 5000, "W"},
             {"PkgWatt", "", OTF2_METRIC_ABSOLUTE_POINT, {}, level, 2000, "W"},
             {"A2rocm_smi:::current_socket_power:device=0", "#", OTF2_METRIC_ACCUMULATED_START, {}, level, 0.002, "W"},
             {"A2rocm_smi:::busy_percent:device=0", "#", OTF2_METRIC_ACCUMULATED_START, {}, level, 2000, "#"},
             {"queue", "#", OTF2_METRIC_ACCUMULATED_START, wavering, level, 2000, "#"},
             {"cpu-clock", "#", OTF2_METRIC_ACCUMULATED_START, climbing, total, 3000, "#"},
         }) {
        Strings strings;
        const MetricMember member{.name = strings.intern(row.name),
                                  .mode = row.mode,
                                  .base = OTF2_BASE_DECIMAL,
                                  .unit = strings.intern(row.unit)};
        const MetricMeaning meaning = meaning_of(strings, member, row.trend);
        EXPECT_EQ(meaning.kind, row.kind) << row.name;
        EXPECT_DOUBLE_EQ(meaning.between(2000, 5000), row.between) << row.name;
        EXPECT_EQ(meaning.unit, row.in) << row.name;
    }
}

TEST(MetricMeaning, ALimitIsNoPowerThatIsDrawn) {
    Strings strings;
    MetricMember member{.name = strings.intern("power.draw"), .unit = strings.intern("W")};
    EXPECT_EQ(meaning_of(strings, member).dimension, MetricMeaning::Dimension::power);
    member.name = strings.intern("power.limit");
    EXPECT_EQ(meaning_of(strings, member).dimension, MetricMeaning::Dimension::other);
}

} // namespace
} // namespace froom
