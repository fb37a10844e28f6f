#pragma once

// What one cell of a table can hold: a number with its unit, a gap, or a name with its unit.

#include "model/value.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace froom::sources::metrics {

inline constexpr std::size_t most_columns = 100'000;

using Cells = std::vector<std::string_view>;

/// An object, as `is_digit` is.
inline constexpr auto is_letter = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
};

struct Number {
    /// UINT64 if written in digits alone, else DOUBLE.
    Value value;
    std::string_view unit;
    /// The decimal mark that the spelling proves, or 0.
    char proves = 0;
    /// The mark in a spelling such as 1,234, which could be either kind; or 0.
    char doubtful = 0;
};

/// Reads "12", "-1.5e3", "1.234,5", "12 MiB" or "40%". `decimal_mark` only settles doubtful spellings.
std::optional<Number> parse_number(std::string_view cell, char decimal_mark = '.');

/// Whether a cell says that there is no value: empty, "-", "NaN", "[N/A]", "[Not Supported]" and the like.
bool is_gap(std::string_view cell);

/// Whether a cell in place of a device says that its row sums up all of them: "all", "Total", "-" and the like.
bool is_summary(std::string_view cell);

/// Whether a word is a common unit.
bool is_unit(std::string_view word);

struct Heading {
    std::string name;
    std::string unit;
    /// From the row above, in a header of two rows.
    std::string group;
    friend bool operator==(const Heading&, const Heading&) = default;
};

/// Splits "power.draw [W]" or "Power (W)".
Heading parse_heading(std::string_view cell);

/// The letters and digits of a name in lower case, by which "Host Name" and "hostname" are one.
std::string name_key(std::string_view name);

/// Whether `key` is one of the words in `list`, which are separated by blanks.
bool is_one_of(std::string_view key, std::string_view list);

/// A cell as a name or in a message: control characters become blanks.
std::string printable(std::string_view cell);
/// The same in quotes, and cut short if it is long.
std::string shown(std::string_view cell);

} // namespace froom::sources::metrics
