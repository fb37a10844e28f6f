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

/// With 12 digits; null if it is not finite.
std::string json_number(double number);

template <class T>
std::string json_list(const std::vector<T>& items) {
    return fmt::format("[{}]", fmt::join(items, ","));
}

/// The list of `text_of(item)` for each of the items.
template <class Items, class TextOf>
std::string json_list(const Items& items, TextOf text_of) {
    std::vector<std::string> texts;
    texts.reserve(std::size(items));
    for (const auto& item : items) {
        texts.push_back(text_of(item));
    }
    return json_list(texts);
}

/// An object, written member by member. A value that is a string must be JSON already.
class JsonObject {
public:
    template <class T>
    JsonObject& operator()(std::string_view key, const T& value) {
        text_ += fmt::format(R"({}"{}":{})", text_.empty() ? "" : ",", key, value);
        return *this;
    }
    JsonObject& operator()(std::string_view key, double value) { return (*this)(key, json_number(value)); }
    [[nodiscard]] std::string text() const { return "{" + text_ + "}"; }
    [[nodiscard]] std::size_t size() const { return text_.size(); }

private:
    std::string text_;
};

/// Writes numbers below 64^`digits` as a JSON string: each in that many digits of base 64, followed, if it repeats, by
/// `*` and the number of repeats in three digits.
std::string packed(const std::vector<std::uint32_t>& numbers, unsigned digits);

/// Values from 0 to 1, in 4,095 steps of two digits. NaN stands for a column without a value.
std::string packed_curve(const std::vector<double>& fractions);

} // namespace froom::sinks::report
