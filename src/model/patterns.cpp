#include "model/patterns.hpp"

#include "model/text.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

namespace froom {

Globs::Globs(std::vector<std::string> patterns, Reach reach)
    : patterns_(std::move(patterns)), matched_(patterns_.size()), reach_(reach) {
    for (std::size_t at = 0; at < patterns_.size(); ++at) {
        by_text_.emplace(patterns_[at], at);
        if (patterns_[at].find_first_of("*?[\\") != std::string::npos) {
            with_wildcards_.push_back(at);
        }
    }
}

std::optional<std::size_t> Globs::last_match(std::string_view text) {
    std::optional<std::size_t> last;
    const auto record = [&](std::size_t at) {
        matched_[at] = true;
        last = std::max(last.value_or(0), at);
    };
    for (std::string part(text); !patterns_.empty(); part.resize(part.rfind('/'))) {
        for (auto [entry, end] = by_text_.equal_range(part); entry != end; ++entry) {
            record(entry->second);
        }
        for (const std::size_t at : with_wildcards_) {
            if (::fnmatch(patterns_[at].c_str(), part.c_str(), 0) == 0) {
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
    std::string list;
    std::size_t count = 0;
    for (std::size_t at = 0; at < patterns_.size(); ++at) {
        if (!matched_[at] && ++count <= most_named) {
            list += fmt::format("{}'{}'", count == 1 ? "" : ", ", patterns_[at]);
        }
    }
    if (count > most_named) {
        list += fmt::format(" and {} more", count - most_named);
    }
    if (count != 0) {
        findings.note(Severity::warning, "",
                      fmt::format("{}: {} {} no {}", where, list, count == 1 ? "matches" : "match", thing));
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
