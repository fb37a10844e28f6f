#include "sources/json/json_cursor.hpp"

#include "model/text.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <array>
#include <bit>
#include <cstring>

namespace froom::sources::json {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr std::uint64_t ones = 0x0101010101010101;

/// The position of the next character for which `marks` sets a bit in its byte, or the size of the text. It tests eight
/// at a time, and only the first mark must be right.
template <class Marks>
[[gnu::always_inline]] inline std::size_t find_marked(std::string_view text, std::size_t at, Marks marks) {
    for (std::uint64_t word = 0; at + sizeof word <= text.size(); at += sizeof word) {
        std::memcpy(&word, text.data() + at, sizeof word);
        if (const std::uint64_t hits = marks(word); hits != 0) {
            return at + static_cast<unsigned>(std::countr_zero(hits)) / 8;
        }
    }
    while (at < text.size() && (marks(static_cast<unsigned char>(text[at])) & 0xFFU) == 0) {
        ++at;
    }
    return at;
}

/// Finds the next quote or backslash.
[[gnu::always_inline]] inline std::size_t find_string_stop(std::string_view text, std::size_t at) {
    const auto zero_bytes = [](std::uint64_t word) { return (word - ones) & ~word & (ones << 7U); };
    return find_marked(text, at, [&](std::uint64_t word) {
        return zero_bytes(word ^ (ones * '"')) | zero_bytes(word ^ (ones * '\\'));
    });
}

/// From a backslash on. JSON within a string, as Flink writes it, has an escape every few characters. So those are
/// passed over by the block, as long as no backslash is escaped itself.
[[gnu::noinline]] std::size_t find_closing_quote(std::string_view text, std::size_t at) {
    using Block [[gnu::vector_size(16)]] = char;
    const auto needs_a_look = [&] {
        Block here{};
        Block before{};
        std::memcpy(&here, &text[at], sizeof here);
        std::memcpy(&before, &text[at - 1], sizeof before);
        const auto escaped = before == '\\';
        const auto stops =
            std::bit_cast<std::array<std::uint64_t, 2>>(((here == '"') & ~escaped) | ((here == '\\') & escaped));
        return (stops[0] | stops[1]) != 0;
    };
    for (;;) {
        if (text[at - 1] != '\\') {
            while (at + sizeof(Block) < text.size() && !needs_a_look()) {
                at += sizeof(Block);
            }
            at -= text[at - 1] == '\\' ? 1U : 0U;
        }
        for (const std::size_t end = at + sizeof(Block) + 1; at < end; at += text[at] == '\\' ? 2U : 1U) {
            if (at >= text.size() || text[at] == '"') {
                return at;
            }
        }
        if (at >= text.size()) {
            return at;
        }
    }
}

[[gnu::always_inline]] inline std::size_t skip_digits(std::string_view text, std::size_t at) {
    return find_marked(text, at, [](std::uint64_t word) {
        const std::uint64_t values = word ^ (ones * '0');
        return (values | (values + ones * 6)) & (ones * 0xF0);
    });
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

/// A backslash that begins no escape shows that the writer escapes none, as in a path of Windows. They then all stay.
std::string unescape(const std::string_view written) {
    constexpr std::string_view letters = "\"\\/bfnrt";
    constexpr std::string_view meanings = "\"\\/\b\f\n\r\t";
    // No escape is shorter than its meaning.
    std::string plain(written.size(), '\0');
    char* to = plain.data();
    for (std::string_view text = written; !text.empty();) {
        // Escaped quotes take no branch. The last character is no lone backslash, and the closing quote follows it.
        const char* from = text.data();
        for (const char* const end = from + text.size(); from != end; ++from) {
            const unsigned escapes = *from == '\\' ? 1 : 0;
            if ((escapes & (from[1] != '"' ? 1U : 0U)) != 0) {
                break;
            }
            *to = *from;
            to += 1 - escapes;
        }
        text.remove_prefix(static_cast<std::size_t>(from - text.data()));
        if (text.empty()) {
            break;
        }
        if (const auto unit = take_code_unit(text)) {
            to = utf8::append(code_point(*unit, text), to);
        } else if (const std::size_t letter = letters.find(text[1]); letter != std::string_view::npos) {
            *to++ = meanings[letter];
            text.remove_prefix(2);
        } else {
            return std::string(written);
        }
    }
    plain.resize(static_cast<std::size_t>(to - plain.data()));
    return plain;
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

[[gnu::noinline]] char Cursor::peek_further() {
    if (at_end()) {
        fail_at_end();
    }
    return text_[at_];
}

void Cursor::fail_at_end() const {
    throw Fault{Fault::Cause::text_ends, text_.size()};
}

void Cursor::fail_expecting(const char* description) const {
    throw Fault{Fault::Cause::syntax, at_, description};
}

[[gnu::always_inline]] inline bool Cursor::skip_string() {
    std::size_t at = find_string_stop(text_, at_ + 1);
    const bool escapes = at < text_.size() && text_[at] != '"';
    if (escapes) [[unlikely]] {
        at = find_closing_quote(text_, at);
    }
    if (at >= text_.size()) {
        fail_at_end();
    }
    at_ = at + 1;
    return escapes;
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

[[gnu::noinline]] std::string_view Cursor::unusual_key(char next) {
    if (next != '"') {
        fail_expecting("a name in double quotes");
    }
    const std::string_view name = string();
    expect(':', "a colon");
    return name;
}

void Cursor::read_bare(Token& token) {
    std::size_t end = skip_digits(text_, at_);
    if (end != at_ && end < text_.size() && text_[end] == '.') {
        end = skip_digits(text_, end + 1);
    }
    const std::size_t plain_end = end;
    while (end < text_.size() && continues_word(text_[end])) {
        ++end;
    }
    if (end == text_.size()) {
        fail_at_end();
    }
    token.kind = Token::Kind::number;
    token.text = {text_.data() + at_, end - at_};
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
}

void Cursor::skip(unsigned depth) {
    const char first = peek();
    if (first == '"') {
        skip_string();
    } else if (first != '[' && first != '{') {
        Token unused;
        read_bare(unused);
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

void Cursor::read(Token& token) {
    const char first = peek();
    if (first == '"') {
        token.kind = Token::Kind::string;
        token.text = string();
    } else if (first != '[' && first != '{') {
        read_bare(token);
    } else {
        const std::size_t begin = at_;
        skip();
        token.kind = first == '[' ? Token::Kind::array : Token::Kind::object;
        token.text = text_.substr(begin, at_ - begin);
    }
}

} // namespace froom::sources::json
