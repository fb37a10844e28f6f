#include "model/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace froom {

void Findings::merge(const Findings& other) {
    for (const auto& [topic, counts] : other.topics_) {
        for (const auto& [subject, amount] : counts) {
            topics_[topic][subject] += amount;
        }
    }
}

void Findings::overlay(const Findings& other) {
    for (const auto& [topic, counts] : other.topics_) {
        for (const auto& [subject, amount] : counts) {
            std::uint64_t& known = topics_[topic][subject];
            known = std::max(known, amount);
        }
    }
}

bool Findings::any(Severity severity) const {
    return std::any_of(topics_.begin(), topics_.end(),
                       [&](const auto& entry) { return entry.first.severity == severity; });
}

std::string Findings::describe(const Topic& topic, const Counts& counts) {
    constexpr std::size_t most_named = 4;
    std::string list;
    std::size_t named = 0;
    std::uint64_t total = 0;
    for (const auto& [subject, amount] : counts) {
        total += amount;
        if (named < most_named) {
            list += named++ == 0 ? "" : ", ";
            list += amount == 0 ? subject : fmt::format("{}{}{}", amount, subject.empty() ? "" : " in ", subject);
        }
    }
    if (named < counts.size()) {
        list += fmt::format(" and {} more inputs", counts.size() - named);
        list += total == 0 ? "" : fmt::format(" ({} in all)", total);
    }
    if (total != 0) {
        return topic.text + ": " + list;
    }
    return list.empty() ? topic.text : list + ": " + topic.text;
}

} // namespace froom
