#pragma once

// The page's data as text. page/data.js reads it.

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace froom::sinks::report {

/// A JSON string that is safe inside a script element and takes at most `limit` bytes, which must be 8 or more. Text
/// that is too long loses its middle.
std::string script_text(std::string_view text, std::size_t limit);

template <class T>
std::string json_list(const std::vector<T>& items) {
    return fmt::format("[{}]", fmt::join(items, ","));
}

/// Writes numbers below 64^`digits` as a JSON string: each in that many digits of base 64, followed, if it repeats, by
/// `*` and the number of repeats in three digits.
std::string packed(const std::vector<std::uint32_t>& numbers, unsigned digits);

/// In a curve, the number for a column without a value. The values from 0 to 1 are spread over the numbers below it.
inline constexpr std::uint32_t curve_gap = 4095;
std::uint32_t curve_point(double fraction);
inline std::string packed_curve(const std::vector<std::uint32_t>& points) {
    return packed(points, 2);
}

} // namespace froom::sinks::report
