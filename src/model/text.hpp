#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace froom {

/// An object, so that the algorithms that take it inline it.
inline constexpr auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };

/// Nothing unless all of the text is a number.
template <class Number, class... Base>
[[gnu::always_inline]] inline std::optional<Number> whole_number(std::string_view text, Base... base) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

/// Without blanks, tabs and line ends at either end.
std::string_view trimmed(std::string_view text);

/// Compares runs of digits by their value: step2 comes before step10.
bool natural_less(std::string_view a, std::string_view b);

/// Bytes that are not UTF-8 become U+FFFD.
std::string valid_utf8(std::string_view text);

/// Keeps at most `length` bytes from the two ends of a longer text, and cuts no character in two.
std::string without_middle(std::string_view text, std::size_t length);

/// A CSV cell that a spreadsheet shows as this text, and never takes for a formula.
std::string csv_text(std::string_view text);

/// A JSON string with its quotes, in valid UTF-8.
std::string json_text(std::string_view text);

/// "1,234,567"
std::string grouped(std::uint64_t number);
/// "1 input", "1,200 inputs"
std::string counted(std::uint64_t number, std::string_view noun);
/// "1.5 GB"
std::string format_bytes(std::uint64_t bytes);

/// Nothing unless the name is mangled C++.
std::optional<std::string> demangled(std::string_view name);

} // namespace froom
