#include "sources/metrics/time_reader.hpp"

#include "model/error.hpp"
#include "model/text.hpp"
#include "sources/metrics/cells.hpp"

#include <re2/re2.h>

namespace froom::sources::metrics {
namespace {

constexpr Nanoseconds start_of_2001 = 978'307'200'000'000'000;
constexpr Nanoseconds start_of_2100 = 4'102'444'800'000'000'000;

std::optional<Nanoseconds> scaled_number(std::string_view cell, int exponent) {
    if (cell.find(',') == std::string_view::npos) {
        return parse_decimal(cell, exponent);
    }
    std::string text(cell);
    std::replace(text.begin(), text.end(), ',', '.');
    return parse_decimal(text, exponent);
}

/// Takes "03" or "03.25" from the front of `text`, as nanoseconds.
std::optional<Ticks> take_seconds(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789.,"));
    const bool two_digits = digits.size() == 2 || (digits.size() > 3 && !is_digit(digits[2]));
    text.remove_prefix(digits.size());
    return two_digits && digits[0] <= '5' ? scaled_number(digits.substr(0, 12), 9) : std::nullopt;
}

std::optional<DateOrder> order_option(const std::string& text) {
    constexpr std::array<std::string_view, date_orders> names{"dmy", "mdy", "ymd"};
    const auto* found = std::find(names.begin(), names.end(), lower_case(text));
    if (found == names.end() && !text.empty()) {
        fail<UsageError>("--date-order is dmy, mdy or ymd, not {}.", shown(text));
    }
    return text.empty() ? std::nullopt : std::optional(static_cast<DateOrder>(found - names.begin()));
}

} // namespace

std::optional<int> exponent_of_time_unit(std::string_view unit) {
    constexpr std::array<std::string_view, 4> names{"ns nsec nanos nanoseconds", "us µs usec micros microseconds",
                                                    "ms msec millis milliseconds", "s sec secs seconds"};
    for (std::size_t at = 0; at < names.size(); ++at) {
        if (is_one_of(lower_case(unit), names[at])) {
            return static_cast<int>(3 * at);
        }
    }
    return std::nullopt;
}

std::optional<Ticks> unix_time(std::string_view cell) {
    // The units that the digits before the mark rule out need no try.
    const auto digits = std::find_if_not(cell.begin(), cell.end(), is_digit) - cell.begin();
    for (int exponent = digits <= 10 ? 9 : (digits <= 13 ? 6 : (digits <= 16 ? 3 : 0)); exponent >= 0; exponent -= 3) {
        if (const auto time = scaled_number(cell, exponent); time && *time >= start_of_2001 && *time < start_of_2100) {
            return static_cast<Ticks>(*time);
        }
    }
    return std::nullopt;
}

std::string zone_named_in(std::string_view text) {
    static const RE2 zone(R"(((?:Africa|America|Asia|Atlantic|Australia|Europe|Indian|Pacific|Etc|US)/[\w/+-]+|)"
                          R"((?i:utc|gmt)(?:[+-]\d\d?(?::?\d\d)?)?|\b[A-Z]{2,3}T\b|[+-]\d\d:?\d\d\b))");
    std::string name;
    RE2::PartialMatch({text.data(), text.size()}, zone, &name);
    return name;
}

TimeReader::TimeReader(const Request& request, std::optional<DateOrder> order)
    : request_(request), exponent_(exponent_of_time_unit(request.options.time_unit)) {
    const SourceOptions& options = request.options;
    if (!exponent_ && !options.time_unit.empty()) {
        fail<UsageError>("--time-unit is ns, us, ms or s, not {}.", shown(options.time_unit));
    }
    order = order ? order : order_option(options.date_order);
    if (order) {
        possible_.set(static_cast<std::size_t>(*order));
    } else {
        possible_.set();
    }
    if (!options.year.empty()) {
        const std::int64_t year = parse_decimal(options.year, 0).value_or(0);
        if (year < 1970 || year > 2200) {
            fail<UsageError>("--year is a year such as 2026, not {}.", shown(options.year));
        }
        last_day_.year = static_cast<int>(year);
    }
}

void TimeReader::refuse(std::string_view cause) const {
    fail("{}, line {}: the time {} {}", request_.path, line_, shown(cell_), cause);
}

void TimeReader::set_start(const Day& day) {
    if (request_.options.year.empty()) {
        last_day_ = day;
    }
    if (possible_.all()) {
        possible_.reset().set(static_cast<std::size_t>(DateOrder::dmy));
    }
    cell_time_.reset();
    minute_.reset();
}

void TimeReader::set_first_day(std::string_view day) {
    if (const auto stamp = parse_stamp(day); stamp && stamp->has_date) {
        first_day_ = day;
        last_time_of_day_.reset();
        cell_time_.reset();
        minute_.reset();
    }
}

void TimeReader::set_zone(std::string_view zone) {
    if (zone != stated_zone_) {
        stated_zone_ = zone;
        cell_time_.reset();
        minute_.reset();
    }
}

std::optional<Ticks> TimeReader::within_minute(std::string_view cell) const {
    if (!minute_ || !cell.starts_with(minute_->before)) {
        return std::nullopt;
    }
    cell.remove_prefix(minute_->before.size());
    const auto seconds = take_seconds(cell);
    return seconds && cell == minute_->after ? std::optional(minute_->start + *seconds) : std::nullopt;
}

void TimeReader::remember_minute(Ticks time) {
    minute_.reset();
    const std::size_t colon = cell_.find(':');
    if (colon != std::string::npos && cell_.find(':', colon + 1) == colon + 3) {
        std::string_view rest = std::string_view(cell_).substr(colon + 4);
        if (const auto seconds = take_seconds(rest); seconds && time >= *seconds) {
            minute_ = {cell_.substr(0, colon + 4), std::string(rest), time - *seconds};
        }
    }
}

std::optional<Ticks> TimeReader::read(std::string_view cell, std::optional<int> exponent, std::uint64_t line) {
    if (const auto time = within_minute(cell)) {
        return time;
    }
    if (!cell_time_ || cell != cell_ || exponent != cell_exponent_) {
        cell_ = cell;
        line_ = line;
        cell_exponent_ = exponent;
        cell_time_ =
            cell.find(':') == std::string_view::npos ? from_number(exponent ? exponent : exponent_) : std::nullopt;
        if (const auto stamp = cell_time_ ? std::nullopt : parse_stamp(cell_)) {
            cell_time_ = stamp->has_date ? from_stamp(*stamp) : from_time_of_day(*stamp->since_midnight);
            if (cell_time_) {
                remember_minute(*cell_time_);
            }
        }
    }
    return cell_time_;
}

void TimeReader::set_timing(Timing timing) {
    timing_ = timing_.value_or(timing);
    if (timing_ != timing && mixed_timing_.empty()) {
        mixed_timing_ =
            fmt::format("{}, line {}: the time {} has {}; split the file.", request_.path, line_, shown(cell_),
                        timing == Timing::dated ? "a date, but those before it have none"
                                                : "no date, but those before it have one");
    }
}

Timing TimeReader::timing(const Span& kept) const {
    if (mixed_timing_.empty()) {
        return timing_.value_or(Timing::elapsed);
    }
    if (kept.first < start_of_2001 && kept.last >= start_of_2001) {
        throw Error(mixed_timing_);
    }
    return kept.first < start_of_2001 ? Timing::elapsed : Timing::dated;
}

std::optional<Ticks> TimeReader::from_number(std::optional<int> exponent) {
    if (!exponent) {
        const auto time = unix_time(cell_);
        if (time) {
            set_timing(Timing::dated);
        } else if (!timing_ && scaled_number(cell_, 9).value_or(scaled_number(cell_, 0).value_or(0)) > 0) {
            // 0 and -1 are what a logger writes before it knows the time.
            refuse("is no Unix time. If it counts from the start of the recording, give its unit with --time-unit; "
                   "if it is a spreadsheet's day number, save the column as dates.");
        }
        return time;
    }
    const auto time = scaled_number(cell_, *exponent);
    if (!time || *time < 0) {
        return std::nullopt;
    }
    set_timing(*time >= start_of_2001 ? Timing::dated : Timing::elapsed);
    return static_cast<Ticks>(*time);
}

std::optional<Ticks> TimeReader::from_time_of_day(Nanoseconds since_midnight) {
    constexpr auto day = static_cast<Nanoseconds>(86'400 * nanoseconds_per_second);
    const Nanoseconds last = last_time_of_day_.value_or(since_midnight);
    if (last > start_of_2001) {
        refuse("has no date, and the rows are too far out of order to count the days; add a date column.");
    }
    // The day is the one that puts the row nearest to the row before it.
    const Nanoseconds days = std::max<Nanoseconds>((last - since_midnight + day / 2) / day, 0);
    last_time_of_day_ = since_midnight + days * day;
    if (auto stamp = first_day_.empty() ? std::nullopt : parse_stamp(first_day_)) {
        stamp->since_midnight = last_time_of_day_;
        // A message about the order of day and month must show the day.
        const std::string own = std::exchange(cell_, first_day_ + " " + cell_);
        const auto time = from_stamp(*stamp);
        cell_ = own;
        return time;
    }
    set_timing(Timing::elapsed);
    return static_cast<Ticks>(*last_time_of_day_);
}

DateOrder TimeReader::likeliest() const {
    return possible_[0] ? DateOrder::dmy : (possible_[1] ? DateOrder::mdy : DateOrder::ymd);
}

bool TimeReader::is_open(const Stamp& stamp) const {
    for (std::size_t order = 0; order < date_orders; ++order) {
        if (possible_[order] && stamp.days[order] != stamp.days[static_cast<std::size_t>(likeliest())]) {
            return true;
        }
    }
    return false;
}

int TimeReader::year_near_last(unsigned month) {
    if (last_day_.year == 0) {
        refuse("has no year; give that of the first row with --year.");
    }
    const int step = last_day_.month == 0 ? 0 : static_cast<int>(month) - static_cast<int>(last_day_.month);
    return last_day_.year + (step < -6 ? 1 : 0) - (step > 6 ? 1 : 0);
}

Day TimeReader::day_of(const Stamp& stamp) {
    for (std::size_t order = 0; order < date_orders; ++order) {
        possible_[order] = possible_[order] && stamp.days[order];
    }
    if (possible_.none()) {
        refuse("does not have day and month in the order of the other rows or of --date-order.");
    }
    if (!doubt_ && is_open(stamp)) {
        doubt_ = {cell_, line_, stamp, likeliest()};
    }
    Day day = *stamp.days[static_cast<std::size_t>(likeliest())];
    if (day.year == 0) {
        day.year = year_near_last(day.month);
        last_day_ = day;
    }
    return day;
}

const TimeZone* TimeReader::named_zone(std::string_view name) {
    auto known = zones_.find(name);
    if (known == zones_.end()) {
        const bool letters =
            std::all_of(name.begin(), name.end(), is_letter) && !is_one_of(lower_case(name), "z utc gmt");
        const std::string meant =
            !letters ? std::string(name) : (request_.timezone.empty() ? offset_of_zone_letters(name) : "");
        try {
            known = zones_.emplace(name, meant.empty() ? std::nullopt : std::optional(TimeZone(meant))).first;
        } catch (const UsageError&) {
            refuse(fmt::format("is in the zone {}, which is no valid name or offset from UTC.", shown(name)));
        }
    }
    return known->second ? &*known->second : nullptr;
}

const TimeZone& TimeReader::zone_of(std::string_view written) {
    const std::string_view name = written.empty() ? std::string_view(stated_zone_) : written;
    if (const TimeZone* zone = name.empty() ? nullptr : named_zone(name)) {
        return *zone;
    }
    if (!written.empty() && request_.timezone.empty()) {
        refuse("names its zone by letters, which can mean several; give it with --timezone, as in Europe/Berlin.");
    }
    if (!default_zone_) {
        default_zone_.emplace(request_.timezone);
    }
    return *default_zone_;
}

std::optional<Ticks> TimeReader::from_stamp(const Stamp& stamp) {
    const Day day = day_of(stamp);
    if (day.year < 1970 || day.year > 2200) { // such as the 0001-01-01 of a clock that was never set
        return std::nullopt;
    }
    set_timing(Timing::dated);
    const TimeZone& zone = zone_of(stamp.zone);
    try {
        const Nanoseconds time = zone.to_wall_clock({day.year, day.month, day.day, stamp.since_midnight.value_or(0)});
        return static_cast<Ticks>(std::max<Nanoseconds>(time, 0));
    } catch (const UsageError& error) {
        const std::string_view cause = error.what();
        refuse(fmt::format("cannot be placed: {}{}", cause,
                           cause.find("offset") == std::string_view::npos ? "" : " --timezone takes one."));
    }
}

std::optional<DateOrder> TimeReader::order_for_second_reading() const {
    if (!doubt_) {
        return std::nullopt;
    }
    // Wherever dates are written with dots, the day comes first.
    if (is_open(doubt_->stamp) && !(doubt_->stamp.dotted && likeliest() == DateOrder::dmy)) {
        fail("{}, line {}: the order of day and month in {} is ambiguous, and no other row settles it; give "
             "--date-order dmy, mdy or ymd.",
             request_.path, doubt_->line, shown(doubt_->cell));
    }
    return likeliest() == doubt_->taken ? std::nullopt : std::optional(likeliest());
}

void TimeReader::report(Findings& findings) const {
    if (default_zone_ && request_.timezone.empty()) {
        const std::string which =
            stated_zone_.empty() ? "without a zone" : "in " + shown(stated_zone_) + ", which can mean several zones,";
        findings.note(Severity::notice, request_.label,
                      fmt::format("times {} are read as local time ({}); --timezone names another zone", which,
                                  default_zone_->name()));
    }
    if (doubt_ && is_open(doubt_->stamp)) {
        findings.note(Severity::notice, request_.label,
                      "dates with dots are read as day.month.year; --date-order names another order");
    }
    if (last_time_of_day_ && first_day_.empty()) {
        findings.note(Severity::notice, request_.label,
                      "times have no date, and count from midnight of the first day; --origin LABEL=DATE gives it");
    }
}

} // namespace froom::sources::metrics
