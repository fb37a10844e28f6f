#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace froom::pipeline::file {

/// In lower case, and with `_` for `-`, since people carry over the spelling of flags.
std::string plain_spelling(std::string_view word);

/// The word of which `typed` may be a slip or a part.
std::optional<std::string_view> nearest_word(std::string_view typed, std::span<const std::string_view> words);

/// "did you mean 'a'?", or else "use a, b or c."
std::string suggestion(std::string_view typed, std::span<const std::string_view> words);

/// Throws UsageError with a suggestion if `typed`, the value of `key`, is none of the words.
std::size_t position_among(std::string_view typed, std::span<const std::string_view> words, std::string_view key);

} // namespace froom::pipeline::file
