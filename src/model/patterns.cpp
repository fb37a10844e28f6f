#include "model/patterns.hpp"

#include "model/listing.hpp"
#include "model/text.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

namespace froom {
namespace {

constexpr std::size_t longest_piece = sizeof(std::uint64_t);

std::uint64_t piece_key(std::uint64_t key_so_far, char next) {
    return key_so_far << 8U | static_cast<unsigned char>(next);
}

/// Texts that every match of a pattern holds. What lies between its first and last bracket is passed over.
std::vector<std::string> plain_runs(std::string_view pattern) {
    std::vector<std::string> runs(1);
    const std::size_t last_bracket = pattern.rfind(']');
    for (std::size_t at = 0; at < pattern.size(); ++at) {
        if (pattern[at] == '[' && last_bracket != std::string_view::npos && last_bracket > at) {
            at = last_bracket;
            runs.emplace_back();
        } else if (pattern[at] == '*' || pattern[at] == '?' || pattern[at] == '[') {
            runs.emplace_back();
        } else if (pattern[at] != '\\' || ++at < pattern.size()) {
            runs.back() += pattern[at];
        }
    }
    return runs;
}

} // namespace

Globs::Globs(std::vector<std::string> patterns, Reach reach)
    : patterns_(std::move(patterns)), matched_(patterns_.size()), reach_(reach) {
    for (std::size_t at = patterns_.size(); at-- > 0;) {
        if (by_text_.emplace(patterns_[at], at).second && patterns_[at].find_first_of("*?[\\") != std::string::npos) {
            index(at);
        }
    }
}

// It takes the piece with the fewest patterns so far, so a stem that many share does not gather them all.
void Globs::index(std::size_t at) {
    std::uint64_t best = 0;
    std::size_t fewest = patterns_.size();
    for (const std::string& run : plain_runs(patterns_[at])) {
        std::uint64_t key = 0;
        for (std::size_t end = 1; end <= run.size(); ++end) {
            key = piece_key(key, run[end - 1]);
            if (end < std::min(longest_piece, run.size())) {
                continue;
            }
            const auto found = by_piece_.find(key);
            if (const std::size_t others = found == by_piece_.end() ? 0 : found->second.size(); others < fewest) {
                fewest = others;
                best = key;
            }
        }
    }
    by_piece_[best].push_back(at);
}

std::vector<std::size_t> Globs::candidates(std::string_view text) const {
    constexpr std::size_t cheaper_to_try_all = 8;
    std::vector<std::uint64_t> keys;
    if (by_piece_.size() <= cheaper_to_try_all) {
        for (const auto& [key, patterns] : by_piece_) {
            keys.push_back(key);
        }
    } else {
        keys.push_back(0);
        for (std::size_t start = 0; start < text.size(); ++start) {
            std::uint64_t key = 0;
            for (const char next : text.substr(start, longest_piece)) {
                key = piece_key(key, next);
                if (by_piece_.contains(key)) {
                    keys.push_back(key);
                }
            }
        }
        std::sort(keys.begin(), keys.end());
        keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
    }
    std::vector<std::size_t> found;
    for (const std::uint64_t key : keys) {
        if (const auto listed = by_piece_.find(key); listed != by_piece_.end()) {
            found.insert(found.end(), listed->second.begin(), listed->second.end());
        }
    }
    return found;
}

std::optional<std::size_t> Globs::last_match(std::string_view text) {
    std::optional<std::size_t> last;
    const auto record = [&](std::size_t at) {
        matched_[at] = true;
        last = std::max(last.value_or(0), at);
    };
    const std::vector<std::size_t> with_wildcards = candidates(text);
    for (std::string part(text); !patterns_.empty(); part.resize(part.rfind('/'))) {
        if (const auto same = by_text_.find(part); same != by_text_.end()) {
            record(same->second);
        }
        for (const std::size_t at : with_wildcards) {
            const bool adds_nothing = matched_[at] && last && at < *last;
            if (!adds_nothing && ::fnmatch(patterns_[at].c_str(), part.c_str(), 0) == 0) {
                record(at);
            }
        }
        if (reach_ == Reach::whole || part.find('/') == std::string::npos) {
            break;
        }
    }
    return last;
}

void Globs::warn_of_unmatched(Findings& findings, std::string_view where, std::string_view thing) const {
    constexpr std::size_t most_named = 8;
    std::vector<std::string> unmatched;
    for (const std::string& pattern : patterns_) {
        if (!matched_[by_text_.at(pattern)]) {
            unmatched.push_back(fmt::format("'{}'", pattern));
        }
    }
    if (!unmatched.empty()) {
        const char* verb = unmatched.size() == 1 ? "matches" : "match";
        findings.note(Severity::warning, "",
                      fmt::format("{}: {} {} no {}", where, listing(unmatched, most_named), verb, thing));
    }
}

std::vector<std::string_view> comma_separated(std::string_view list) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0; start <= list.size();) {
        const std::size_t end = std::min(list.find(',', start), list.size());
        parts.push_back(trimmed(list.substr(start, end - start)));
        start = end + 1;
    }
    return parts;
}

std::size_t label_prefix_length(std::string_view name, const std::string& label, std::size_t inputs) {
    return inputs > 1 && name.starts_with(label + ": ") ? label.size() + 2 : 0;
}

} // namespace froom
