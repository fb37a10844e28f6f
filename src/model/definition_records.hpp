#pragma once

// The table of definitions: one struct for each, with OTF2's fields in libotf2's order. Reading, writing, sending,
// hashing and remapping all follow from the fields, and the first line says how the record unifies.

#include "model/strings.hpp"
#include "model/time.hpp"
#include "model/value.hpp"

#include <otf2/OTF2_Definitions.h>
#include <otf2/OTF2_Marker.h>

#include <span>
#include <string>
#include <vector>

namespace froom {

enum class Unifies {
    by_content, ///< equal content becomes one definition
    by_key,     ///< one for each `key()`; the first wins
    never,      ///< keeps its identity
};

/// Names a record, and gives it an id space and a rule.
#define FROOM_DEFINITION(NAME, KIND, RULE)                                                                             \
    static constexpr const char* record_name = #NAME;                                                                  \
    static constexpr Kind kind = Kind::KIND;                                                                           \
    static constexpr Unifies unifies = Unifies::RULE;

/// The same for a record without an id. One with a field `owner` goes when its owner goes.
#define FROOM_DEPENDENT(NAME, RULE)                                                                                    \
    static constexpr const char* record_name = #NAME;                                                                  \
    static constexpr Unifies unifies = Unifies::RULE;

template <class T>
concept HasId = requires {
    T::kind;
};

/// Ids whose kind depends on another field of their record. With no kind, they are plain numbers.
struct VaryingRefs {
    std::optional<Kind> kind;
    std::span<std::uint64_t> ids;
};

/// The kind that an enum value stands for.
inline std::optional<Kind> pick_kind(unsigned value, std::initializer_list<std::optional<Kind>> kinds) {
    return value < kinds.size() ? kinds.begin()[value] : std::nullopt;
}

// clang-format off
struct Paradigm {
    FROOM_DEPENDENT(Paradigm, by_key)
    OTF2_Paradigm paradigm{}; Ref<String> name; OTF2_ParadigmClass paradigm_class{};
    FROOM_FIELDS(paradigm, name, paradigm_class)
    [[nodiscard]] auto key() const { return paradigm; }
};
struct ParadigmProperty {
    FROOM_DEPENDENT(ParadigmProperty, by_key)
    OTF2_Paradigm paradigm{}; OTF2_ParadigmProperty property{}; Value value;
    FROOM_FIELDS(paradigm, property, value)
    [[nodiscard]] auto key() const { return std::pair(paradigm, property); }
};
struct IoParadigm {
    FROOM_DEFINITION(IoParadigm, io_paradigm, by_key)
    struct Property { OTF2_IoParadigmProperty property{}; Value value; FROOM_FIELDS(property, value) };
    Ref<String> identification, name; OTF2_IoParadigmClass paradigm_class{}; OTF2_IoParadigmFlag flags{};
    std::vector<Property> properties;
    FROOM_FIELDS(identification, name, paradigm_class, flags, properties)
    [[nodiscard]] auto key() const { return identification; }
};
/// `twin` numbers the equal definitions of one input, so that they stay apart.
struct Attribute {
    FROOM_DEFINITION(Attribute, attribute, by_content)
    Ref<String> name, description; OTF2_Type type{}; std::uint32_t twin{};
    FROOM_FIELDS(name, description, type, twin)
};
/// `twin` is as for Attribute.
struct SystemTreeNode {
    FROOM_DEFINITION(SystemTreeNode, system_tree_node, by_content)
    Ref<String> name, class_name; Ref<SystemTreeNode> parent; std::uint32_t twin{};
    FROOM_FIELDS(name, class_name, parent, twin)
};
struct LocationGroup {
    FROOM_DEFINITION(LocationGroup, location_group, never)
    Ref<String> name; OTF2_LocationGroupType type{}; Ref<SystemTreeNode> node; Ref<LocationGroup> creator;
    FROOM_FIELDS(name, type, node, creator)
};
/// `input` and `input_location` say where it came from, and are written as FROOM:: properties.
struct Location {
    FROOM_DEFINITION(Location, location, never)
    Ref<String> name; OTF2_LocationType type{}; std::uint64_t events{}; Ref<LocationGroup> group;
    InputIndex input{}; std::uint64_t input_location{};
    FROOM_FIELDS(name, type, events, group, input, input_location)
};
struct Region {
    FROOM_DEFINITION(Region, region, by_content)
    Ref<String> name, canonical_name, description; OTF2_RegionRole role{}; OTF2_Paradigm paradigm{};
    OTF2_RegionFlag flags{}; Ref<String> file; std::uint32_t begin_line{}, end_line{};
    FROOM_FIELDS(name, canonical_name, description, role, paradigm, flags, file, begin_line, end_line)
};
struct Callsite {
    FROOM_DEFINITION(Callsite, callsite, by_content)
    Ref<String> file; std::uint32_t line{}; Ref<Region> entered, left;
    FROOM_FIELDS(file, line, entered, left)
};
struct MetricMember {
    FROOM_DEFINITION(MetricMember, metric_member, by_content)
    Ref<String> name, description; OTF2_MetricType type{}; OTF2_MetricMode mode{}; OTF2_Type value_type{};
    OTF2_Base base{}; std::int64_t exponent{}; Ref<String> unit;
    FROOM_FIELDS(name, description, type, mode, value_type, base, exponent, unit)
};
/// The members of a COMM_GROUP are positions in the COMM_LOCATIONS group of its paradigm.
struct Group {
    FROOM_DEFINITION(Group, group, by_content)
    Ref<String> name; OTF2_GroupType type{}; OTF2_Paradigm paradigm{}; OTF2_GroupFlag flags{};
    std::vector<std::uint64_t> members;
    FROOM_FIELDS(name, type, paradigm, flags, members)
    VaryingRefs varying_refs() {
        return {pick_kind(type, {{}, Kind::location, Kind::region, Kind::metric_member, Kind::location}), members};
    }
    /// Whether events name peers by their position in COMM_LOCATIONS, not in this group.
    [[nodiscard]] bool has_global_ranks() const {
        return type == OTF2_GROUP_TYPE_COMM_GROUP && (flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0;
    }
};
/// A MetricClass (the first line of fields) or a MetricInstance (the second), which keeps its identity.
struct Metric {
    FROOM_DEFINITION(Metric, metric, by_content)
    std::vector<Ref<MetricMember>> members; OTF2_MetricOccurrence occurrence{}; OTF2_RecorderKind recorder_kind{};
    bool is_instance{}; Ref<Metric> metric_class; Ref<Location> recorder; OTF2_MetricScope scope_type{};
    std::uint64_t scope = undefined64;
    FROOM_FIELDS(members, occurrence, recorder_kind, is_instance, metric_class, recorder, scope_type, scope)
    VaryingRefs varying_refs() {
        return {pick_kind(scope_type, {Kind::location, Kind::location_group, Kind::system_tree_node, Kind::group}),
                {&scope, 1}};
    }
};
/// A Comm, or an InterComm between `group` and `other_group`, whose `parent` is the common communicator.
struct Comm {
    FROOM_DEFINITION(Comm, comm, never)
    Ref<String> name; Ref<Group> group; Ref<Comm> parent; OTF2_CommFlag flags{};
    bool is_inter{}; Ref<Group> other_group;
    FROOM_FIELDS(name, group, parent, flags, is_inter, other_group)
};
struct Parameter {
    FROOM_DEFINITION(Parameter, parameter, by_content)
    Ref<String> name; OTF2_ParameterType type{};
    FROOM_FIELDS(name, type)
};
struct RmaWin {
    FROOM_DEFINITION(RmaWin, rma_win, never)
    Ref<String> name; Ref<Comm> comm; OTF2_RmaWinFlag flags{};
    FROOM_FIELDS(name, comm, flags)
};
struct CartDimension {
    FROOM_DEFINITION(CartDimension, cart_dimension, by_content)
    Ref<String> name; std::uint32_t size{}; OTF2_CartPeriodicity periodicity{};
    FROOM_FIELDS(name, size, periodicity)
};
struct CartTopology {
    FROOM_DEFINITION(CartTopology, cart_topology, never)
    Ref<String> name; Ref<Comm> comm; std::vector<Ref<CartDimension>> dimensions;
    FROOM_FIELDS(name, comm, dimensions)
};
struct SourceCodeLocation {
    FROOM_DEFINITION(SourceCodeLocation, source_code_location, by_content)
    Ref<String> file; std::uint32_t line{};
    FROOM_FIELDS(file, line)
};
struct InterruptGenerator {
    FROOM_DEFINITION(InterruptGenerator, interrupt_generator, by_content)
    Ref<String> name; OTF2_InterruptGeneratorMode mode{}; OTF2_Base base{}; std::int64_t exponent{};
    std::uint64_t period{};
    FROOM_FIELDS(name, mode, base, exponent, period)
};
/// An IoRegularFile or an IoDirectory.
struct IoFile {
    FROOM_DEFINITION(IoFile, io_file, by_content)
    Ref<String> name; Ref<SystemTreeNode> scope; bool is_directory{};
    FROOM_FIELDS(name, scope, is_directory)
};
struct IoHandle {
    FROOM_DEFINITION(IoHandle, io_handle, never)
    Ref<String> name; Ref<IoFile> file; Ref<IoParadigm> paradigm; OTF2_IoHandleFlag flags{}; Ref<Comm> comm;
    Ref<IoHandle> parent;
    FROOM_FIELDS(name, file, paradigm, flags, comm, parent)
};
/// Its CallpathParameters count as content.
struct Callpath {
    FROOM_DEFINITION(Callpath, callpath, by_content)
    Ref<Callpath> parent; Ref<Region> region;
    FROOM_FIELDS(parent, region)
};
/// Its properties count as content.
struct CallingContext {
    FROOM_DEFINITION(CallingContext, calling_context, by_content)
    Ref<Region> region; Ref<SourceCodeLocation> source; Ref<CallingContext> parent;
    FROOM_FIELDS(region, source, parent)
};
/// The property of a SystemTreeNode, LocationGroup, Location, CallingContext or IoFile.
template <class Owner>
struct Property {
    FROOM_DEPENDENT(Property, by_content)
    Ref<Owner> owner; Ref<String> name; Value value;
    FROOM_FIELDS(owner, name, value)
};
struct SystemTreeNodeDomain {
    FROOM_DEPENDENT(SystemTreeNodeDomain, by_content)
    Ref<SystemTreeNode> owner; OTF2_SystemTreeDomain domain{};
    FROOM_FIELDS(owner, domain)
};
struct MetricClassRecorder {
    FROOM_DEPENDENT(MetricClassRecorder, by_content)
    Ref<Metric> owner; Ref<Location> recorder;
    FROOM_FIELDS(owner, recorder)
};
struct CartCoordinate {
    FROOM_DEPENDENT(CartCoordinate, by_content)
    Ref<CartTopology> owner; std::uint32_t rank{}; std::vector<std::uint32_t> coordinates;
    FROOM_FIELDS(owner, rank, coordinates)
};
struct IoPreCreatedHandleState {
    FROOM_DEPENDENT(IoPreCreatedHandleState, by_content)
    Ref<IoHandle> owner; OTF2_IoAccessMode mode{}; OTF2_IoStatusFlag status_flags{};
    FROOM_FIELDS(owner, mode, status_flags)
};
struct CallpathParameter {
    FROOM_DEPENDENT(CallpathParameter, by_content)
    Ref<Callpath> owner; Ref<Parameter> parameter; Value value;
    FROOM_FIELDS(owner, parameter, value)
};
/// OTF2's DefMarker.
struct MarkerType {
    FROOM_DEFINITION(DefMarker, marker_type, by_content)
    std::string group, category; OTF2_MarkerSeverity severity{};
    FROOM_FIELDS(group, category, severity)
};
/// `input` says on whose clock it stands until the inputs are aligned.
struct Marker {
    FROOM_DEPENDENT(Marker, never)
    Ticks time{}, duration{}; Ref<MarkerType> type; OTF2_MarkerScope scope_type{}; std::uint64_t scope{};
    std::string text; InputIndex input{};
    FROOM_FIELDS(time, duration, type, scope_type, scope, text, input)
    VaryingRefs varying_refs() {
        return {pick_kind(scope_type, {{}, Kind::location, Kind::location_group, Kind::system_tree_node, Kind::group,
                                       Kind::comm}),
                {&scope, 1}};
    }
};
// clang-format on

#undef FROOM_DEFINITION
#undef FROOM_DEPENDENT

} // namespace froom
