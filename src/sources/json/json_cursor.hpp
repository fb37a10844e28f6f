#pragma once

#include "model/text.hpp"
#include "sources/plain_decimal.hpp"

#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>

namespace froom::sources::json {

/// How deep arrays and objects may nest within one value.
inline constexpr unsigned deepest_nesting = 2048;
/// The size of the largest record: an event of a trace, or a line of a log.
inline constexpr std::size_t largest_record = std::size_t{256} << 20U;

/// Thrown by a Cursor. Whoever knows the file turns it into an Error.
struct Fault {
    enum class Cause : std::uint8_t { text_ends, syntax, too_deep };
    Cause cause;
    std::size_t offset;
    /// For Cause::syntax: what should have come.
    const char* expected = "";

    [[nodiscard]] std::string describe() const;
};

struct Token {
    /// `word` is true or false.
    enum class Kind : std::uint8_t { absent, null, word, number, string, array, object };
    Kind kind = Kind::absent;
    /// A string's characters; for all else, the text as it stands in the file.
    std::string_view text;

    [[nodiscard]] bool present() const { return kind > Kind::null; }
    [[nodiscard]] bool is_container() const { return kind >= Kind::array; }
    /// These also read a number in quotes.
    [[nodiscard]] std::optional<std::int64_t> integer() const { return whole_number<std::int64_t>(text); }
    [[nodiscard]] std::optional<double> real() const { return whole_number<double>(text); }
    /// The same token, but 7.0 becomes 7, as an id must after a tool that knows only doubles has saved the file.
    [[nodiscard]] Token as_id() const { return {kind, id_text()}; }
    [[nodiscard]] std::string_view id_text() const {
        const std::size_t size = text.size();
        const bool padded = kind == Kind::number && size >= 2 && text[size - 1] == '0' && text[size - 2] == '.';
        return {text.data(), size - (padded ? 2 : 0)};
    }
    /// The text of a container, without the blanks between its parts.
    [[nodiscard]] std::string compact() const;
};

/// Walks JSON text without building a tree. Unlike the JSON libraries, it leaves numbers as text and takes what
/// profilers really write: trailing commas, nan and inf, and raw control characters or stray backslashes in strings.
///
/// The views that it gives live as long as both the text and the cursor.
class Cursor {
public:
    explicit Cursor(std::string_view text) : text_(text) {}

    /// Whether only blanks are left.
    bool at_end() {
        // A local, since a store to a member might change the text as far as the compiler knows.
        std::size_t at = at_;
        while (at < text_.size() && is_blank(text_[at])) {
            ++at;
        }
        at_ = at;
        return at == text_.size();
    }
    /// The next character that is not blank.
    [[gnu::always_inline]] char peek() {
        if (at_ + 1 < text_.size()) [[likely]] {
            if (text_[at_] > ' ') {
                return text_[at_];
            }
            if (text_[at_] == ' ' && text_[at_ + 1] > ' ') {
                return text_[++at_];
            }
        }
        return peek_further();
    }
    bool take(char wanted) {
        const bool found = peek() == wanted;
        at_ += found ? 1 : 0;
        return found;
    }
    void expect(char wanted, const char* description) { take_as(peek(), wanted, description); }
    /// Takes the comma after an element, unless `closer` follows.
    void end_element(char closer) {
        if (peek() != closer) {
            expect(',', comma_or_closer);
        }
    }

    /// A member's name and its colon.
    std::string_view key() { return key(peek()); }
    /// The next value, whose syntax is checked throughout.
    Token value() {
        Token token;
        read(token);
        return token;
    }
    /// The same, in place: copying a token that has just been written stalls the processor.
    void read(Token& token);
    /// The same as `value().real()`.
    [[gnu::always_inline]] std::optional<double> real() {
        peek();
        if (const auto plain = plain_decimal(text_.substr(at_));
            plain.size != 0 && at_ + plain.size < text_.size() &&
            (text_[at_ + plain.size] == ',' || text_[at_ + plain.size] == ']')) [[likely]] {
            at_ += plain.size;
            return plain.value;
        }
        return value().real();
    }
    /// Checks the next value, and moves past it.
    void skip(unsigned depth = 0);

    /// Calls `visit(key)` for each member of an object. It must take the member's value.
    template <class Visit>
    void members(Visit&& visit) {
        expect('{', "an object");
        for (char next = peek(); next != '}';) {
            visit(key(next));
            if (next = peek(); next != '}') {
                take_as(next, ',', comma_or_closer);
                next = peek();
            }
        }
        ++at_;
    }

    [[nodiscard]] std::size_t offset() const { return at_; }
    [[nodiscard]] bool met_escapes() const { return !unescaped_.empty(); }
    /// Lets the views of strings with escapes live as long as `keeper`.
    void hand_over(std::forward_list<std::string>& keeper) { keeper.splice_after(keeper.before_begin(), unescaped_); }
    [[noreturn]] void fail_expecting(const char* description) const;

    static constexpr bool is_blank(char c) { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r'); }

private:
    static constexpr const char* comma_or_closer = "a comma or a closing bracket";

    char peek_further();
    // These two take what `peek` has just given.
    void take_as(char next, char wanted, const char* description) {
        if (next != wanted) {
            fail_expecting(description);
        }
        ++at_;
    }
    [[gnu::always_inline]] std::string_view key(char next) {
        // Names are short and repeat, so the processor foresees where this loop ends.
        const std::size_t begin = at_ + 1;
        std::size_t end = begin;
        while (end + 1 < text_.size() && text_[end] != '"' && text_[end] != '\\') {
            ++end;
        }
        if (next != '"' || end + 1 >= text_.size() || text_[end] != '"' || text_[end + 1] != ':') [[unlikely]] {
            return unusual_key(next);
        }
        at_ = end + 2;
        return {text_.data() + begin, end - begin};
    }

    std::string_view unusual_key(char next);
    [[noreturn]] void fail_at_end() const;
    /// Moves past a string, and tells whether it holds a backslash.
    bool skip_string();
    [[gnu::noinline]] std::string_view keep_unescaped(std::string_view raw);
    std::string_view string();
    void read_bare(Token& token);

    std::string_view text_;
    std::size_t at_ = 0;
    std::forward_list<std::string> unescaped_;
};

/// Calls `visit(key, token)` for each member, if `object` is one. The views live only for that call.
template <class Visit>
void for_each_member(const Token& object, Visit&& visit) {
    if (object.kind == Token::Kind::object) {
        Cursor cursor(object.text);
        cursor.members([&](std::string_view key) { visit(key, cursor.value()); });
    }
}

} // namespace froom::sources::json
