#include "pipeline/job_file/suggestion.hpp"

#include "model/error.hpp"
#include "model/text.hpp"

#include <algorithm>
#include <vector>

namespace froom::pipeline::file {
namespace {

/// How many letters must be added, dropped, replaced or swapped with their neighbour.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
    for (std::size_t i = 0; i <= a.size(); ++i) {
        for (std::size_t j = 0; j <= b.size(); ++j) {
            cost[i][j] = i == 0 || j == 0 ? i + j
                                          : std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                                                      cost[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost.back().back();
}

} // namespace

std::string plain_spelling(std::string_view word) {
    std::string plain = lower_case(trimmed(word));
    std::replace(plain.begin(), plain.end(), '-', '_');
    return plain;
}

std::optional<std::string_view> nearest_word(std::string_view typed, std::span<const std::string_view> words) {
    constexpr std::size_t longest_word = 40;
    const std::string plain = plain_spelling(typed.substr(0, longest_word));
    std::optional<std::string_view> nearest;
    std::size_t least = longest_word;
    for (const std::string_view word : words) {
        const std::size_t distance = edit_distance(plain, word);
        const bool part = std::min(plain.size(), word.size()) >= 3 &&
                          (word.find(plain) != std::string::npos || plain.find(word) != std::string::npos);
        if (distance < least && (part || distance <= (word.size() + 1) / 3)) {
            least = distance;
            nearest = word;
        }
    }
    return nearest;
}

std::string suggestion(std::string_view typed, std::span<const std::string_view> words) {
    if (const auto nearest = nearest_word(typed, words)) {
        return fmt::format("did you mean '{}'?", *nearest);
    }
    std::string list = "use";
    for (std::size_t at = 0; at < words.size(); ++at) {
        const char* joint = at + 1 == words.size() ? " or " : ", ";
        list.append(at == 0 ? " " : joint).append(words[at]);
    }
    return list + '.';
}

std::size_t position_among(std::string_view typed, std::span<const std::string_view> words, std::string_view key) {
    const auto found = std::find(words.begin(), words.end(), plain_spelling(typed));
    if (found == words.end()) {
        fail<UsageError>("'{}' is no value for '{}'; {}", typed, key, suggestion(typed, words));
    }
    return static_cast<std::size_t>(found - words.begin());
}

} // namespace froom::pipeline::file
