#pragma once

#include "model/findings.hpp"

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

namespace froom {

/// A list of shell patterns that remembers which have matched. A pattern also matches its own text, so a name such as
/// `operator[]` needs no escapes.
class Globs {
public:
    enum class Reach : std::uint8_t {
        whole,
        leading_parts, ///< a pattern may also end before any `/` of the text
    };

    explicit Globs(std::vector<std::string> patterns, Reach reach = Reach::whole);

    /// The position of the last pattern that matches.
    std::optional<std::size_t> last_match(std::string_view text);
    bool match(std::string_view text) { return last_match(text).has_value(); }

    [[nodiscard]] bool empty() const { return patterns_.empty(); }
    /// Warns of the patterns that never matched: "WHERE: 'a', 'b' match no THING".
    void warn_of_unmatched(Findings& findings, std::string_view where, std::string_view thing) const;

private:
    void index(std::size_t at);
    /// The patterns with wildcards that may match the text, or a part of it.
    [[nodiscard]] std::vector<std::size_t> candidates(std::string_view text) const;

    std::vector<std::string> patterns_;
    /// The last position of each pattern, which stands for its repetitions.
    std::unordered_map<std::string, std::size_t> by_text_;
    /// Generated filter files have thousands of rules. Each pattern with wildcards is listed under one piece of its
    /// plain text, which may be empty, and is tried only on texts that hold this piece.
    std::unordered_map<std::uint64_t, std::vector<std::size_t>> by_piece_;
    std::vector<bool> matched_;
    Reach reach_;
};

/// The parts between commas, without blanks at their ends.
std::vector<std::string_view> comma_separated(std::string_view list);

/// How much of a location group's or communicator's name is the "LABEL: " that a merge of several inputs puts first.
std::size_t label_prefix_length(std::string_view name, const std::string& label, std::size_t inputs);

} // namespace froom
