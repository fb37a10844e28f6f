#pragma once

#include "model/time_text.hpp"
#include "sources/metrics/recording.hpp"
#include "sources/metrics/stamp.hpp"
#include "sources/source.hpp"

#include <bitset>
#include <map>

namespace froom::sources::metrics {

/// The power of ten that takes "s", "ms", "us" or "ns" to nanoseconds.
std::optional<int> exponent_of_time_unit(std::string_view unit);

/// The time that a number is, if in some unit from seconds to nanoseconds it lies between 2001 and 2100.
std::optional<Ticks> unix_time(std::string_view cell);

/// The time zone that a title, a name or a cell holds, such as "UTC+2", "CEST" or "Europe/Berlin"; or nothing.
std::string zone_named_in(std::string_view text);

/// Turns the times of one file into nanoseconds, and learns the order of its dates from them.
///
/// A date such as 01/02/2026 is read in the likeliest order that is still possible. So when the file is done, ask
/// `order_for_second_reading` whether that held.
class TimeReader {
public:
    /// `order` overrides the option. Throws UsageError for bad options.
    TimeReader(const Request& request, std::optional<DateOrder> order);

    /// Nothing if the cell is no time. `exponent` is for plain numbers, if the header gives their unit. Throws an
    /// Error that names `line` if the time is ambiguous.
    std::optional<Ticks> read(std::string_view cell, std::optional<int> exponent, std::uint64_t line);

    /// Says that dates without a year are day first, and near this day.
    void set_start(const Day& day);
    /// Says on which day the times of day that follow begin, as the file spells it.
    void set_first_day(std::string_view day);
    /// Says which zone the file states for the times that follow, if they have none of their own. It may be empty.
    void set_zone(std::string_view zone);

    /// Nothing if the times were read rightly. Throws if the order is still open.
    [[nodiscard]] std::optional<DateOrder> order_for_second_reading() const;
    /// Of the times within `kept`, which are all but the strays. Throws if only some of them have a date.
    [[nodiscard]] Timing timing(const Span& kept) const;
    /// Says what was assumed.
    void report(Findings& findings) const;

private:
    /// The first date that could be read in several ways.
    struct Doubt {
        std::string cell;
        std::uint64_t line;
        Stamp stamp;
        DateOrder taken;
    };

    /// The text around the seconds of the last date, and the time that it stands for without them.
    struct Minute {
        std::string before;
        std::string after;
        Ticks start;
    };

    [[nodiscard]] std::optional<Ticks> within_minute(std::string_view cell) const;
    void remember_minute(Ticks time);
    std::optional<Ticks> from_stamp(const Stamp& stamp);
    std::optional<Ticks> from_time_of_day(Nanoseconds since_midnight);
    std::optional<Ticks> from_number(std::optional<int> exponent);
    Day day_of(const Stamp& stamp);
    int year_near_last(unsigned month);
    /// Null for letters that can mean several zones, or that the option explains.
    const TimeZone* named_zone(std::string_view name);
    const TimeZone& zone_of(std::string_view written);
    [[nodiscard]] DateOrder likeliest() const;
    [[nodiscard]] bool is_open(const Stamp& stamp) const;
    void set_timing(Timing timing);
    [[noreturn]] void refuse(std::string_view cause) const;

    const Request& request_;
    std::optional<int> exponent_;
    std::bitset<date_orders> possible_;
    std::optional<Doubt> doubt_;
    std::optional<Minute> minute_;
    std::optional<Timing> timing_;
    /// What to say of the first time whose timing differs.
    std::string mixed_timing_;
    Day last_day_;
    std::optional<Nanoseconds> last_time_of_day_;
    std::string first_day_;
    std::optional<TimeZone> default_zone_;
    std::string stated_zone_;
    std::map<std::string, std::optional<TimeZone>, std::less<>> zones_;

    // The cell being read, for messages, and the one before it, since rows often share a time.
    std::string cell_;
    std::uint64_t line_ = 0;
    std::optional<int> cell_exponent_;
    std::optional<Ticks> cell_time_;
};

} // namespace froom::sources::metrics
