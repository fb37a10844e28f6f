#pragma once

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
    [[nodiscard]] std::optional<std::int64_t> integer() const;
    [[nodiscard]] std::optional<double> real() const;
    /// The same token, but 7.0 becomes 7, as an id must after a tool that knows only doubles has saved the file.
    [[nodiscard]] Token as_id() const {
        return kind == Kind::number && text.ends_with(".0") ? Token{kind, text.substr(0, text.size() - 2)} : *this;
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
    char peek() {
        if (at_end()) {
            fail_at_end();
        }
        return text_[at_];
    }
    bool take(char wanted) {
        const bool found = peek() == wanted;
        at_ += found ? 1 : 0;
        return found;
    }
    void expect(char wanted, const char* description) {
        if (!take(wanted)) {
            fail_expecting(description);
        }
    }
    /// Takes the comma after an element, unless `closer` follows.
    void end_element(char closer) {
        if (peek() != closer) {
            expect(',', "a comma or a closing bracket");
        }
    }

    /// A member's name and its colon.
    std::string_view key();
    /// The next value, whose syntax is checked throughout.
    Token value();

    /// Calls `visit(key)` for each member of an object. It must take the member's value.
    template <class Visit>
    void members(Visit&& visit) {
        expect('{', "an object");
        while (!take('}')) {
            visit(key());
            end_element('}');
        }
    }

    [[nodiscard]] std::size_t offset() const { return at_; }
    [[noreturn]] void fail_expecting(const char* description) const;

    static constexpr bool is_blank(char c) { return c <= ' ' && (c == ' ' || c == '\n' || c == '\t' || c == '\r'); }

private:
    [[noreturn]] void fail_at_end() const;
    /// Moves past a string, and tells whether it holds a backslash.
    bool skip_string();
    [[gnu::noinline]] std::string_view keep_unescaped(std::string_view raw);
    std::string_view string();
    Token bare_value();
    void skip(unsigned depth);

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
