#pragma once

#include "model/definition_records.hpp"

#include <array>

namespace froom {

/// The definitions of one type. A definition's id is its position.
template <class T>
class Table {
public:
    using Record = T;

    T& operator[](Ref<T> ref) { return rows.at(ref.id); }
    const T& operator[](Ref<T> ref) const { return rows.at(ref.id); }
    /// Null for UNDEFINED.
    [[nodiscard]] const T* find(Ref<T> ref) const { return ref.id < rows.size() ? &rows[ref.id] : nullptr; }

    Ref<T> add(T row) {
        rows.push_back(std::move(row));
        return Ref<T>(rows.size() - 1);
    }

    [[nodiscard]] std::size_t size() const { return rows.size(); }
    auto begin() { return rows.begin(); }
    auto end() { return rows.end(); }
    [[nodiscard]] auto begin() const { return rows.begin(); }
    [[nodiscard]] auto end() const { return rows.end(); }

    std::vector<T> rows;
    FROOM_FIELDS(rows)
};

/// All global definitions and markers of a trace.
///
/// Every reference is UNDEFINED or a valid position. It leads to an earlier table or an earlier row, so the order
/// of `tables()` defines everything before its use.
struct Definitions {
    Clock clock;
    Strings strings;
    Table<Paradigm> paradigms;
    Table<ParadigmProperty> paradigm_properties;
    Table<IoParadigm> io_paradigms;
    Table<Attribute> attributes;
    Table<SystemTreeNode> nodes;
    Table<LocationGroup> location_groups;
    Table<Location> locations;
    Table<Region> regions;
    Table<Callsite> callsites;
    Table<MetricMember> metric_members;
    Table<Group> groups;
    Table<Metric> metrics;
    Table<Comm> comms;
    Table<Parameter> parameters;
    Table<RmaWin> windows;
    Table<CartDimension> dimensions;
    Table<CartTopology> topologies;
    Table<SourceCodeLocation> source_locations;
    Table<InterruptGenerator> interrupt_generators;
    Table<IoFile> io_files;
    Table<IoHandle> io_handles;
    Table<CallingContext> calling_contexts;
    Table<Callpath> callpaths;
    Table<Property<SystemTreeNode>> node_properties;
    Table<SystemTreeNodeDomain> node_domains;
    Table<Property<LocationGroup>> location_group_properties;
    Table<Property<Location>> location_properties;
    Table<MetricClassRecorder> metric_recorders;
    Table<CartCoordinate> coordinates;
    Table<Property<IoFile>> io_file_properties;
    Table<IoPreCreatedHandleState> io_handle_states;
    Table<Property<CallingContext>> calling_context_properties;
    Table<CallpathParameter> callpath_parameters;
    Table<MarkerType> marker_types;
    Table<Marker> markers;

    template <class Self>
    static auto tables(Self& d) {
        return std::tie(d.paradigms, d.paradigm_properties, d.io_paradigms, d.attributes, d.nodes, d.location_groups,
                        d.locations, d.regions, d.callsites, d.metric_members, d.groups, d.metrics, d.comms,
                        d.parameters, d.windows, d.dimensions, d.topologies, d.source_locations, d.interrupt_generators,
                        d.io_files, d.io_handles, d.calling_contexts, d.callpaths, d.node_properties, d.node_domains,
                        d.location_group_properties, d.location_properties, d.metric_recorders, d.coordinates,
                        d.io_file_properties, d.io_handle_states, d.calling_context_properties, d.callpath_parameters,
                        d.marker_types, d.markers);
    }

    template <class T>
    Table<T>& table() {
        return std::get<Table<T>&>(tables(*this));
    }

    /// How many definitions of a kind there are.
    [[nodiscard]] std::size_t count(Kind kind) const;
    [[nodiscard]] std::array<std::uint64_t, all_kinds> counts() const;

    /// For messages between ranks; out of line, since it is much code.
    [[nodiscard]] Bytes pack() const;
    static Definitions unpack(std::string_view bytes);
};

/// Calls `visit(table)` for every table but the strings, in the order of definition.
template <class AnyDefinitions, class Visit>
void for_each_table(AnyDefinitions& definitions, Visit&& visit) {
    std::apply([&](auto&... table) { (visit(table), ...); }, Definitions::tables(definitions));
}

/// Replaces each reference in a record that is not UNDEFINED by `map(kind, id)`, which may return `undefined64`.
template <class T, class Map>
void map_refs(T& record, Map&& map) {
    const auto map_wide = [&](Kind kind, std::uint64_t& id, std::uint64_t undefined) {
        if (id != undefined && id != undefined_id(kind)) {
            const std::uint64_t mapped = map(kind, id);
            id = mapped == undefined64 ? undefined : mapped;
        }
    };
    if constexpr (requires { typename T::Target; }) {
        if (record.defined()) {
            record = T(map(T::Target::kind, record.id));
        }
    } else if constexpr (std::is_same_v<T, Value>) {
        if (const auto kind = record.target()) {
            map_wide(*kind, record.bits, undefined_id(*kind));
        }
    } else if constexpr (serial::HasFields<T>) {
        std::apply([&](auto&... field) { (map_refs(field, map), ...); }, record.fields());
        if constexpr (requires { record.varying_refs(); }) {
            if (const VaryingRefs refs = record.varying_refs(); refs.kind) {
                for (std::uint64_t& id : refs.ids) {
                    map_wide(*refs.kind, id, undefined64);
                }
            }
        }
    } else if constexpr (requires { requires std::is_class_v<typename T::value_type>; }) {
        for (auto& item : record) {
            map_refs(item, map);
        }
    }
}

/// The ids that an archive's files use for its definitions, by kind and position. Empty where they are the same.
using FileIds = std::array<std::vector<std::uint64_t>, all_kinds>;

} // namespace froom
