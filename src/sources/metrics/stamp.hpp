#pragma once

#include "model/time.hpp"

#include <array>
#include <string_view>

namespace froom::sources::metrics {

struct Day {
    /// 0 if none is written.
    int year = 0;
    unsigned month = 0;
    unsigned day = 0;
    friend bool operator==(const Day&, const Day&) = default;
};

enum class DateOrder : std::uint8_t { dmy, mdy, ymd };
inline constexpr std::size_t date_orders = 3;

/// A date, a time of day or both, as they are written.
struct Stamp {
    bool has_date = false;
    /// What the date means in each DateOrder, if anything. One that spells out its order means the same in all.
    std::array<std::optional<Day>, date_orders> days;
    /// Whether dots stand between the date's numbers.
    bool dotted = false;
    std::optional<Nanoseconds> since_midnight;
    /// "Z", "+02:00", "CET" or empty. It points into the text.
    std::string_view zone;
};

/// Reads "2026-05-18T10:07:03.25+02:00", "5/18/2026 10:07 AM", "18.05.26 10:07:03,25", "Mon May 18 10:07:03 2026",
/// "18-05 10:07:03", "10:07:03" and the like. The parsers of `date` and libc need the format, which is not known here.
std::optional<Stamp> parse_stamp(std::string_view text);

} // namespace froom::sources::metrics
