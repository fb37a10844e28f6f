#include "operators/anonymize/vocabulary.hpp"

#include "model/text.hpp"

#include <algorithm>

namespace froom::operators::anonymizing {
namespace {

bool is_capital(char c) {
    return c >= 'A' && c <= 'Z';
}

bool starts_camel_word(std::string_view letters, std::size_t at) {
    return is_capital(letters[at]) &&
           (!is_capital(letters[at - 1]) || (at + 1 < letters.size() && !is_capital(letters[at + 1])));
}

} // namespace

bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || is_capital(c);
}

bool is_letter_or_digit(char c) {
    return is_letter(c) || is_digit(c);
}

std::vector<std::string_view> runs_of(std::string_view text, bool (*belongs)(char)) {
    std::vector<std::string_view> runs;
    for (const auto* begin = text.begin(); (begin = std::find_if(begin, text.end(), belongs)) != text.end();) {
        begin = runs.emplace_back(begin, std::find_if_not(begin, text.end(), belongs)).end();
    }
    return runs;
}

Vocabulary::Vocabulary(std::string_view words) {
    for (const std::string_view word : runs_of(words, is_letter)) {
        words_.emplace(word);
    }
}

bool Vocabulary::has(std::string_view word) const {
    return word.size() == 1 || words_.contains(lower_case(word));
}

std::vector<std::string_view> Vocabulary::unknown_in(std::string_view text) const {
    std::vector<std::string_view> unknown;
    for (const std::string_view letters : runs_of(text, is_letter)) {
        if (has(letters)) {
            continue;
        }
        for (std::size_t begin = 0, end = 1; end <= letters.size(); ++end) {
            if (end == letters.size() || starts_camel_word(letters, end)) {
                if (const std::string_view word = letters.substr(begin, end - begin); !has(word)) {
                    unknown.push_back(word);
                }
                begin = end;
            }
        }
    }
    return unknown;
}

} // namespace froom::operators::anonymizing
