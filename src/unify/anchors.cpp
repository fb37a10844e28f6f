#include "unify/anchors.hpp"

#include "model/text.hpp"

#include <algorithm>
#include <functional>
#include <set>

namespace froom::unify {
namespace {

constexpr std::string_view creators_property = "FROOM::CREATORS";

/// The distinct texts, between semicolons. An anchor has little room, so a long list ends in "...".
template <class Text>
std::string distinct(const std::vector<Anchor>& inputs, Text text_of) {
    constexpr std::size_t room = 32U << 10U;
    std::set<std::string_view> seen{""};
    std::string list;
    for (const Anchor& input : inputs) {
        if (const std::string& text = std::invoke(text_of, input); seen.insert(text).second) {
            if (list.size() > room) {
                return list + "; ...";
            }
            list.append(list.empty() ? "" : "; ").append(text);
        }
    }
    return list;
}

} // namespace

Anchor merge_anchors(const std::vector<Anchor>& inputs) {
    Anchor merged;
    merged.machine = distinct(inputs, &Anchor::machine);
    merged.description = distinct(inputs, &Anchor::description);
    std::set<std::string_view> seen;
    for (const Anchor& input : inputs) {
        for (const auto& property : input.properties) {
            if (seen.insert(property.first).second) {
                merged.properties.push_back(property);
            }
        }
    }
    for (auto& property : merged.properties) {
        const auto holds = [&](const Anchor& input) {
            const std::string* value = input.property(property.first);
            return value != nullptr && lower_case(*value) == "true";
        };
        if (property.first.starts_with("OTF2::") && property.first.ends_with("_COMPLETE")) {
            property.second = std::all_of(inputs.begin(), inputs.end(), holds) ? "true" : "false";
        } else if (property.first.ends_with("_LOCATION_REUSED")) {
            property.second = std::any_of(inputs.begin(), inputs.end(), holds) ? "true" : "false";
        }
    }
    const auto creators = [](const Anchor& input) -> const std::string& {
        const std::string* earlier = input.property(creators_property);
        return earlier != nullptr ? *earlier : input.creator;
    };
    merged.set_property(creators_property, distinct(inputs, creators));
    return merged;
}

} // namespace froom::unify
