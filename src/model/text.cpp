#include "model/text.hpp"

#include <cxxabi.h>
#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>

namespace froom {
namespace {

/// Takes the leading digits off `text`, and returns them without leading zeros.
std::string_view take_number(std::string_view& text) {
    std::string_view digits(text.begin(), std::find_if_not(text.begin(), text.end(), is_digit));
    text.remove_prefix(digits.size());
    digits.remove_prefix(std::min(digits.find_first_not_of('0'), digits.size()));
    return digits;
}

} // namespace

std::string valid_utf8(std::string_view text) {
    std::string valid;
    for (std::size_t bad = 0; (bad = utf8::find_invalid(text)) != std::string_view::npos; text.remove_prefix(bad + 1)) {
        valid.append(text.substr(0, bad)).append("\uFFFD");
    }
    return valid.append(text);
}

std::optional<std::string> demangled(std::string_view name) {
    if (!name.starts_with("_Z")) {
        return std::nullopt;
    }
    int status = 0;
    const auto release = [](char* text) { std::free(text); };
    const std::unique_ptr<char, decltype(release)> text(
        abi::__cxa_demangle(std::string(name).c_str(), nullptr, nullptr, &status), release);
    return text ? std::optional<std::string>(text.get()) : std::nullopt;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return lower;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

bool natural_less(std::string_view a, std::string_view b) {
    const bool plain_order = a < b;
    // What the two begin with is passed over, up to the last number in it.
    auto same = static_cast<std::size_t>(std::mismatch(a.begin(), a.end(), b.begin(), b.end()).first - a.begin());
    while (same != 0 && is_digit(a[same - 1])) {
        --same;
    }
    a.remove_prefix(same);
    b.remove_prefix(same);
    while (!a.empty() && !b.empty()) {
        if (is_digit(a[0]) && is_digit(b[0])) {
            const auto x = take_number(a);
            const auto y = take_number(b);
            if (x != y) {
                return x.size() != y.size() ? x.size() < y.size() : x < y;
            }
        } else if (a[0] != b[0]) {
            return a.substr(0, 1) < b.substr(0, 1);
        } else {
            a.remove_prefix(1);
            b.remove_prefix(1);
        }
    }
    return a.empty() && b.empty() ? plain_order : a.empty();
}

std::string csv_text(std::string_view text) {
    std::string cell(text);
    if (trimmed(text).find_first_of("=+-@") == 0 || text.find_first_of("\t\r") == 0) {
        cell.insert(cell.begin(), '\'');
    }
    if (cell.find_first_of(",;\"\t\r\n") == std::string::npos) {
        return cell;
    }
    std::string quoted = "\"";
    for (const char c : cell) {
        quoted.append(c == '"' ? 2 : 1, c);
    }
    return quoted + '"';
}

std::string without_middle(std::string_view text, std::size_t length) {
    const auto inside_character = [&](std::size_t at) { return (static_cast<unsigned char>(text[at]) >> 6U) == 2; };
    std::size_t head = length - length / 3;
    std::size_t tail = text.size() - length / 3;
    while (head != 0 && inside_character(head)) {
        --head;
    }
    while (tail != text.size() && inside_character(tail)) {
        ++tail;
    }
    return fmt::format("{}…{}", text.substr(0, head), text.substr(tail));
}

std::string grouped(std::uint64_t number) {
    return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view noun) {
    return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string format_bytes(std::uint64_t bytes) {
    constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    auto amount = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; amount >= 1000; ++unit) {
        amount /= 1000;
    }
    return fmt::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, units.at(unit));
}

} // namespace froom
