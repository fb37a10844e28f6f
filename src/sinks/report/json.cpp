#include "sinks/report/json.hpp"

#include "model/text.hpp"

#include <algorithm>
#include <cmath>

namespace froom::sinks::report {
namespace {

/// Without a `<`, nothing can end the script element or open a comment in it.
std::string without_tags(std::string_view text) {
    std::string safe;
    for (const char c : json_text(text)) {
        safe += c == '<' ? std::string_view("\\u003c") : std::string_view(&c, 1);
    }
    return safe;
}

void append_digits(std::string& text, std::size_t number, unsigned digits) {
    constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    while (digits-- != 0) {
        text += alphabet[number >> (6 * digits) & 63U];
    }
}

} // namespace

std::string script_text(std::string_view text, std::size_t limit) {
    if (text.size() <= limit) {
        if (std::string whole = without_tags(text); whole.size() <= limit) {
            return whole;
        }
    }
    for (std::size_t length = std::min(text.size() - 1, limit - 5);; length = length * 3 / 4) {
        if (std::string cut = without_tags(without_middle(text, length)); cut.size() <= limit) {
            return cut;
        }
    }
}

std::string packed(const std::vector<std::uint32_t>& numbers, unsigned digits) {
    std::string text = "\"";
    for (std::size_t at = 0; at < numbers.size(); ++at) {
        append_digits(text, numbers[at], digits);
        std::size_t repeats = 0;
        while (at + repeats + 1 < numbers.size() && numbers[at + repeats + 1] == numbers[at]) {
            ++repeats;
        }
        if (repeats >= 2) {
            text += '*';
            append_digits(text, repeats, 3);
            at += repeats;
        }
    }
    return text + '"';
}

std::string json_number(double number) {
    return std::isfinite(number) ? fmt::format("{:.12g}", number) : "null";
}

std::string packed_curve(const std::vector<double>& fractions) {
    constexpr std::uint32_t gap = 4095;
    std::vector<std::uint32_t> points;
    points.reserve(fractions.size());
    for (const double fraction : fractions) {
        points.push_back(std::isnan(fraction)
                             ? gap
                             : static_cast<std::uint32_t>(std::lround(std::clamp(fraction, 0.0, 1.0) * (gap - 1))));
    }
    return packed(points, 2);
}

} // namespace froom::sinks::report
