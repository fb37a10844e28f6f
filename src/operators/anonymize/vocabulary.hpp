#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace froom::operators::anonymizing {

/// ASCII only.
bool is_letter(char c);
bool is_letter_or_digit(char c);

/// The longest parts of a text whose characters all pass a test.
std::vector<std::string_view> runs_of(std::string_view text, bool (*belongs)(char));

/// A set of words in any letter case. Every single letter is one of them.
class Vocabulary {
public:
    /// From words in lower case, between blanks.
    explicit Vocabulary(std::string_view words);

    /// The words of a text that are not in the set. Letters count as one word or else as camel case: JVM, Heap, Size.
    [[nodiscard]] std::vector<std::string_view> unknown_in(std::string_view text) const;
    [[nodiscard]] bool covers(std::string_view text) const { return unknown_in(text).empty(); }

private:
    [[nodiscard]] bool has(std::string_view word) const;

    std::unordered_set<std::string> words_;
};

} // namespace froom::operators::anonymizing
