#include "operators/transform/vocabulary.hpp"

#include "model/error.hpp"

namespace froom::transform {

Names::Names(const Definitions& definitions) : strings(definitions.strings) {
    for_each_table(definitions, [&]<class T>(const Table<T>& table) {
        if constexpr (HasId<T> && requires(T row) { row.name; }) {
            if constexpr (index_of(T::kind) < event_kinds) {
                for (const T& row : table) {
                    by_kind[index_of(T::kind)].push_back(row.name);
                }
            }
        }
    });
    for (const CallingContext& context : definitions.calling_contexts) {
        const Region* region = definitions.regions.find(context.region);
        by_kind[index_of(Kind::calling_context)].push_back(region != nullptr ? region->name : Ref<String>());
    }
    for (const SourceCodeLocation& source : definitions.source_locations) {
        by_kind[index_of(Kind::source_code_location)].push_back(source.file);
    }
    for (const Metric& metric : definitions.metrics) {
        const Metric* of_class = definitions.metrics.find(metric.metric_class);
        members.emplace_back();
        for (const Ref<MetricMember> ref : (of_class != nullptr ? *of_class : metric).members) {
            const MetricMember* member = definitions.metric_members.find(ref);
            members.back().push_back(member != nullptr ? member->name : Ref<String>());
        }
    }
    for (const froom::Location& location : definitions.locations) {
        const LocationGroup* group = definitions.location_groups.find(location.group);
        groups.push_back(group != nullptr ? group->name : Ref<String>());
    }
}

std::string_view Names::of(Kind kind, std::uint64_t id) const {
    if (kind == Kind::string) {
        return strings[Ref<String>(id)];
    }
    const auto& names = by_kind.at(index_of(kind));
    return id < names.size() ? strings[names[id]] : "";
}

Vocabulary::Vocabulary(Names known) : names_(std::move(known)) {
    for (std::size_t id = 0; id < names_.by_kind[index_of(Kind::region)].size(); ++id) {
        regions_.emplace(names_.of(Kind::region, id), Ref<Region>(id));
    }
}

std::string_view Vocabulary::name_of(Kind kind, std::uint64_t id) const {
    const std::size_t known = names_.by_kind[index_of(Kind::region)].size();
    if (kind == Kind::region && id >= known && id - known < added_.size()) {
        return added_[id - known];
    }
    return names_.of(kind, id);
}

Ref<Region> Vocabulary::region(std::string_view name) {
    constexpr std::size_t longest_name = 65536;
    if (const auto found = regions_.find(name); found != regions_.end()) {
        return found->second;
    }
    if (name.size() > longest_name || name.find('\0') != std::string_view::npos) {
        fail("the name of a region must hold no NUL and at most {} bytes", longest_name);
    }
    if (closed_) {
        fail("it named the region '{}' only on a later reading; every reading must emit the same events", name);
    }
    const Ref<Region> ref(names_.by_kind[index_of(Kind::region)].size() + added_.size());
    regions_.emplace(added_.emplace_back(name), ref);
    return ref;
}

} // namespace froom::transform
