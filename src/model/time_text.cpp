#include "model/time_text.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

#include <date/tz.h>
#include <re2/re2.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <set>

namespace froom {
namespace {

constexpr auto one_second = static_cast<Nanoseconds>(nanoseconds_per_second);
constexpr Wide most_nanoseconds = std::numeric_limits<Nanoseconds>::max();

bool take_minus(std::string_view& text) {
    const bool minus = text.starts_with('-');
    text.remove_prefix(minus || text.starts_with('+') ? 1 : 0);
    return minus;
}

/// "Z", "UTC", "+02", "-0330" or "+02:00" as the time that the zone is ahead of UTC.
std::optional<Nanoseconds> parse_utc_offset(const std::string& text) {
    static const RE2 pattern(R"((?i)(?:utc|gmt)?([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?)");
    std::string sign;
    Nanoseconds hours = 0;
    std::string minutes;
    if (RE2::FullMatch(text, pattern, &sign, &hours, &minutes)) {
        return (hours * 60 + parse_decimal(minutes, 0).value_or(0)) * 60 * one_second * (sign == "-" ? -1 : 1);
    }
    const std::string lower = lower_case(text);
    return lower == "z" || lower == "utc" || lower == "gmt" ? std::optional<Nanoseconds>(0) : std::nullopt;
}

} // namespace

std::optional<std::int64_t> parse_decimal(std::string_view text, int exponent) {
    const bool negative = take_minus(text);
    Wide digits = 0;
    std::int64_t power = exponent;
    bool any_digit = false;
    bool in_fraction = false;
    for (; !text.empty() && text[0] != 'e' && text[0] != 'E'; text.remove_prefix(1)) {
        if (text[0] == '.' && !in_fraction) {
            in_fraction = true;
        } else if (text[0] < '0' || text[0] > '9') {
            return std::nullopt;
        } else {
            any_digit = true;
            // Digits beyond the first thirty cannot change a result that fits.
            const bool significant = digits < (Wide{1} << 100U);
            digits = significant ? digits * 10 + (text[0] - '0') : digits;
            power += (significant ? 0 : 1) - (in_fraction ? 1 : 0);
        }
    }
    if (!text.empty()) {
        text.remove_prefix(1);
        const bool down = take_minus(text);
        std::uint16_t more = 0;
        const auto [end, error] = std::from_chars(text.begin(), text.end(), more);
        any_digit = any_digit && error == std::errc() && end == text.end();
        power += down ? -more : more;
    }
    for (; power > 0 && digits != 0 && digits <= most_nanoseconds; --power) {
        digits *= 10;
    }
    for (; power < 0 && digits != 0; ++power) {
        digits = (digits + (power == -1 ? 5 : 0)) / 10;
    }
    if (!any_digit || digits > most_nanoseconds) {
        return std::nullopt;
    }
    return static_cast<std::int64_t>(negative ? -digits : digits);
}

Nanoseconds parse_duration(std::string_view text) {
    struct Unit {
        std::string_view name;
        int exponent;
        int factor;
    };
    constexpr std::array<Unit, 8> units{{{"ns", 0, 1},
                                         {"us", 3, 1},
                                         {"µs", 3, 1},
                                         {"ms", 6, 1},
                                         {"s", 9, 1},
                                         {"min", 9, 60},
                                         {"m", 9, 60},
                                         {"h", 9, 3600}}};
    const std::string lower = lower_case(trimmed(text));
    for (const Unit& unit : units) {
        if (lower.ends_with(unit.name)) {
            const auto number = trimmed(std::string_view(lower).substr(0, lower.size() - unit.name.size()));
            const auto amount = parse_decimal(number, unit.exponent);
            if (amount && Wide{std::abs(*amount)} * unit.factor <= most_nanoseconds) {
                return *amount * unit.factor;
            }
        }
    }
    if (parse_decimal(lower, 9) == 0) {
        return 0;
    }
    fail<UsageError>("'{}' is not a duration; write a number and one of ns, us, ms, s, m and h, as in 1.5ms.", text);
}

TimeZone::TimeZone(std::string_view name) : name_(trimmed(name)) {
    const bool local = name_.empty() || lower_case(name_) == "local";
    if (local) {
        const char* variable = std::getenv("TZ");
        name_ = variable == nullptr ? "" : variable + (variable[0] == ':' ? 1 : 0);
    }
    if (const auto offset = parse_utc_offset(name_)) {
        offset_ = *offset;
        return;
    }
    try {
        zone_ = name_.empty() ? date::current_zone() : date::locate_zone(name_);
        name_ = zone_->name();
    } catch (const std::runtime_error&) {
        fail<UsageError>(
            "the {}time zone '{}' is unknown; give --timezone a name such as Europe/Berlin, UTC or +02:00.",
            local ? "local " : "", name_);
    }
}

Nanoseconds TimeZone::to_wall_clock(const CivilTime& time) const {
    const date::year_month_day day{date::year(time.year), date::month(time.month), date::day(time.day)};
    const auto day_text = [&] { return fmt::format("{:04}-{:02}-{:02}", time.year, time.month, time.day); };
    if (time.month > 12 || time.day > 31 || !day.ok() || time.year < 1970 || time.year > 2200) {
        fail<UsageError>("{} is not a date between 1970 and 2200.", day_text());
    }
    const auto local = date::local_days(day) + std::chrono::nanoseconds(time.since_midnight);
    if (zone_ == nullptr) {
        return local.time_since_epoch().count() - offset_;
    }
    const date::local_info info = zone_->get_info(local);
    if (info.result != date::local_info::unique) {
        fail<UsageError>("the clocks of {} change on {}, and {} this time; give its offset from UTC, as in +02:00.",
                         name_, day_text(), info.result == date::local_info::ambiguous ? "repeat" : "skip");
    }
    return (local - info.first.offset).time_since_epoch().count();
}

std::string offset_of_zone_letters(std::string_view letters) {
    std::set<std::int64_t> minutes;
    for (const date::time_zone& zone : date::get_tzdb().zones) {
        for (const date::month season : {date::January, date::July}) {
            const date::sys_info info = zone.get_info(date::sys_days(date::year(2024) / season / 15));
            if (lower_case(info.abbrev) == lower_case(letters)) {
                minutes.insert(info.offset.count() / 60);
            }
        }
    }
    if (minutes.size() != 1) {
        return "";
    }
    const std::int64_t ahead = *minutes.begin();
    return fmt::format("{}{:02}:{:02}", ahead < 0 ? '-' : '+', std::abs(ahead) / 60, std::abs(ahead) % 60);
}

Nanoseconds parse_date(std::string_view text, std::string_view zone) {
    if (const auto unix_time = parse_decimal(trimmed(text), 9); unix_time && *unix_time >= 0) {
        return *unix_time;
    }
    static const RE2 pattern(R"((\d{4})-(\d\d?)-(\d\d?))"
                             R"((?:(?:[Tt]| +)([01]?\d|2[0-3]):([0-5]\d)(?::((?:[0-5]\d|60)(?:[.,]\d+)?))?)? *(\S*))");
    CivilTime time;
    std::array<std::string, 3> clock;
    std::string own_zone;
    if (!RE2::FullMatch(std::string(trimmed(text)), pattern, &time.year, &time.month, &time.day, &clock.at(0),
                        &clock.at(1), &clock.at(2), &own_zone) ||
        (!own_zone.empty() && !parse_utc_offset(own_zone))) {
        fail<UsageError>("'{}' is not a date; write it as 2026-05-18T10:07:03.25Z, or in Unix seconds.", text);
    }
    for (std::string& part : clock) {
        std::replace(part.begin(), part.end(), ',', '.');
        time.since_midnight = time.since_midnight * 60 + parse_decimal(part, 9).value_or(0);
    }
    return TimeZone(own_zone.empty() ? zone : own_zone).to_wall_clock(time);
}

std::string format_date(Nanoseconds wall_clock) {
    std::string text =
        date::format("%FT%T", date::sys_time<std::chrono::nanoseconds>(std::chrono::nanoseconds(wall_clock)));
    text.erase(text.find_last_not_of('0') + 1);
    return (text.ends_with('.') ? text.substr(0, text.size() - 1) : text) + 'Z';
}

std::string format_duration(double seconds) {
    constexpr std::array<std::pair<double, const char*>, 6> units{
        {{86400, "days"}, {3600, "h"}, {60, "min"}, {1, "s"}, {1e-3, "ms"}, {1e-6, "us"}}};
    for (const auto& [size, name] : units) {
        if (std::abs(seconds) >= (size > 1 ? 2 * size : size)) {
            return fmt::format("{:.{}f} {}", seconds / size, size > 3600 ? 1 : 2, name);
        }
    }
    return seconds == 0 ? "0 s" : fmt::format("{:.0f} ns", seconds * 1e9);
}

} // namespace froom
