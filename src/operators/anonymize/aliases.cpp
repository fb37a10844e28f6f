#include "operators/anonymize/aliases.hpp"

#include "model/error.hpp"
#include "model/json.hpp"

#include <algorithm>
#include <unordered_set>
#include <utility>

namespace froom::operators::anonymizing {
namespace {

constexpr std::string_view map_format = "froom-mpi aliases";
constexpr int map_version = 1;

bool is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || static_cast<unsigned char>(c) >= 0x80;
}

bool is_in_word(char c) {
    return is_letter(c) || (c >= '0' && c <= '9');
}

} // namespace

void Aliases::load(const std::string& map, const std::string& name) {
    // The aliases are taken as they come, since an object that keeps its order fills in quadratic time.
    bool in_aliases = false;
    bool all_text = true;
    const auto take = [&](int depth, Json::parse_event_t event, const Json& part) {
        if (depth == 1 && event == Json::parse_event_t::key) {
            in_aliases = part == "aliases";
        } else if (depth == 2 && in_aliases) {
            all_text = all_text && part.is_string();
            if (all_text && event == Json::parse_event_t::key) {
                listed_.emplace_back(part, "");
            } else if (all_text && !listed_.empty()) {
                listed_.back().second = part;
                inherited_.emplace(listed_.back().second, listed_.back().first);
            }
        }
        return depth < 2;
    };
    Json document = Json::parse(map, take, false);
    if (!document.is_object() || document["format"] != map_format || document["version"] != map_version ||
        !document["aliases"].is_object() || !all_text) {
        fail("{} exists, and is no map of aliases in version {}.\n  Name a new file, or the map of an earlier run.",
             name, map_version);
    }
}

void Aliases::declare(std::string_view secret, std::string_view sort) {
    if (const auto known = by_text_.find(secret);
        !secret.empty() && (known == by_text_.end() || known->second->text != secret)) {
        Secret& added = secrets_.emplace_back(Secret{std::string(secret), std::string(sort), ""});
        index(added.text, added);
    }
}

void Aliases::declare_part(std::string_view part, std::string_view secret) {
    if (part.size() >= shortest_found_inside && !by_text_.contains(part)) {
        index(parts_.emplace_back(part), *by_text_.at(secret));
    }
}

// A bare number inside a name, as in "MPI Rank 100", gives nothing away.
void Aliases::index(std::string_view text, Secret& secret) {
    by_text_[text] = &secret;
    if (text.size() >= shortest_found_inside && text.find_first_not_of("0123456789") != std::string_view::npos) {
        lengths_[text.substr(0, shortest_found_inside)].insert(text.size());
    }
}

void Aliases::assign() {
    std::unordered_set<std::string> taken;
    for (const auto& [alias, text] : listed_) {
        taken.insert(alias);
    }
    std::unordered_map<std::string, std::uint64_t> counts;
    for (Secret& secret : secrets_) {
        if (const auto found = inherited_.find(secret.text); found != inherited_.end()) {
            secret.alias = found->second;
            continue;
        }
        do {
            secret.alias = fmt::format("{}-{}", secret.sort, ++counts[secret.sort]);
        } while (taken.contains(secret.alias) || by_text_.contains(secret.alias));
        listed_.emplace_back(secret.alias, secret.text);
    }
}

std::string Aliases::alias_of(std::string_view secret) const {
    return secret.empty() ? "" : by_text_.at(secret)->alias;
}

std::pair<const Aliases::Secret*, std::size_t> Aliases::find_at(std::string_view text, std::size_t at) const {
    constexpr std::size_t shortest_found_in_word = 6;
    const auto lengths = lengths_.find(text.substr(at, shortest_found_inside));
    if (lengths == lengths_.end()) {
        return {};
    }
    const auto splits_word = [&](std::size_t gap) {
        return gap != 0 && gap != text.size() && is_in_word(text[gap - 1]) && is_in_word(text[gap]);
    };
    for (auto length = lengths->second.lower_bound(text.size() - at); length != lengths->second.end(); ++length) {
        const auto found = by_text_.find(text.substr(at, *length));
        if (found != by_text_.end() &&
            (*length >= shortest_found_in_word || (!splits_word(at) && !splits_word(at + *length)))) {
            return {found->second, *length};
        }
    }
    return {};
}

std::string Aliases::scrub(std::string_view text) const {
    if (by_text_.contains(text)) {
        return alias_of(text);
    }
    std::string clean;
    for (std::size_t at = 0; at < text.size();) {
        if (const auto [secret, length] = find_at(text, at); secret != nullptr) {
            clean += secret->alias;
            at += length;
        } else {
            clean += text[at++];
        }
    }
    return clean;
}

std::string Aliases::map() const {
    const Json::object_t aliases(listed_.begin(), listed_.end());
    return json_document({{"format", map_format}, {"version", map_version}, {"aliases", aliases}});
}

} // namespace froom::operators::anonymizing
