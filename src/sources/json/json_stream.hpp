#pragma once

#include "model/stream.hpp"
#include "sources/json/json_cursor.hpp"
#include "sources/text_input.hpp"

#include <deque>
#include <exception>
#include <functional>

namespace froom::sources::json {

/// The text goes on, but is no JSON at this place.
class BadSyntax : public Damage {
public:
    using Damage::Damage;
};

/// What the views of records point into, once a Stream has moved on.
struct Texts {
    /// Only the first `used` count; the others keep their memory.
    std::deque<std::string> windows;
    std::size_t used = 0;
    std::forward_list<std::string> unescaped;
};

/// A JSON file of any size, read one record at a time through a window that holds at least that record.
class Stream {
public:
    Stream(std::string path, Pass& pass);

    /// Calls `read(cursor)` and moves past what it took. If the window ends first, `read` is called again with a
    /// larger one, so it must take all that it needs before it acts.
    template <class Read>
    auto record(Read&& read) {
        for (;;) {
            try {
                Cursor cursor(std::string_view(window_).substr(taken_));
                auto result = read(cursor);
                taken_ += cursor.offset();
                if (texts_ != nullptr) {
                    is_viewed_ = true;
                    cursor.hand_over(texts_->unescaped);
                }
                return result;
            } catch (const Fault& fault) {
                if (fault.cause != Fault::Cause::text_ends || !widen()) {
                    report(fault);
                }
            }
        }
    }

    /// Empties `texts`, and from now on keeps there what would else be overwritten. A view then lives until its own
    /// Texts or later ones are emptied.
    void keep_texts_in(Texts& texts) {
        texts.used = 0;
        texts.unescaped.clear();
        texts_ = &texts;
    }
    /// In the uncompressed text.
    [[nodiscard]] std::uint64_t position() const { return bytes_before_ + taken_; }

    /// Whether only blanks are left in the file.
    bool at_end();
    bool take(char wanted) {
        return record([&](Cursor& cursor) { return cursor.take(wanted); });
    }
    /// Takes the comma after an element, unless `closer` follows.
    void end_element(char closer);
    void expect_end();

    // For objects and arrays of any size. `visit` must take the value from this stream.
    char peek() {
        return record([](Cursor& cursor) { return cursor.peek(); });
    }
    /// Takes the next value, and gives its Token's text.
    std::string text() {
        return record([](Cursor& cursor) { return std::string(cursor.value().text); });
    }
    template <class Visit>
    void members(Visit&& visit) {
        for (expect('{', "an object"); !take('}'); end_element('}')) {
            visit(record([](Cursor& cursor) { return std::string(cursor.key()); }));
        }
    }
    template <class Visit>
    void elements(Visit&& visit) {
        for (expect('[', "an array"); !take(']'); end_element(']')) {
            visit();
        }
    }
    /// Calls `use(record(read))` for each element of an array.
    template <class Read, class Use>
    void records(Read&& read, Use&& use) {
        const auto read_element = [&](Cursor& cursor) {
            std::optional<decltype(read(cursor))> element;
            if (!cursor.take(']')) {
                element = read(cursor);
                cursor.end_element(']');
            }
            return element;
        };
        for (expect('[', "an array"); auto element = record(read_element);) {
            use(std::move(*element));
        }
    }

    /// After BadSyntax: moves on to the next of these characters from which `fits(cursor)` reads without a fault and
    /// returns true. False if there is none, or if so many come close that the search would not be linear.
    bool skip_to(std::string_view characters, const std::function<bool(Cursor&)>& fits);

private:
    void expect(char wanted, const char* description) {
        record([&](Cursor& cursor) {
            cursor.expect(wanted, description);
            return true;
        });
    }
    /// False at the end of the file.
    bool widen();
    bool fits_here(const std::function<bool(Cursor&)>& fits);
    [[noreturn]] void report(const Fault& fault);
    [[nodiscard]] std::string place(std::size_t offset);
    void count_lines();

    TextInput input_;
    Pass& pass_;
    std::string window_;
    std::size_t taken_ = 0;
    Texts* texts_ = nullptr;
    bool is_viewed_ = false;
    std::uint64_t bytes_before_ = 0;
    std::uint64_t lines_before_ = 0;
    std::uint64_t reported_ = 0;
    std::uint64_t tried_in_vain_ = 0;
    /// `lines_before_` includes the line ends of the window up to here.
    std::size_t counted_ = 0;
    /// Held back until the text before it is used up.
    std::exception_ptr damage_;
};

} // namespace froom::sources::json
