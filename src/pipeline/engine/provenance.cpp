#include "pipeline/engine/provenance.hpp"

#include "model/id_map.hpp"
#include "model/job_layout.hpp"

#include <map>

namespace froom::pipeline {
namespace {

/// An index and a label for each location.
struct Provenance {
    Provenance(const Definitions& definitions, std::string_view index_name, std::string_view label_name)
        : indexes(location_property(definitions, index_name)), labels(location_property(definitions, label_name)) {}

    [[nodiscard]] bool has(std::size_t id) const {
        return indexes[id].type == OTF2_TYPE_UINT64 && labels[id].type == OTF2_TYPE_STRING;
    }
    [[nodiscard]] std::size_t count() const {
        std::size_t found = 0;
        for (std::size_t id = 0; id < indexes.size(); ++id) {
            found += has(id) ? 1U : 0U;
        }
        return found;
    }

    std::vector<Value> indexes;
    std::vector<Value> labels;
};

Provenance origins_in(const Definitions& definitions) {
    return {definitions, origin_index_property, origin_label_property};
}

/// An input's position, and a number that holds within that input.
using LocalNumber = std::pair<InputIndex, std::uint64_t>;

/// Equal labels are told apart by the input that has brought them.
void make_distinct(std::map<LocalNumber, std::string>& names, const std::vector<std::string>& labels) {
    std::map<std::string, std::size_t> uses;
    std::map<InputIndex, std::size_t> brought;
    for (const auto& [number, name] : names) {
        ++uses[name];
        ++brought[number.first];
    }
    for (auto& [number, name] : names) {
        if (uses[name] > 1) {
            const std::string& label = labels.at(index_of(number.first));
            name = brought[number.first] == 1 ? label : std::string(label).append("/").append(name);
        }
    }
}

/// Gives the locations that `numbers` has an entry for their new index and label.
void renumber_through(Definitions& definitions, Provenance& provenance, const std::vector<std::string>& labels,
                      const std::map<std::size_t, LocalNumber>& numbers) {
    std::map<LocalNumber, std::string> names;
    for (const auto& [id, number] : numbers) {
        names.try_emplace(number, provenance.has(id) ? definitions.strings[Ref<String>(provenance.labels[id].bits)]
                                                     : std::string_view(labels.at(index_of(number.first))));
    }
    make_distinct(names, labels);
    std::map<LocalNumber, std::pair<Value, Value>> values;
    for (const auto& [number, name] : names) {
        values.try_emplace(number, Value::of(std::uint64_t{values.size()}),
                           Value::of(definitions.strings.intern(name)));
    }
    for (const auto& [id, number] : numbers) {
        std::tie(provenance.indexes[id], provenance.labels[id]) = values[number];
    }
}

/// Once one location has an origin, all need one.
void complete_origins(Definitions& definitions, const std::vector<std::string>& labels) {
    Provenance origins = origins_in(definitions);
    if (origins.count() == 0) {
        return;
    }
    std::map<std::size_t, LocalNumber> numbers;
    for (std::size_t id = 0; id < definitions.locations.size(); ++id) {
        numbers[id] = {definitions.locations.rows[id].input, origins.has(id) ? origins.indexes[id].bits : undefined64};
    }
    renumber_through(definitions, origins, labels, numbers);
    set_location_property(definitions, origin_index_property, origins.indexes);
    set_location_property(definitions, origin_label_property, origins.labels);
}

} // namespace

void forget_provenance(Definitions& definitions) {
    if (const Provenance inputs(definitions, input_index_property, input_label_property);
        inputs.count() != 0 && origins_in(definitions).count() == 0) {
        set_location_property(definitions, origin_index_property, inputs.indexes);
        set_location_property(definitions, origin_label_property, inputs.labels);
    }
    for (const std::string_view name : {input_index_property, input_location_property, input_label_property}) {
        set_location_property(definitions, name, {});
    }
}

void number_origins(Definitions& definitions, const std::vector<std::string>& labels) {
    complete_origins(definitions, labels);
    Provenance runs(definitions, run_index_property, run_name_property);
    std::map<std::size_t, LocalNumber> numbers;
    for (std::size_t id = 0; id < definitions.locations.size(); ++id) {
        if (runs.indexes[id].type == OTF2_TYPE_UINT64) {
            numbers[id] = {definitions.locations.rows[id].input, runs.indexes[id].bits};
        }
    }
    if (!numbers.empty()) {
        renumber_through(definitions, runs, labels, numbers);
        set_location_property(definitions, run_index_property, runs.indexes);
        set_location_property(definitions, run_name_property, runs.labels);
    }
}

void record_provenance(Definitions& definitions, const std::vector<std::string>& labels) {
    complete_origins(definitions, labels);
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
    complete_origins(definitions, trace.labels);
    Provenance provenance = origins_in(definitions);
    if (provenance.count() == 0) {
        provenance = Provenance(definitions, input_index_property, input_label_property);
    }
    std::vector<std::string> labels;
    std::vector<std::uint32_t> inputs;
    if (provenance.count() == definitions.locations.size()) {
        // An input whose locations were all dropped leaves a gap in the indexes.
        std::map<std::uint64_t, std::uint32_t> dense;
        for (const Value& index : provenance.indexes) {
            dense.emplace(index.bits, 0);
        }
        for (auto& [index, position] : dense) {
            position = static_cast<std::uint32_t>(labels.size());
            labels.emplace_back();
        }
        for (std::size_t id = 0; id < definitions.locations.size(); ++id) {
            inputs.push_back(dense[provenance.indexes[id].bits]);
            labels[inputs.back()] = definitions.strings[Ref<String>(provenance.labels[id].bits)];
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
