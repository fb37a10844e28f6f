#pragma once

// Decodes the records of the global definition file and the marker file. Most hold the arguments of their binding, in
// order. The others have grown since OTF2 1.0, and may end early.

#include "otf2/definition_binding.hpp"
#include "otf2/event_codec.hpp"

#include <algorithm>

namespace froom::otf2 {

/// What the one byte of a Region before OTF2 1.1, and of a Group before 1.2, stands for.
void adopt_early_type(std::uint8_t type, Region& region);
void adopt_early_type(std::uint8_t type, Group& group);

template <class Member>
[[gnu::always_inline]] inline void decode_member(Cursor& in, Member& member) {
    if constexpr (std::is_same_v<Member, Ref<IoParadigm>>) {
        const std::uint8_t id = in.byte();
        member = id == escape ? Member() : Member(id);
    } else if constexpr (requires { member.id; }) {
        member = Member(in.compressed(sizeof member.id));
    } else if constexpr (std::is_same_v<Member, Value>) {
        member = decode_value(in);
    } else if constexpr (std::is_same_v<Member, IoParadigm::Property>) {
        member = {in.byte(), decode_value(in)};
    } else if constexpr (std::is_same_v<Member, std::string>) {
        member = in.text();
    } else if constexpr (requires { member.data(); }) {
        // Only a group may have more than 255 items.
        const std::uint64_t count = std::is_same_v<Member, decltype(Group::members)> ? in.compressed(4) : in.byte();
        member.resize(in.plausible(count, 1));
        for (auto& item : member) {
            decode_member(in, item);
        }
    } else {
        member = static_cast<Member>(sizeof member == 1 ? in.byte() : in.compressed(sizeof member));
    }
}

template <class... Members>
[[gnu::always_inline]] inline void decode_members(Cursor& in, Members&... members) {
    (decode_member(in, members), ...);
}

/// For members that a later OTF2 has appended. False, with them unchanged, if the record is older.
template <class... Members>
[[gnu::always_inline]] inline bool decode_if_present(Cursor& in, Members&... members) {
    const bool present = in.left() != 0;
    if (present) {
        decode_members(in, members...);
    }
    return present;
}

/// Decodes what follows a record's id.
template <class Binding, class T = typename Binding::Record>
[[gnu::always_inline]] inline void decode_definition(Cursor& in, T& row) {
    using namespace binding;
    std::uint8_t early_type = 0;
    Binding::mark(row);
    if constexpr (std::is_same_v<T, Attribute>) {
        decode_members(in, row.name, row.type);
        decode_if_present(in, row.description);
    } else if constexpr (std::is_same_v<T, LocationGroup>) {
        decode_members(in, row.name, row.type, row.node);
        decode_if_present(in, row.creator);
    } else if constexpr (std::is_same_v<T, Region>) {
        decode_members(in, row.name, row.description, early_type, row.file, row.begin_line, row.end_line);
        if (!decode_if_present(in, row.canonical_name, row.role, row.paradigm, row.flags)) {
            adopt_early_type(early_type, row);
        }
    } else if constexpr (std::is_same_v<T, Group>) {
        decode_members(in, row.name, early_type, row.members);
        if (!decode_if_present(in, row.type, row.paradigm, row.flags)) {
            adopt_early_type(early_type, row);
        }
    } else if constexpr (std::is_same_v<Binding, AsMetricClass>) {
        decode_members(in, row.members, row.occurrence);
        decode_if_present(in, row.recorder_kind);
    } else if constexpr (std::is_same_v<Binding, AsComm>) {
        decode_members(in, row.name, row.group, row.parent);
        decode_if_present(in, row.flags);
    } else if constexpr (std::is_same_v<T, RmaWin>) {
        row.flags = OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS;
        decode_members(in, row.name, row.comm);
        decode_if_present(in, row.flags);
    } else if constexpr (std::is_same_v<T, Property<SystemTreeNode>> || std::is_same_v<T, Property<LocationGroup>> ||
                         std::is_same_v<T, Property<Location>>) {
        Ref<String> text;
        decode_members(in, row.owner, row.name, text);
        row.value = Value::of(text);
        decode_if_present(in, row.value);
    } else {
        std::apply([&](auto&... members) { decode_members(in, members...); }, Binding::arguments(row));
    }
}

/// OTF2 3.2's list of ranks that are whole processes.
inline constexpr OTF2_GroupType comm_location_groups = 7;

/// An enum value of a newer OTF2 that decides what a field refers to, so that the field cannot be remapped.
struct UnknownEnum {
    const char* what;
    unsigned value;
};

template <class T>
std::optional<UnknownEnum> unknown_enum(const T& row) {
    const auto unless = [](bool known, const char* what, unsigned value) {
        return known ? std::nullopt : std::optional(UnknownEnum{what, value});
    };
    if constexpr (std::is_same_v<T, Group>) {
        return unless(row.type <= comm_location_groups || row.members.empty(), "group type", row.type);
    } else if constexpr (std::is_same_v<T, Metric>) {
        return unless(row.scope_type <= OTF2_SCOPE_GROUP || row.scope == undefined64, "metric scope", row.scope_type);
    } else if constexpr (std::is_same_v<T, Marker>) {
        return unless(row.scope_type <= OTF2_MARKER_SCOPE_COMM || row.scope == undefined64, "marker scope",
                      row.scope_type);
    } else if constexpr (std::is_same_v<T, IoParadigm>) {
        const auto odd = std::find_if(row.properties.begin(), row.properties.end(),
                                      [](const IoParadigm::Property& one) { return has_unknown_type(one.value); });
        return odd == row.properties.end() ? std::nullopt : unknown_enum(*odd);
    } else if constexpr (requires { row.value; }) {
        return unless(!has_unknown_type(row.value), "value type", row.value.type);
    } else {
        return std::nullopt;
    }
}

} // namespace froom::otf2
