#include "model/metric_meaning.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace froom {
namespace {

using MetricKind = MetricMeaning::Kind;

/// The unit that a name implies. Score-P declares every PAPI event as a count, whatever its component measures.
std::string unit_in_name(const std::string& name) {
    static const std::array<std::pair<const char*, RE2>, 6> implied{{
        {"uW", R"((rocm_smi:::.*power|:::hwmon\d+:power\d+_input|:::.*POWER_.*_UW))"},
        {"mW", R"(nvml:::.*:power$)"},
        {"nJ", R"(rapl:::\w*_ENERGY:)"},
        {"uJ", R"(powercap:::ENERGY_UJ)"},
        {"W", R"((?i)(watts?|power_w)$)"},
        {"J", R"((?i)(joules?|_j)$)"},
    }};
    const auto* found = std::find_if(implied.begin(), implied.end(),
                                     [&](const auto& row) { return RE2::PartialMatch(name, row.second); });
    return found == implied.end() ? "" : found->first;
}

void recognise_power_or_energy(const std::string& name, MetricMeaning& meaning) {
    static const RE2 physical(R"((n|u|µ|m|k|K|M|G|)((?i:w|watts?|j|joules?|wh|ws)))");
    static const RE2 setting(R"((?i)limit|tdp|budget|(\b|_)cap(\b|_))");
    static const std::map<std::string_view, double> factors{{"n", 1e-9}, {"u", 1e-6}, {"µ", 1e-6}, {"m", 1e-3}, {"", 1},
                                                            {"k", 1e3},  {"K", 1e3},  {"M", 1e6},  {"G", 1e9}};
    std::string prefix;
    std::string base;
    if (!RE2::FullMatch(meaning.unit.empty() || meaning.unit == "#" ? unit_in_name(name) : meaning.unit, physical,
                        &prefix, &base)) {
        return;
    }
    const bool power = (base[0] == 'w' || base[0] == 'W') && base.size() != 2;
    const bool hours = base.ends_with('h') || base.ends_with('H');
    meaning.scale *= (hours ? 3600 : 1) * factors.at(prefix);
    meaning.unit = power ? "W" : "J";
    // A limit is in watts too, but nothing draws it.
    if (!RE2::PartialMatch(name, setting)) {
        meaning.dimension = power ? MetricMeaning::Dimension::power : MetricMeaning::Dimension::energy;
    }
}

MetricKind kind_of_metric(const std::string& name, const MetricMember& member, const MetricMeaning& meaning,
                          const MetricTrend& trend) {
    static const RE2 papi_sensor(R"(:::.*(percent|utilization|temp|freq|_clock|fan))");
    constexpr std::uint64_t telling_steps = 8;
    const bool told = trend.rises + trend.falls + trend.rests >= telling_steps;
    // A total falls only when it wraps around or is reset.
    const bool wavers = trend.falls * 10 > trend.rises;
    const bool climbs = !wavers && trend.rises > trend.rests;
    const bool accumulated = (member.mode & OTF2_METRIC_VALUE_MASK) == OTF2_METRIC_VALUE_ACCUMULATED;
    const auto timing = member.mode & OTF2_METRIC_TIMING_MASK;
    if (meaning.unit == "W") {
        return MetricKind::level;
    }
    if (meaning.dimension == MetricMeaning::Dimension::energy) {
        // The plugins that read RAPL declare their running totals as ACCUMULATED_LAST.
        if (accumulated && timing == OTF2_METRIC_TIMING_START) {
            return MetricKind::total;
        }
        return (told ? climbs : !wavers && (trend.rises != 0 || trend.rests == 0)) ? MetricKind::total
                                                                                   : MetricKind::amount;
    }
    if (!accumulated) {
        return MetricKind::level;
    }
    if (timing == OTF2_METRIC_TIMING_LAST || timing == OTF2_METRIC_TIMING_NEXT) {
        return MetricKind::amount;
    }
    const bool sensor = RE2::PartialMatch(name, papi_sensor) || (told && wavers && !meaning.may_fall);
    return sensor ? MetricKind::level : MetricKind::total;
}

} // namespace

MetricGaps::MetricGaps(const Definitions& definitions) {
    for (std::size_t id = 0; id < definitions.attributes.size(); ++id) {
        if (definitions.strings[definitions.attributes.rows[id].name] == after_gap_attribute) {
            marks_.emplace_back(id);
        }
    }
}

bool MetricGaps::precede(const Event& event) const {
    return std::any_of(event.attributes.begin(), event.attributes.end(), [&](const AttributeValue& held) {
        return std::find(marks_.begin(), marks_.end(), held.attribute) != marks_.end();
    });
}

double MetricMeaning::between(double before, double now) const {
    if (kind != Kind::total) {
        return (looks_back ? now : before) * scale;
    }
    return now < before && !may_fall ? 0 : (now - before) * scale;
}

MetricMeaning meaning_of(const Strings& strings, const MetricMember& member, const MetricTrend& trend) {
    const std::string name(strings[member.name]);
    const auto timing = member.mode & OTF2_METRIC_TIMING_MASK;
    MetricMeaning meaning;
    meaning.scale = std::pow(member.base == OTF2_BASE_BINARY ? 2.0 : 10.0, static_cast<double>(member.exponent));
    meaning.unit = strings[member.unit];
    meaning.may_fall = member.value_type == OTF2_TYPE_INT64;
    recognise_power_or_energy(name, meaning);
    // An energy is known only once it is spent.
    meaning.looks_back = timing == OTF2_METRIC_TIMING_LAST ||
                         (meaning.dimension == MetricMeaning::Dimension::energy && timing != OTF2_METRIC_TIMING_NEXT);
    meaning.kind = kind_of_metric(name, member, meaning, trend);
    return meaning;
}

} // namespace froom
