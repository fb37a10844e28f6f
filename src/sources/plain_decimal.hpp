#pragma once

#include "model/text.hpp"

#include <array>
#include <cstdint>
#include <string_view>

namespace froom::sources {

struct PlainDecimal {
    double value = 0;
    /// 0 if the text does not begin with one.
    std::size_t size = 0;
    /// How many of its digits follow a point.
    std::size_t decimals = 0;
};

/// Reads digits with at most one point among them, as monitors write millions, and finds their end in the same
/// pass. It stops after 15 characters: the digits and the power of ten are then exact doubles, so their
/// quotient is rounded rightly.
[[gnu::always_inline]] inline PlainDecimal plain_decimal(std::string_view text) {
    static constexpr std::array<double, 15> powers{1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6, 1e7,
                                                   1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14};
    text = text.substr(0, powers.size());
    std::int64_t digits = 0;
    const auto take_digits = [&](std::size_t at) {
        for (; at < text.size() && is_digit(text[at]); ++at) {
            digits = digits * 10 + (text[at] - '0');
        }
        return at;
    };
    const std::size_t whole = take_digits(0);
    if (whole == 0 || whole == text.size() || text[whole] != '.') {
        return {static_cast<double>(digits), whole};
    }
    const std::size_t size = take_digits(whole + 1);
    const std::size_t decimals = size - whole - 1;
    return {static_cast<double>(digits) / powers[decimals], size, decimals};
}

} // namespace froom::sources
