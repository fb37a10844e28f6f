#include "pipeline/engine/provenance.hpp"

#include "model/id_map.hpp"

namespace froom::pipeline {

void forget_provenance(Definitions& definitions) {
    std::erase_if(definitions.location_properties.rows, [&](const Property<Location>& property) {
        const std::string_view name = definitions.strings[property.name];
        return name == input_index_property || name == input_location_property || name == input_label_property;
    });
}

void record_provenance(Definitions& definitions, const std::vector<std::string>& labels) {
    Strings& strings = definitions.strings;
    const Ref<String> index = strings.intern(input_index_property);
    const Ref<String> old_id = strings.intern(input_location_property);
    const Ref<String> label = strings.intern(input_label_property);
    auto& properties = definitions.location_properties;
    properties.rows.reserve(properties.size() + 3 * definitions.locations.size());
    for (std::size_t id = 0; id < definitions.locations.size(); ++id) {
        const Ref<Location> owner(id);
        const Location& location = definitions.locations[owner];
        properties.add({owner, index, Value::of(std::uint64_t{index_of(location.input)})});
        properties.add({owner, old_id, Value::of(location.input_location)});
        properties.add({owner, label, Value::of(strings.intern(labels.at(index_of(location.input))))});
    }
}

void adopt_provenance(parallel::World& world, Trace& trace) {
    Definitions& definitions = trace.definitions;
    std::vector<std::uint64_t> indexes(definitions.locations.size(), undefined64);
    std::vector<Ref<String>> names(indexes.size());
    for (const auto& [owner, name, value] : definitions.location_properties) {
        if (owner.defined() && definitions.strings[name] == input_index_property) {
            indexes[owner.id] = value.bits;
        } else if (owner.defined() && definitions.strings[name] == input_label_property &&
                   value.type == OTF2_TYPE_STRING) {
            names[owner.id] = Ref<String>(value.bits);
        }
    }
    // An input whose locations were all dropped leaves a gap in the indexes.
    std::map<std::uint64_t, std::uint32_t> dense;
    for (const std::uint64_t index : indexes) {
        dense.emplace(index, 0);
    }
    std::vector<std::string> labels;
    std::vector<std::uint32_t> inputs;
    if (!dense.contains(undefined64)) {
        for (auto& [index, position] : dense) {
            position = static_cast<std::uint32_t>(labels.size());
            labels.emplace_back();
        }
        for (std::size_t id = 0; id < indexes.size(); ++id) {
            inputs.push_back(dense[indexes[id]]);
            labels[inputs.back()] = definitions.strings[names[id]];
            definitions.locations.rows[id].input = InputIndex{inputs.back()};
        }
    }
    auto [all_labels, input_of] = world.broadcast(std::pair(std::move(labels), IdMap({}, std::move(inputs))));
    if (!all_labels.empty()) {
        trace.labels = std::move(all_labels);
        for (Stream& stream : trace.streams) {
            stream.input = InputIndex{static_cast<std::uint32_t>(input_of(stream.location.id))};
        }
    }
}

} // namespace froom::pipeline
