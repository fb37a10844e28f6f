#include "operators/anonymize/redaction.hpp"

#include "model/hosts.hpp"
#include "operators/anonymize/public_regions.hpp"
#include "operators/anonymize/stock_text.hpp"
#include "operators/anonymize/vocabulary.hpp"

#include <algorithm>

namespace froom::operators::anonymizing {
namespace {

void append(Redaction& redaction, const Redaction& more) {
    redaction.insert(redaction.end(), more.begin(), more.end());
}

Redaction hidden_but_for_gpu(std::string_view text, std::string_view sort) {
    Redaction redaction{{std::string(text), sort}};
    if (const std::string_view model = gpu_model_in(text); !model.empty()) {
        redaction.push_back({" (" + std::string(model) + ")"});
    }
    return redaction;
}

} // namespace

// A host that is called "power" or "Linux" is left alone in other texts, which would be garbled and give it away.
void Redactor::know_host(std::string_view name) {
    constexpr std::size_t longest_host_name = 255;
    const std::string short_name = short_host_name(name);
    for (const std::string_view spelling : {name, name.substr(0, short_name.size()), std::string_view(short_name)}) {
        const bool has_digit = spelling.find_first_of("0123456789") != std::string_view::npos;
        if (!is_numbers(spelling) && (has_digit || !is_stock_text(spelling)) && spelling.size() <= longest_host_name) {
            hosts_.emplace(spelling, name);
            longest_host_ = std::max(longest_host_, spelling.size());
        }
    }
    if (const auto own = hosts_.find(std::string(name)); own != hosts_.end()) {
        own->second = name;
    }
}

std::pair<std::size_t, std::string_view> Redactor::host_at(std::string_view text) const {
    for (std::size_t length = std::min(text.size(), longest_host_); length > 0; --length) {
        if (length == text.size() || !is_letter_or_digit(text[length])) {
            if (const auto found = hosts_.find(std::string(text.substr(0, length))); found != hosts_.end()) {
                return {length, found->second};
            }
        }
    }
    return {};
}

std::optional<Redaction> Redactor::as_asked(std::string_view text, std::string_view sort) {
    if (text.empty()) {
        return Redaction();
    }
    const bool kept = keep_.match(text);
    const bool hidden = hide_.match(text);
    return kept || hidden ? std::optional(Redaction{{std::string(text), hidden ? sort : ""}}) : std::nullopt;
}

Redaction Redactor::whole(std::string_view text, std::string_view sort, bool harmless) {
    return as_asked(text, sort).value_or(Redaction{{std::string(text), harmless ? "" : sort}});
}

Redaction Redactor::term(std::string_view text, std::string_view sort) {
    if (auto asked = as_asked(text, sort)) {
        return std::move(*asked);
    }
    Redaction redaction;
    std::string without_hosts;
    std::size_t done = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (at < done || (at != 0 && is_letter_or_digit(text[at - 1]))) {
            continue;
        }
        if (const auto [length, host] = host_at(text.substr(at)); length != 0) {
            without_hosts.append(text.substr(done, at - done)).append("machine");
            redaction.push_back({std::string(text.substr(done, at - done))});
            append(redaction, whole(host, "host"));
            done = at + length;
        }
    }
    redaction.push_back({std::string(text.substr(done))});
    return is_stock_text(without_hosts.append(text.substr(done))) ? redaction : hidden_but_for_gpu(text, sort);
}

// The label of a merge in the middle is no longer known, and must not hide the rank behind it.
Redaction Redactor::labelled(std::string_view text, std::string_view sort) {
    constexpr std::string_view separator = ": ";
    constexpr std::size_t most_labels = 32;
    Redaction redaction;
    for (std::size_t count = 0; count < most_labels; ++count) {
        std::size_t length = text.find(separator);
        for (std::size_t at = length, tries = 0; at != std::string_view::npos && tries < most_labels; ++tries) {
            length = labels_.contains(text.substr(0, at)) ? at : length;
            at = text.find(separator, at + 1);
        }
        if (length == std::string_view::npos) {
            break;
        }
        append(redaction, whole(text.substr(0, length), "input"));
        redaction.push_back({std::string(separator)});
        text.remove_prefix(length + separator.size());
    }
    append(redaction, term(text, sort));
    return redaction;
}

Redaction Redactor::region_name(std::string_view name, const Region& region) {
    if (auto asked = as_asked(name, "function")) {
        return std::move(*asked);
    }
    const std::size_t length = public_length(name, region);
    if (length == 0 || length == name.size()) {
        return {{std::string(name), length == 0 ? "function" : ""}};
    }
    return {{std::string(name.substr(0, length)) + " @"}, {std::string(name.substr(length)), "place"}};
}

Redaction Redactor::property_value(std::string_view name, std::string_view value) {
    if (auto asked = as_asked(value, "string")) {
        return std::move(*asked);
    }
    const bool describes_gpu = !gpu_model_in(value).empty() && is_stock_text(value);
    const bool is_figure = is_numbers(value) && is_stock_text(name);
    return describes_gpu || is_figure || is_stock_value(value) ? Redaction{{std::string(value)}}
                                                               : hidden_but_for_gpu(value, "string");
}

void Redactor::warn_of_unmatched(Findings& findings) const {
    keep_.warn_of_unmatched(findings, "--anonymize-keep", "text");
    hide_.warn_of_unmatched(findings, "--anonymize-hide", "text");
}

} // namespace froom::operators::anonymizing
