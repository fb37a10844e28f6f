#pragma once

// How the values of a metric are to be read. Producers often declare a mode that their values belie, so whoever
// draws or sums up a metric asks here.

#include "model/definitions.hpp"
#include "model/event.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace froom {

/// A Metric event has this attribute if its source lacks values between it and the one before. Nothing is known of
/// that time, so it is neither drawn nor summed up.
inline constexpr std::string_view after_gap_attribute = "FROOM::AFTER_GAP";

/// Tells the Metric events that end a gap.
class MetricGaps {
public:
    MetricGaps() = default;
    explicit MetricGaps(const Definitions& definitions);
    [[nodiscard]] bool precede(const Event& event) const;

    FROOM_FIELDS(marks_)

private:
    std::vector<Ref<Attribute>> marks_;
};

/// How the values of a series move from each to the next.
struct MetricTrend {
    std::uint64_t rises = 0;
    std::uint64_t falls = 0;
    std::uint64_t rests = 0;
    FROOM_FIELDS(rises, falls, rests)

    void step(double before, double now) { ++(now > before ? rises : (now < before ? falls : rests)); }
    void merge(const MetricTrend& other) {
        rises += other.rises;
        falls += other.falls;
        rests += other.rests;
    }
};

struct MetricMeaning {
    enum class Kind : std::uint8_t {
        level,  ///< a gauge or a rate, such as bytes in use or watts
        amount, ///< what was counted in one interval
        total,  ///< a running total
    };
    enum class Dimension : std::uint8_t { other, power, energy };

    Kind kind = Kind::level;
    /// Whether a level or an amount is that of the interval before its event. Otherwise it is that of the one after.
    bool looks_back = false;
    Dimension dimension = Dimension::other;
    /// A value times `scale` is in `unit`, which is W for a power and J for an energy.
    double scale = 1;
    std::string unit;
    /// Whether a total can really shrink, and is not just reset.
    bool may_fall = false;
    FROOM_FIELDS(kind, looks_back, dimension, scale, unit, may_fall)

    /// Between two successive values, as stored: the level that held, or else what was counted. It is in `unit`.
    [[nodiscard]] double between(double before, double now) const;
};

/// `trend` is that of the member's series. Where it is too short to tell, the definition alone decides. It can change
/// only `kind`.
MetricMeaning meaning_of(const Strings& strings, const MetricMember& member, const MetricTrend& trend = {});

} // namespace froom
