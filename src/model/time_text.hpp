#pragma once

// Durations and dates as people write them. All arithmetic is in integers.

#include "model/time.hpp"

#include <string>
#include <string_view>

namespace date {
class time_zone;
}

namespace froom {

/// A decimal number, such as "-12.5" or "1e-3", times 10^`exponent`, rounded to the nearest integer. Nothing if the
/// text is no number or the result does not fit.
std::optional<std::int64_t> parse_decimal(std::string_view text, int exponent);

/// "1.5ms", "-2 h". The units are ns, us, ms, s, m and h. Throws UsageError.
Nanoseconds parse_duration(std::string_view text);

/// A time on the calendar, in no zone.
struct CivilTime {
    int year = 1970;
    unsigned month = 1;
    unsigned day = 1;
    Nanoseconds since_midnight = 0;
};

class TimeZone {
public:
    /// "Europe/Berlin", "UTC" or "+02:00"; empty or "local" for this machine's. Throws UsageError.
    explicit TimeZone(std::string_view name);

    /// Throws UsageError for a date that does not exist, or a time that a change of the clocks skips or repeats.
    [[nodiscard]] Nanoseconds to_wall_clock(const CivilTime& time) const;
    [[nodiscard]] const std::string& name() const { return name_; }

private:
    std::string name_;
    const date::time_zone* zone_ = nullptr;
    Nanoseconds offset_ = 0; // if there is no zone_
};

/// "+02:00" for "CEST". Empty if no zone goes by these letters, or zones of several offsets do, as for "CST".
std::string offset_of_zone_letters(std::string_view letters);

/// ISO 8601 with `T` or a space, or Unix seconds. A date with no zone of its own is in `zone`. Throws UsageError.
Nanoseconds parse_date(std::string_view text, std::string_view zone);

/// "2026-05-18T10:07:03.25Z"
std::string format_date(Nanoseconds wall_clock);
/// "1.50 ms"
std::string format_duration(double seconds);

} // namespace froom
