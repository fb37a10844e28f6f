#include "tables/timeline/terms.hpp"

#include "model/json.hpp"
#include "model/text.hpp"
#include "parallel/ask_root.hpp"

#include <fmt/core.h>

namespace froom::tables {
namespace {

/// A log's reader keeps a slice's category as the description. Some tracers repeat the name there.
std::string category_of(const Catalog& catalog, const RegionRow& row) {
    const Definitions& definitions = catalog.definitions;
    const Region& region = definitions.regions[Ref<Region>(row.id)];
    const std::string_view description = definitions.strings[region.description];
    const bool says_nothing = description.empty() || description == definitions.strings[region.name] ||
                              description == definitions.strings[region.canonical_name];
    return valid_utf8(says_nothing ? catalog.texts[row.paradigm] : description);
}

std::string counter_name(const Catalog& catalog, const MetricRow& row) {
    const std::string_view unit = catalog.texts[row.unit];
    const std::string_view scope = catalog.texts[row.scope];
    return std::string(catalog.texts[row.name]) + (unit.empty() ? "" : fmt::format(" [{}]", unit)) +
           (scope.empty() ? "" : fmt::format(" of {}", scope));
}

template <class Map>
std::set<std::uint64_t> keys_of_terms(const Map& map) {
    std::set<std::uint64_t> keys;
    for (const auto& entry : map) {
        keys.insert(entry.first);
    }
    return keys;
}

} // namespace

void Terms::note(Value value) {
    if (value.target()) {
        values_.try_emplace(key_of(value));
    }
}

void Terms::note(const AttributeValue& attribute) {
    note(Value::of(attribute.attribute));
    note(attribute.value);
}

void Terms::note(const Event& parameter_event) {
    note(Value::of(parameter_event.ref<Parameter>()));
    note(Value::of(parameter_event.ref<String>()));
}

void Terms::look_up(parallel::World& world, const Catalog& catalog) {
    for (const RegionRow& row : catalog.regions) {
        regions_.push_back({texts.intern(catalog.texts[row.name]), texts.intern(category_of(catalog, row))});
    }
    regions_.push_back({texts.intern(""), texts.intern("unknown")});
    regions_ = world.broadcast(std::move(regions_));
    texts = world.broadcast(std::move(texts));

    const Definitions& definitions = catalog.definitions;
    const auto describe = [&](std::uint64_t key) {
        const Value value{static_cast<OTF2_Type>(key >> 32U), key & undefined32};
        std::string text = valid_utf8(name_of_value(definitions, value));
        const Attribute* attribute =
            value.type == OTF2_TYPE_ATTRIBUTE ? definitions.attributes.find(Ref<Attribute>(value.bits)) : nullptr;
        const bool is_json =
            attribute != nullptr ? definitions.strings[attribute->description] == "JSON" : Json::accept(text);
        return std::pair(std::move(text), is_json);
    };
    for (const auto& [key, term] : parallel::ask_root(world, keys_of_terms(values_), describe)) {
        values_[key] = {texts.intern(term.first), term.second};
    }
    const auto name = [&](std::uint64_t row) { return counter_name(catalog, catalog.metrics[row]); };
    for (const auto& [row, text] : parallel::ask_root(world, keys_of_terms(metrics_), name)) {
        metrics_[row] = texts.intern(text);
    }
}

Argument Terms::of(const AttributeValue& attribute) const {
    const Term& name = values_.at(key_of(Value::of(attribute.attribute)));
    if (!attribute.value.target()) {
        return {name.text, attribute.value};
    }
    const Term& value = values_.at(key_of(attribute.value));
    return {name.text, Value::of(value.text), name.is_json && value.is_json};
}

} // namespace froom::tables
