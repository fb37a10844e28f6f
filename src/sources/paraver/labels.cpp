#include "sources/paraver/labels.hpp"

#include "model/text.hpp"
#include "sources/line_reader.hpp"

#include <re2/re2.h>

#include <charconv>

namespace froom::sources::paraver {
namespace {

// The numbers in this file are those of Extrae's events.h.

bool is_function(std::uint64_t type) {
    return (type >= 60000018 && type <= 60000020) || type == 60000023 || type == 63000019;
}

bool is_lock(std::uint64_t type) {
    return type == 60000006 || type == 60000007;
}

bool is_openmp(std::uint64_t type) {
    return type > 60000000 && type <= 60000060 && type != 60000019 && type != 60000020;
}

Type::Use use_of(const Type& type) {
    static const RE2 ending("(?i)(end|outside|close|exit)\\b.*", RE2::Latin1);
    const std::uint64_t millions = type.number / 1'000'000;
    const std::string* zero = type.name_of(0);
    if (type.is_mpi() || is_function(type.number) || is_lock(type.number)) {
        return Type::Use::call;
    }
    if (type.number == 40000032 || type.number == 40000035) {
        return Type::Use::hidden;
    }
    if (millions == 42 || millions == 43 || millions == 45 || millions == 46 || millions == 54) {
        return Type::Use::counter;
    }
    if (millions < 30 || millions >= 90) {
        return type.values->empty() ? Type::Use::counter : Type::Use::phase;
    }
    const bool is_call = millions >= 40 && millions < 70 && zero != nullptr && RE2::FullMatch(*zero, ending) &&
                         type.label.find(" line") == std::string::npos;
    return is_call ? Type::Use::call : Type::Use::detail;
}

OTF2_RegionRole role_of(std::uint64_t type, std::uint64_t value) {
    if (type >= 40000003 && type <= 40000005) {
        return OTF2_REGION_ROLE_FILE_IO;
    }
    if (type == 60000005 || (type == 60000016 && value == 1)) {
        return type == 60000005 ? OTF2_REGION_ROLE_BARRIER : OTF2_REGION_ROLE_IMPLICIT_BARRIER;
    }
    if (type == 60000022 || is_lock(type)) {
        return type == 60000022 ? OTF2_REGION_ROLE_TASK_WAIT : OTF2_REGION_ROLE_CRITICAL;
    }
    return OTF2_REGION_ROLE_FUNCTION;
}

OTF2_Paradigm paradigm_of(const Type& type) {
    if (type.is_mpi() || is_openmp(type.number)) {
        return type.is_mpi() ? OTF2_PARADIGM_MPI : OTF2_PARADIGM_OPENMP;
    }
    return type.number == 63000019 ? OTF2_PARADIGM_CUDA : OTF2_PARADIGM_USER;
}

/// Extrae writes a long name as "abc..xyz [abcdefuvwxyz]".
std::string_view in_full(std::string_view name) {
    const std::size_t bracket = name.find(" [");
    const bool is_short = name.ends_with(']') && bracket != std::string_view::npos && name.find("..") < bracket;
    return is_short ? name.substr(bracket + 2, name.size() - bracket - 3) : name;
}

/// Takes a number off the front of a text.
std::optional<std::uint64_t> take_number(std::string_view& text) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    text = trimmed(text.substr(static_cast<std::size_t>(end - text.data())));
    return error == std::errc() ? std::optional(number) : std::nullopt;
}

} // namespace

bool posts_receives(std::string_view routine) {
    return routine == "MPI_Irecv" || routine == "MPI_Imrecv" || routine.starts_with("MPI_Start");
}

bool Type::leaves(std::uint64_t value) const {
    constexpr std::uint64_t locked = 6;
    return value == 0 || (value == locked && is_lock(number));
}

void Labels::read_pcf(const std::string& path, Pass& pass) {
    LineReader lines(path, pass);
    std::string section;
    auto values = std::make_shared<Names>();
    while (const auto line = lines.next()) {
        std::string_view text = trimmed(*line);
        const auto number = take_number(text);
        if (!number && !text.empty() && !text.starts_with('#') && !text.starts_with('-')) {
            section = text;
            values = section == "EVENT_TYPE" ? std::make_shared<Names>() : values;
        } else if (number && section == "STATES") {
            states_[*number] = text;
        } else if (number && section == "VALUES") {
            (*values)[*number] = in_full(text);
        } else if (const auto type = number && section == "EVENT_TYPE" ? take_number(text) : std::nullopt) {
            types_[*type] = {*type, std::string(text), values};
        }
    }
    for (auto& [number, type] : types_) {
        type.use = use_of(type);
    }
}

void Labels::read_row(const std::string& path, Pass& pass) {
    LineReader lines(path, pass);
    std::vector<std::string>* level = nullptr;
    while (const auto line = lines.next()) {
        const std::string_view text = trimmed(*line);
        if (text.starts_with("LEVEL ")) {
            level = text.starts_with("LEVEL NODE") ? &hosts : (text.starts_with("LEVEL THREAD") ? &threads : nullptr);
        } else if (level != nullptr && !text.empty()) {
            level->emplace_back(text);
        }
    }
}

Type& Labels::find_type(std::uint64_t number) {
    auto found = types_.find(number);
    if (found == types_.end()) {
        found = types_.emplace(number, Type{number, fmt::format("Type {}", number)}).first;
        found->second.use = use_of(found->second);
    }
    return found->second;
}

const Routine& Labels::routine(Type& type, std::uint64_t value) {
    static const RE2 in_file(R"((.+) \((\S+\.\w+)\))", RE2::Latin1);
    static const RE2 unpaired("MPI_(I|Neighbor|Reduce_local).*");
    const std::string* own = type.name_of(value);
    // A phase may count iterations, which must not make a region each.
    Routine& routine = type.routines[own == nullptr && type.use == Type::Use::phase ? 0 : value];
    if (routine.region.defined()) {
        return routine;
    }
    std::string name = type.label;
    std::string file;
    if (own == nullptr) {
        name += type.use == Type::Use::phase ? "" : fmt::format(" {}", value);
    } else if (is_openmp(type.number) && !is_function(type.number) && *own != "Begin") {
        name += ": " + *own;
    } else if (*own != "Begin" && !(is_function(type.number) && RE2::FullMatch(*own, in_file, &name, &file))) {
        name = *own;
    }
    routine.region = catalog_.region(name, type.label, [&](Region& region) {
        region.role = role_of(type.number, value);
        region.paradigm = paradigm_of(type);
        region.file = catalog_.text(file);
    });
    if (type.number == 50000002 && !RE2::FullMatch(name, unpaired)) {
        routine.collective = logs::collective_named(name);
    }
    return routine;
}

/// A hardware counter has what was counted since it was last read, unless Extrae was asked for totals.
Ref<MetricMember> Labels::define_member(Type& counter) {
    const std::uint64_t millions = counter.number / 1'000'000;
    const bool is_hardware = millions == 42 || millions == 43;
    const std::string_view label = counter.label;
    const std::size_t gloss = is_hardware && label.ends_with(']') ? label.find(" [") : std::string_view::npos;
    const int mode = millions == 42 ? OTF2_METRIC_ACCUMULATED_LAST
                                    : (millions == 43 ? OTF2_METRIC_ACCUMULATED_START : OTF2_METRIC_ABSOLUTE_POINT);
    counter.member = catalog_.member(label.substr(0, gloss), static_cast<OTF2_MetricMode>(mode), OTF2_TYPE_INT64,
                                     is_hardware ? "#" : "");
    if (gloss != std::string_view::npos) {
        catalog_.definitions.metric_members[counter.member].description =
            catalog_.text(label.substr(gloss + 2, label.size() - gloss - 3));
    }
    return counter.member;
}

AttributeValue Labels::attribute(Type& detail, std::uint64_t value) {
    if (const auto known = detail.named_attributes.find(value); known != detail.named_attributes.end()) {
        return known->second;
    }
    if (const std::string* name = detail.name_of(value)) {
        return detail.named_attributes[value] = {catalog_.attribute(detail.label, OTF2_TYPE_STRING),
                                                 Value::of(catalog_.text(*name))};
    }
    return {catalog_.attribute(detail.label, OTF2_TYPE_UINT64), Value::of(value)};
}

Ref<Region> Labels::state(std::uint64_t number) {
    Ref<Region>& region = state_regions_[number];
    if (!region.defined()) {
        const auto name = states_.find(number);
        region =
            catalog_.region(name == states_.end() ? fmt::format("State {}", number) : name->second, "Paraver state");
    }
    return region;
}

bool Labels::has_requests() const {
    return std::any_of(types_.begin(), types_.end(), [](const auto& entry) {
        const Names& names = *entry.second.values;
        return entry.second.is_mpi() &&
               std::any_of(names.begin(), names.end(), [](const auto& name) { return posts_receives(name.second); });
    });
}

} // namespace froom::sources::paraver
