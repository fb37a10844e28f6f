#include "sources/metrics/stamp.hpp"

#include "model/text.hpp"
#include "model/time_text.hpp"
#include "sources/metrics/cells.hpp"

#include <charconv>

namespace froom::sources::metrics {
namespace {

constexpr auto second_in_nanoseconds = static_cast<Nanoseconds>(nanoseconds_per_second);

unsigned digits_value(std::string_view digits) {
    unsigned value = 0;
    std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return value;
}

/// From 1, or 0 if the word is none of the names or their beginnings.
template <std::size_t count>
unsigned position_of_name(std::string_view word, const std::array<std::string_view, count>& names) {
    const auto found = std::find_if(names.begin(), names.end(), [&](auto name) { return name.starts_with(word); });
    return word.size() < 3 || found == names.end() ? 0 : static_cast<unsigned>(found - names.begin()) + 1;
}

class StampParser {
public:
    explicit StampParser(std::string_view text) : rest_(text) {}

    std::optional<Stamp> parse() {
        while (!rest_.empty()) {
            if (!take_token()) {
                return std::nullopt;
            }
        }
        stamp_.has_date = count_ != 0 || month_ != 0;
        if (stamp_.has_date) {
            read_date();
        }
        const auto& days = stamp_.days;
        const bool valid = stamp_.has_date ? days[0] || days[1] || days[2] : stamp_.since_midnight.has_value();
        return valid ? std::optional(stamp_) : std::nullopt;
    }

private:
    template <class Test>
    std::string_view take_while(Test test) {
        const std::string_view taken(rest_.begin(), std::find_if_not(rest_.begin(), rest_.end(), test));
        rest_.remove_prefix(taken.size());
        return taken;
    }

    /// Takes one of the marks and the digits after it, if both are there.
    std::string_view take_after(std::string_view marks) {
        if (rest_.size() < 2 || marks.find(rest_[0]) == std::string_view::npos || !is_digit(rest_[1])) {
            return {};
        }
        rest_.remove_prefix(1);
        return take_while(is_digit);
    }

    bool take_token() {
        const char next = rest_.front();
        if (is_digit(next)) {
            return take_digits();
        }
        if (is_letter(next)) {
            return take_word();
        }
        if ((next == '+' || next == '-') && stamp_.since_midnight) {
            const char* begin = rest_.data();
            rest_.remove_prefix(1);
            const std::size_t length = take_while([](char c) { return is_digit(c) || c == ':'; }).size();
            stamp_.zone = {begin, length + 1};
            return length != 0;
        }
        // Spreadsheets and ICU put a narrow blank before AM and PM.
        for (const std::string_view mark : {" ", "-", "/", ".", ",", "_", "\u00a0", "\u202f"}) {
            if (rest_.starts_with(mark)) {
                stamp_.dotted = stamp_.dotted || (mark == "." && count_ == 1);
                rest_.remove_prefix(mark.size());
                return true;
            }
        }
        return false;
    }

    bool take_digits() {
        const std::string_view digits = take_while(is_digit);
        const bool date_done = count_ + (month_ != 0 ? 1 : 0) == 3;
        if (rest_.starts_with(':') || (date_done && digits.size() <= 2)) {
            const char mark = rest_.empty() ? ':' : rest_.front();
            const std::string_view minutes = take_after(":.-");
            return set_clock(digits, minutes, take_after({&mark, 1}));
        }
        if (date_done) {
            return digits.size() == 6 && set_clock(digits.substr(0, 2), digits.substr(2, 2), digits.substr(4));
        }
        if (count_ == 0 && digits.size() == 8 && !rest_.empty() && std::string_view("T _-").find(rest_[0]) < 4) {
            numbers_ = {digits.substr(0, 4), digits.substr(4, 2), digits.substr(6)};
            count_ = 3;
            return true;
        }
        numbers_.at(count_++) = digits;
        return digits.size() <= 2 || digits.size() == 4;
    }

    bool set_clock(std::string_view hours, std::string_view minutes, std::string_view seconds) {
        if (stamp_.since_midnight || hours.size() > 2 || minutes.size() != 2 || seconds.size() > 2 ||
            digits_value(hours) > 23 || digits_value(minutes) > 59 || digits_value(seconds) > 60) {
            return false;
        }
        const std::string_view fraction = seconds.empty() ? "" : take_after(".,").substr(0, 9);
        stamp_.since_midnight =
            ((digits_value(hours) * 60 + digits_value(minutes)) * 60 + digits_value(seconds)) * second_in_nanoseconds +
            parse_decimal(fraction, 9 - static_cast<int>(fraction.size())).value_or(0);
        return true;
    }

    bool take_word() {
        static constexpr std::array<std::string_view, 12> months{"january",   "february", "march",    "april",
                                                                 "may",       "june",     "july",     "august",
                                                                 "september", "october",  "november", "december"};
        static constexpr std::array<std::string_view, 7> weekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                                  "friday", "saturday", "sunday"};
        const std::string_view written = take_while(is_letter);
        const std::string word = lower_case(written);
        if (word == "t") {
            return count_ == 3;
        }
        if (const unsigned month = position_of_name(word, months)) {
            return count_ < 3 && std::exchange(month_, month) == 0;
        }
        if (!stamp_.since_midnight) {
            return position_of_name(word, weekdays) != 0;
        }
        if (word == "am" || word == "pm") {
            constexpr Nanoseconds hour = 3600 * second_in_nanoseconds;
            const Nanoseconds on_dial = *stamp_.since_midnight;
            stamp_.since_midnight = on_dial % (12 * hour) + (word == "pm" ? 12 * hour : 0);
            return on_dial < 13 * hour;
        }
        // An offset says more than the abbreviation beside it.
        stamp_.zone = stamp_.zone.empty() ? written : stamp_.zone;
        return word == "z" || (word.size() >= 3 && word.size() <= 5);
    }

    static std::optional<Day> day_of(std::string_view year, unsigned month, std::string_view day) {
        const auto number = static_cast<int>(digits_value(year));
        if (year.size() == 1 || day.size() > 2 || month < 1 || month > 12 || digits_value(day) < 1 ||
            digits_value(day) > 31 || (year.size() == 4 && number == 0)) {
            return std::nullopt;
        }
        const int century = number < 70 ? 2000 : 1900;
        return Day{year.size() == 2 ? century + number : number, month, digits_value(day)};
    }

    void read_date() {
        const auto [first, second, third] = numbers_;
        const bool has_year = count_ + (month_ != 0 ? 1 : 0) == 3;
        auto& days = stamp_.days;
        if (!has_year && !stamp_.since_midnight) {
            return;
        }
        if (month_ != 0) {
            days.fill(first.size() == 4 ? day_of(first, month_, second) : day_of(second, month_, first));
        } else if (first.size() == 4) {
            days.fill(day_of(first, digits_value(second), third));
        } else {
            days[0] = day_of(third, digits_value(second), first);
            days[1] = day_of(third, digits_value(first), second);
            days[2] = has_year ? day_of(first, digits_value(second), third) : days[1];
        }
    }

    std::string_view rest_;
    Stamp stamp_;
    std::array<std::string_view, 3> numbers_;
    std::size_t count_ = 0;
    unsigned month_ = 0;
};

} // namespace

std::optional<Stamp> parse_stamp(std::string_view text) {
    constexpr std::size_t longest_stamp = 80;
    return text.size() > longest_stamp ? std::nullopt : StampParser(text).parse();
}

} // namespace froom::sources::metrics
