#include "sources/json/json_cursor.hpp"

#include "model/text.hpp"

#include <fmt/core.h>
#include <rapidjson/encodings.h>

#include <bit>
#include <charconv>
#include <cstring>

namespace froom::sources::json {
namespace {

template <class Number, class... Base>
std::optional<Number> whole_number(std::string_view text, Base... base) {
    Number number{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// The position of the next quote or backslash, or the size of the text. It tests eight bytes at a time.
[[gnu::always_inline]] inline std::size_t find_string_stop(std::string_view text, std::size_t at) {
    if constexpr (std::endian::native == std::endian::little) {
        constexpr std::uint64_t ones = 0x0101010101010101;
        const auto zero_bytes = [](std::uint64_t word) { return (word - ones) & ~word & (ones << 7U); };
        for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
            std::memcpy(&word, text.data() + at, sizeof word);
            if (const auto hits = zero_bytes(word ^ (ones * '"')) | zero_bytes(word ^ (ones * '\\')); hits != 0) {
                return at + static_cast<std::size_t>(std::countr_zero(hits)) / 8;
            }
        }
    }
    return std::min(text.find_first_of("\"\\", at), text.size());
}

/// Takes "\uXXXX" off the text, if it begins so.
std::optional<unsigned> take_code_unit(std::string_view& text) {
    constexpr std::size_t size = 6;
    const auto unit =
        text.size() >= size && text.starts_with("\\u") ? whole_number<unsigned>(text.substr(2, 4), 16) : std::nullopt;
    text.remove_prefix(unit ? size : 0);
    return unit;
}

/// Joins a surrogate with its partner, which it takes off `rest`.
unsigned code_point(unsigned unit, std::string_view& rest) {
    const auto half = [](unsigned of) { return of & 0xFC00U; };
    std::string_view after = rest;
    if (const unsigned low = take_code_unit(after).value_or(0); half(unit) == 0xD800 && half(low) == 0xDC00) {
        rest = after;
        return 0x10000 + ((unit & 0x3FFU) << 10U) + (low & 0x3FFU);
    }
    return half(unit) == 0xD800 || half(unit) == 0xDC00 ? 0xFFFD : unit;
}

std::string unescape(std::string_view text) {
    struct Output {
        void Put(char c) { text += c; }
        std::string text;
    } output;
    constexpr std::string_view letters = "\"\\/bfnrt";
    constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
    for (std::size_t at = 0; (at = text.find('\\')) != std::string_view::npos;) {
        output.text += text.substr(0, at);
        text.remove_prefix(at);
        if (const auto unit = take_code_unit(text)) {
            rapidjson::UTF8<>::Encode(output, code_point(*unit, text));
        } else {
            const std::size_t letter = letters.find(text[1]);
            output.Put(letter == std::string_view::npos ? '\\' : meanings[letter]);
            text.remove_prefix(letter == std::string_view::npos ? 1 : 2);
        }
    }
    return output.text += text;
}

constexpr bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

constexpr bool continues_word(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '+' || c == '-' || c == '.' || is_digit(c);
}

} // namespace

std::string Fault::describe() const {
    switch (cause) {
    case Cause::text_ends:
        return "the JSON text ends early";
    case Cause::syntax:
        return fmt::format("this is not valid JSON ({} should come here)", expected);
    default:
        return fmt::format("arrays and objects nest deeper than {} levels, which is the limit",
                           grouped(deepest_nesting));
    }
}

std::optional<std::int64_t> Token::integer() const {
    return whole_number<std::int64_t>(text);
}

std::optional<double> Token::real() const {
    return whole_number<double>(text);
}

std::string Token::compact() const {
    std::string kept(text.size(), '\0');
    std::size_t size = 0;
    bool in_string = false;
    bool escaped = false;
    for (const char c : text) {
        kept[size] = c;
        size += in_string || !Cursor::is_blank(c) ? 1U : 0U;
        in_string = in_string != (c == '"' && !escaped);
        escaped = c == '\\' && !escaped;
    }
    kept.resize(size);
    return kept;
}

void Cursor::fail_at_end() const {
    throw Fault{Fault::Cause::text_ends, text_.size()};
}

void Cursor::fail_expecting(const char* description) const {
    throw Fault{Fault::Cause::syntax, at_, description};
}

[[gnu::always_inline]] inline bool Cursor::skip_string() {
    bool escapes = false;
    for (std::size_t at = at_ + 1; at < text_.size(); at += 2) {
        at = find_string_stop(text_, at);
        if (at < text_.size() && text_[at] == '"') {
            at_ = at + 1;
            return escapes;
        }
        escapes = true;
    }
    fail_at_end();
}

std::string_view Cursor::keep_unescaped(std::string_view raw) {
    return unescaped_.emplace_front(unescape(raw));
}

[[gnu::always_inline]] inline std::string_view Cursor::string() {
    const std::size_t begin = at_ + 1;
    const bool escapes = skip_string();
    const std::string_view raw(text_.data() + begin, at_ - 1 - begin);
    return escapes ? keep_unescaped(raw) : raw;
}

std::string_view Cursor::key() {
    if (peek() != '"') {
        fail_expecting("a name in double quotes");
    }
    const std::string_view name = string();
    expect(':', "a colon");
    return name;
}

Token Cursor::bare_value() {
    std::size_t end = at_;
    const auto skip_while = [&](auto wanted) {
        while (end < text_.size() && wanted(text_[end])) {
            ++end;
        }
    };
    skip_while([](char c) { return is_digit(c); });
    if (end != at_ && end < text_.size() && text_[end] == '.') {
        ++end;
        skip_while([](char c) { return is_digit(c); });
    }
    const std::size_t plain_end = end;
    skip_while([](char c) { return continues_word(c); });
    if (end == text_.size()) {
        fail_at_end();
    }
    Token token{Token::Kind::number, {text_.data() + at_, end - at_}};
    if (end == at_ || end != plain_end) {
        double number = 0;
        if (token.text == "null") {
            token.kind = Token::Kind::null;
        } else if (token.text == "true" || token.text == "false") {
            token.kind = Token::Kind::word;
        } else if (end == at_ || std::from_chars(&text_[at_], &text_[end], number).ptr != &text_[end]) {
            fail_expecting("a value");
        }
    }
    at_ = end;
    return token;
}

void Cursor::skip(unsigned depth) {
    const char first = peek();
    if (first == '"') {
        skip_string();
    } else if (first != '[' && first != '{') {
        bare_value();
    } else if (depth == deepest_nesting) {
        throw Fault{Fault::Cause::too_deep, at_};
    } else if (first == '{') {
        members([&](std::string_view) { skip(depth + 1); });
    } else {
        for (++at_; !take(']'); end_element(']')) {
            skip(depth + 1);
        }
    }
}

Token Cursor::value() {
    const char first = peek();
    if (first == '"') {
        return {Token::Kind::string, string()};
    }
    if (first != '[' && first != '{') {
        return bare_value();
    }
    const std::size_t begin = at_;
    skip(0);
    return {first == '[' ? Token::Kind::array : Token::Kind::object, text_.substr(begin, at_ - begin)};
}

} // namespace froom::sources::json
