#include "sources/log/catalog.hpp"

#include "model/text.hpp"

#include <algorithm>

namespace froom::sources::logs {
namespace {

bool is_plain_ascii(std::string_view bytes) {
    // NUL wraps around, and so sets the high bit as all that is not ASCII does.
    unsigned char seen = 0;
    for (const char c : bytes) {
        seen |= static_cast<unsigned char>(c | (c - 1));
    }
    return seen < 0x80;
}

std::string repaired_text(std::string_view bytes) {
    // OTF2 ends a string at NUL, so it is replaced like a byte that is not UTF-8.
    std::string text(bytes);
    std::replace(text.begin(), text.end(), '\0', '\xFF');
    return valid_utf8(text);
}

/// The entry for a key, which `make` gives at its first use.
template <class Map, class Key, class Make>
auto find_or_make(Map& map, const Key& key, Make make) {
    auto& known = map[key];
    if (!known.defined()) {
        known = make();
    }
    return known;
}

} // namespace

Ref<String> Catalog::text(std::string_view bytes) {
    Ref<String>& recent = recent_texts_(bytes);
    if (recent.defined() && definitions.strings[recent] == bytes) {
        return recent;
    }
    shortened_ += bytes.size() > longest_text ? 1U : 0U;
    bytes = bytes.substr(0, longest_text);
    if (is_plain_ascii(bytes)) {
        return recent = definitions.strings.intern(bytes);
    }
    const std::string repaired = repaired_text(bytes);
    repaired_ += repaired != bytes ? 1U : 0U;
    return definitions.strings.intern(repaired);
}

Ref<Region> Catalog::region(std::string_view name, std::string_view description) {
    return region(name, description, [](Region&) {});
}

Ref<Attribute> Catalog::attribute(std::string_view name, OTF2_Type type, bool is_json) {
    const std::string_view description = is_json ? "JSON" : "";
    const std::uint32_t kind = type + (is_json ? 256U : 0U);
    Ref<Attribute>& recent = recent_attributes_(name, kind);
    if (const Attribute* row = definitions.attributes.find(recent);
        row != nullptr && row->type == type && definitions.strings[row->name] == name &&
        definitions.strings[row->description].size() == description.size()) {
        return recent;
    }
    const Ref<String> ref = text(name);
    return recent = find_or_make(attributes_, key_of(ref, kind), [&] {
               return definitions.attributes.add({ref, text(description), type});
           });
}

Ref<Parameter> Catalog::parameter(std::string_view name, OTF2_ParameterType type) {
    const Ref<String> ref = text(name);
    return find_or_make(parameters_, key_of(ref, type), [&] { return definitions.parameters.add({ref, type}); });
}

Ref<MetricMember> Catalog::member(std::string_view name, OTF2_MetricMode mode, OTF2_Type type, std::string_view unit,
                                  int exponent) {
    const Ref<String> ref = text(name);
    return find_or_make(members_, key_of(ref, std::uint32_t{mode} << 8U | type), [&] {
        return definitions.metric_members.add(
            {ref, text(""), OTF2_METRIC_TYPE_OTHER, mode, type, OTF2_BASE_DECIMAL, exponent, text(unit)});
    });
}

Ref<Metric> Catalog::metric(const std::vector<Ref<MetricMember>>& members) {
    return find_or_make(metrics_, members, [&] {
        return definitions.metrics.add({members, OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_ABSTRACT});
    });
}

Ref<Metric> Catalog::gauge(std::string_view name, OTF2_MetricMode mode) {
    return find_or_make(gauges_, key_of(text(name), mode),
                        [&] { return metric({member(name, mode, OTF2_TYPE_DOUBLE)}); });
}

Ref<SystemTreeNode> Catalog::root() {
    return definitions.nodes.size() == 0 ? add_node("machine", "machine", {}) : Ref<SystemTreeNode>(0);
}

Ref<SystemTreeNode> Catalog::host(std::string_view name) {
    return find_or_make(hosts_, text(name), [&] { return add_node(name, "node", root()); });
}

Ref<SystemTreeNode> Catalog::add_node(std::string_view name, std::string_view class_name, Ref<SystemTreeNode> parent) {
    return definitions.nodes.add({text(name), text(class_name), parent});
}

void Catalog::report(Findings& findings, const std::string& subject) const {
    findings.count(Severity::warning, subject, "texts with a NUL or bytes that are not UTF-8, replaced by U+FFFD",
                   repaired_);
    findings.count(Severity::warning, subject, "texts longer than 1 MiB, cut to that", shortened_);
}

} // namespace froom::sources::logs
