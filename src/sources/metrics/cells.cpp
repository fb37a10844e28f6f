#include "sources/metrics/cells.hpp"

#include "model/text.hpp"
#include "sources/plain_decimal.hpp"

#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>
#include <limits>

namespace froom::sources::metrics {
namespace {

constexpr std::string_view no_break_space = "\u00a0";
constexpr std::string_view narrow_space = "\u202f";

std::size_t leading_digits(std::string_view text) {
    return static_cast<std::size_t>(std::find_if_not(text.begin(), text.end(), is_digit) - text.begin());
}

bool take(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

bool take_space(std::string_view& text) {
    return take(text, " ") || take(text, no_break_space) || take(text, narrow_space);
}

/// Runs of digits, and the marks between them. A blank stands for all that can only group thousands.
struct DigitRuns {
    static constexpr std::size_t most = 9;
    std::array<std::string_view, most> runs;
    std::array<char, most> mark_before{};
    std::size_t count = 0;
};

DigitRuns take_runs(std::string_view& text) {
    DigitRuns found;
    for (char mark = 0; found.count < DigitRuns::most;) {
        found.mark_before[found.count] = mark;
        found.runs[found.count] = text.substr(0, leading_digits(text));
        text.remove_prefix(found.runs[found.count++].size());
        std::string_view rest = text;
        if (take(rest, ".") || (take(rest, ",") && leading_digits(rest) != 0)) {
            mark = text.front();
        } else if ((take_space(rest) || take(rest, "'")) && leading_digits(rest) == 3) {
            mark = ' ';
        } else {
            break;
        }
        text = rest;
    }
    return found;
}

std::string_view take_exponent(std::string_view& text) {
    std::string_view rest = text;
    if (!take(rest, "e") && !take(rest, "E")) {
        return {};
    }
    rest.remove_prefix(rest.starts_with('-') || rest.starts_with('+') ? 1 : 0);
    const std::size_t digits = leading_digits(rest);
    const std::string_view exponent = text.substr(0, digits == 0 ? 0 : text.size() - rest.size() + digits);
    text.remove_prefix(exponent.size());
    return exponent;
}

/// Whether the last run is a fraction. Notes in `number` what that says of the file's decimal mark.
bool ends_in_fraction(const DigitRuns& found, bool has_exponent, char decimal_mark, Number& number) {
    const char last = found.mark_before[found.count - 1];
    if (last != '.' && last != ',') {
        return false;
    }
    if (found.count > 2 && found.mark_before[1] == last) {
        number.proves = last == '.' ? ',' : '.';
        return false;
    }
    const std::string_view whole = found.runs[0];
    if (found.count == 2 && !has_exponent && found.runs[1].size() == 3 && !whole.empty() && whole.size() <= 3 &&
        whole[0] != '0') {
        number.doubtful = last;
        return last == decimal_mark;
    }
    number.proves = last;
    return true;
}

bool groups_thousands(const DigitRuns& found, std::size_t whole_runs) {
    for (std::size_t run = 1; run < whole_runs; ++run) {
        if (found.runs[run].size() != 3 || found.mark_before[run] != found.mark_before[1]) {
            return false;
        }
    }
    return whole_runs == 1 || (!found.runs[0].empty() && found.runs[0].size() <= 3);
}

/// After a blank, any short word is a unit. Without one it must be known, or "55aa" would be a number.
std::optional<std::string_view> unit_after_number(std::string_view rest) {
    constexpr std::size_t longest_unit = 16;
    bool apart = false;
    while (take_space(rest)) {
        apart = true;
    }
    const bool word = !rest.empty() && rest.size() <= longest_unit && is_letter(rest[0]) &&
                      std::all_of(rest.begin(), rest.end(), [](char c) { return is_letter(c) || c == '/'; });
    return rest.empty() || (apart && word) || is_unit(rest) ? std::optional(rest) : std::nullopt;
}

template <class T>
std::optional<Value> value_from(std::string_view text) {
    const auto number = whole_number<T>(text);
    return number ? std::optional(Value::of(*number)) : std::nullopt;
}

/// The usual number, such as 1234 or 12.34. Nothing for all others, and for 1.234, whose mark may group thousands.
std::optional<Number> plain_number(std::string_view cell) {
    const PlainDecimal plain = plain_decimal(cell);
    if (plain.size == 0) {
        return std::nullopt;
    }
    if (plain.size == cell.size() && plain.decimals == 0 && cell.back() != '.') {
        return Number{Value::of(static_cast<std::uint64_t>(plain.value))};
    }
    if (plain.size == cell.size()) {
        return plain.decimals == 3 ? std::nullopt : std::optional(Number{Value::of(plain.value), {}, '.'});
    }
    const std::size_t whole = leading_digits(cell);
    const bool has_point = whole < cell.size() && cell[whole] == '.' && cell.size() - whole != 4;
    const auto value = has_point ? value_from<double>(cell) : value_from<std::uint64_t>(cell);
    return value ? std::optional(Number{*value, {}, has_point ? '.' : '\0'}) : std::nullopt;
}

/// With a sign, groups of digits, an exponent or a unit.
[[gnu::noinline]] std::optional<Number> adorned_number(std::string_view cell, char decimal_mark) {
    const bool negative = take(cell, "-") || take(cell, "\u2212");
    if (!negative) {
        take(cell, "+");
    }
    const DigitRuns found = take_runs(cell);
    const std::string_view exponent = take_exponent(cell);
    Number number;
    const bool fraction = ends_in_fraction(found, !exponent.empty(), decimal_mark, number);
    const std::size_t whole_runs = found.count - (fraction ? 1 : 0);
    if ((found.runs[0].empty() && found.runs[1].empty()) || !groups_thousands(found, whole_runs)) {
        return std::nullopt;
    }
    std::string plain(negative ? "-" : "");
    for (std::size_t run = 0; run < found.count; ++run) {
        if (run == whole_runs) {
            plain += '.';
        }
        plain += found.runs[run];
    }
    plain += exponent;
    auto value = fraction ? std::nullopt : value_from<std::uint64_t>(plain);
    value = value ? value : value_from<double>(plain);
    const auto unit = unit_after_number(cell);
    if (!value || !unit) {
        return std::nullopt;
    }
    number.value = *value;
    number.unit = *unit;
    return number;
}

} // namespace

std::optional<Number> parse_number(std::string_view cell, char decimal_mark) {
    // One object is returned on both paths, so it is built in place.
    auto number = plain_number(cell);
    if (!number) {
        number = adorned_number(cell, decimal_mark);
    }
    return number;
}

bool is_gap(std::string_view cell) {
    constexpr std::size_t longest_gap = 40;
    if (cell.size() > longest_gap) {
        return false;
    }
    // nvidia-smi puts each of its many reasons in brackets.
    const bool bracketed = cell.size() > 2 && cell.front() == '[' && cell.back() == ']' && is_letter(cell[1]);
    return cell.find_first_not_of("-?") == std::string_view::npos || bracketed ||
           is_one_of(lower_case(cell), "n/a na n.a. nan -nan <na> #n/a #nv null none nil \\n \u2013 \u2014") ||
           lower_case(cell) == "not supported";
}

bool is_summary(std::string_view cell) {
    return is_one_of(lower_case(cell), "- * all total _total sum avg average mean overall");
}

bool is_unit(std::string_view word) {
    const std::string lower = lower_case(word);
    std::string_view base = lower;
    for (const std::string_view rate : {"/s", "/sec"}) {
        base.remove_suffix(base.ends_with(rate) ? rate.size() : 0);
    }
    return is_one_of(base, "% # percent count b byte bytes bit k m g kb mb gb tb kib mib gib tib kbit mbit gbit kbps "
                           "mbps gbps w watt watts mw kw j joules mj kj uj µj wh kwh v mv a ma hz khz mhz ghz rpm c "
                           "°c degc ℃ °f s sec seconds ms us µs ns min h ops iops flop flops gflop gflops tflops") ||
           lower == "1/s";
}

Heading parse_heading(std::string_view cell) {
    if (cell.ends_with(']') || cell.ends_with(')')) {
        const std::size_t open = cell.rfind(cell.back() == ']' ? '[' : '(');
        if (open != std::string_view::npos) {
            const std::string_view inside = trimmed(cell.substr(open + 1, cell.size() - open - 2));
            // An index, as in load[0], is part of the name.
            if (is_unit(inside) || (cell.back() == ']' && leading_digits(inside) < inside.size())) {
                return {printable(trimmed(cell.substr(0, open))), printable(inside)};
            }
        }
    }
    return {printable(cell), cell.starts_with('%') || cell.ends_with('%') ? "%" : ""};
}

std::string name_key(std::string_view name) {
    std::string key = lower_case(name);
    std::erase_if(key, [](char letter) { return !is_letter(letter) && !is_digit(letter); });
    return key;
}

bool is_one_of(std::string_view key, std::string_view list) {
    if (key.empty() || key.find(' ') != std::string_view::npos) {
        return false;
    }
    for (std::size_t at = list.find(key); at != std::string_view::npos; at = list.find(key, at + 1)) {
        const std::size_t end = at + key.size();
        if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) {
            return true;
        }
    }
    return false;
}

std::string printable(std::string_view cell) {
    std::string text(cell);
    std::replace_if(
        text.begin(), text.end(), [](char letter) { return static_cast<unsigned char>(letter) < ' '; }, ' ');
    boost::replace_all(text, no_break_space, " ");
    return text;
}

std::string shown(std::string_view cell) {
    constexpr std::size_t longest = 60;
    std::size_t end = std::min(cell.size(), longest);
    while (end < cell.size() && (static_cast<unsigned char>(cell[end]) & 0xc0U) == 0x80U) {
        ++end;
    }
    return "'" + printable(cell.substr(0, end)) + (end < cell.size() ? "...'" : "'");
}

} // namespace froom::sources::metrics
