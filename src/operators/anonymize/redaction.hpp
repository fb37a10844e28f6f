#pragma once

#include "froom/steps.hpp"
#include "model/definitions.hpp"
#include "model/patterns.hpp"

#include <set>
#include <unordered_map>

namespace froom::operators::anonymizing {

/// A part of a text. It stays, or gives way to an alias that begins with `sort`, such as "host".
struct TextPart {
    std::string text;
    std::string_view sort;

    [[nodiscard]] bool stays() const { return sort.empty(); }
};

/// What becomes of a text.
using Redaction = std::vector<TextPart>;

/// Decides what stays of each kind of text. The user's patterns come first. `sort` must be a literal.
class Redactor {
public:
    explicit Redactor(const Anonymize& step) : keep_(step.keep), hide_(step.hide) {}

    /// Hosts are then found in stock text, as in "n01/watts".
    void know_host(std::string_view name);
    /// Labels are then found before the names of processes and communicators.
    void know_label(std::string_view label) { labels_.emplace(label); }

    /// For a text that stays only if `harmless`.
    Redaction whole(std::string_view text, std::string_view sort, bool harmless = false);
    /// For a text that stays if it is stock text, apart from the hosts in it.
    Redaction term(std::string_view text, std::string_view sort);
    /// For a term after the "LABEL: " of any number of merges.
    Redaction labelled(std::string_view text, std::string_view sort);
    Redaction region_name(std::string_view name, const Region& region);
    Redaction property_value(std::string_view name, std::string_view value);

    void warn_of_unmatched(Findings& findings) const;

private:
    /// Nothing if no pattern of the user's matches.
    std::optional<Redaction> as_asked(std::string_view text, std::string_view sort);
    /// The length of the longest host that starts a text and ends at the end of a word, and its full name.
    [[nodiscard]] std::pair<std::size_t, std::string_view> host_at(std::string_view text) const;

    Globs keep_;
    Globs hide_;
    /// By each of their spellings.
    std::unordered_map<std::string, std::string> hosts_;
    std::size_t longest_host_ = 0;
    std::set<std::string, std::less<>> labels_;
};

} // namespace froom::operators::anonymizing
