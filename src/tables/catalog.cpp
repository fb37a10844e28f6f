#include "tables/catalog.hpp"

#include "model/hosts.hpp"
#include "model/text.hpp"
#include "tables/enum_names.hpp"

namespace froom::tables {
namespace {

/// For each location group, its rank among the MPI processes of its input.
std::vector<std::uint32_t> mpi_ranks_of_processes(const Trace& trace) {
    const Definitions& definitions = trace.definitions;
    std::vector<std::uint32_t> ranks(definitions.location_groups.size(), undefined32);
    const auto all = std::find_if(definitions.groups.begin(), definitions.groups.end(), [](const Group& group) {
        return group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS && group.paradigm == OTF2_PARADIGM_MPI &&
               !group.members.empty();
    });
    if (all == definitions.groups.end()) {
        return ranks;
    }
    std::map<InputIndex, std::uint32_t> next_rank;
    InputIndex input{};
    for (const std::uint64_t member : all->members) {
        // A member that is UNDEFINED still takes up a rank, in the input of the one before it.
        const Location* location = definitions.locations.find(Ref<Location>(member));
        input = location == nullptr ? input : location->input;
        const std::uint32_t rank = next_rank[input]++;
        if (location != nullptr && location->group.defined()) {
            ranks[location->group.id] = std::min(ranks[location->group.id], rank);
        }
    }
    return ranks;
}

template <class T>
std::string name_in(const Definitions& definitions, const Table<T>& table, std::uint64_t id) {
    return std::string(id < table.size() ? definitions.strings[table.rows[id].name] : "");
}

/// "PROCESS / NAME"
std::string location_title(const Definitions& all, std::uint64_t position) {
    const Location* location = all.locations.find(Ref<Location>(position));
    const std::string process = location == nullptr ? "" : name_in(all, all.location_groups, location->group.id);
    const std::string own = name_in(all, all.locations, position);
    return process + (process.empty() || own.empty() ? "" : " / ") + own;
}

/// What users read for a definition. Empty for UNDEFINED, and for a kind that has no names.
std::string name_of_definition(const Definitions& all, Kind kind, std::uint64_t id) {
    switch (kind) {
    case Kind::string:
        return std::string(all.strings[Ref<String>(id)]);
    case Kind::location:
        return location_title(all, id);
    case Kind::metric: {
        const Metric* metric = all.metrics.find(Ref<Metric>(id));
        const auto members = metric == nullptr ? std::vector<MetricMember>() : members_of(all, *metric);
        return std::string(members.empty() ? "" : all.strings[members.front().name]);
    }
    case Kind::source_code_location: {
        const SourceCodeLocation* source = all.source_locations.find(Ref<SourceCodeLocation>(id));
        return source == nullptr ? "" : std::string(all.strings[source->file]) + ":" + std::to_string(source->line);
    }
    case Kind::calling_context: {
        const CallingContext* context = all.calling_contexts.find(Ref<CallingContext>(id));
        return context == nullptr ? "" : name_in(all, all.regions, context->region.id);
    }
    default:
        std::string name;
        for_each_table(all, [&]<class T>(const Table<T>& table) {
            if constexpr (HasId<T> && requires(T row) { row.name; }) {
                if (T::kind == kind) {
                    name = name_in(all, table, id);
                }
            }
        });
        return name;
    }
}

std::string scope_of(const Definitions& all, Metric instance) {
    const auto kind = instance.varying_refs().kind;
    return kind ? name_of_definition(all, *kind, instance.scope) : "";
}

template <class Row>
std::uint32_t next_id(const std::vector<Row>& rows) {
    return static_cast<std::uint32_t>(rows.size());
}

} // namespace

std::string name_of_value(const Definitions& all, Value value) {
    const auto kind = value.target();
    return kind ? name_of_definition(all, *kind, value.bits) : "";
}

std::vector<MetricMember> members_of(const Definitions& definitions, const Metric& metric) {
    std::vector<MetricMember> members;
    if (const Metric* metric_class = metric.is_instance ? definitions.metrics.find(metric.metric_class) : &metric) {
        for (const Ref<MetricMember> ref : metric_class->members) {
            members.push_back(ref.defined() ? definitions.metric_members[ref] : MetricMember());
        }
    }
    return members;
}

Catalog::Catalog(const Trace& trace)
    : definitions(trace.definitions), layout(definitions, trace.labels), kinds(definitions) {
    const auto known = [&](Ref<String> ref) { return text(definitions.strings[ref]); };
    const auto hosts = hosts_of_locations(definitions);
    const auto mpi_ranks = mpi_ranks_of_processes(trace);
    for (const Location& location : definitions.locations) {
        const std::uint32_t position = next_id(locations);
        const Standing& standing = layout.locations[position];
        locations.push_back({trace.keeps_location_ids ? location.input_location : position, known(location.name),
                             text(location_type_name(location.type)),
                             text(name_in(definitions, definitions.location_groups, location.group.id)),
                             text(name_in(definitions, definitions.nodes, hosts[position].id)),
                             text(trace.labels.at(index_of(location.input))),
                             static_cast<std::uint32_t>(location.input),
                             location.group.defined() ? mpi_ranks[location.group.id] : undefined32, standing.run,
                             standing.rank, standing.device, text(layout.runs.at(standing.run).name)});
    }
    for (const Region& region : definitions.regions) {
        const std::uint32_t id = next_id(regions);
        regions.push_back({id, known(region.name), known(region.canonical_name), text(paradigm_name(region.paradigm)),
                           text(role_name(region.role)), known(region.file), region.begin_line, region.end_line,
                           text(froom::name_of(kinds[Ref<Region>(id)].activity))});
    }
    for (const Comm& comm : definitions.comms) {
        communicators.push_back({next_id(communicators), known(comm.name)});
    }
    for (const Metric& metric : definitions.metrics) {
        const Ref<String> scope = text(metric.is_instance ? scope_of(definitions, metric) : "");
        for (const MetricMember& member : members_of(definitions, metric)) {
            metrics.push_back({next_id(metrics), known(member.name), known(member.description), known(member.unit),
                               text(metric_mode_name(member.mode)), scope});
        }
    }
}

Ref<String> Catalog::text(std::string_view content) {
    return texts.intern(valid_utf8(content));
}

std::string Catalog::name_of(const Column& column, std::uint64_t cell) const {
    const auto name = [&](const auto& rows) { return std::string(cell < rows.size() ? texts[rows[cell].name] : ""); };
    switch (column.holds) {
    case Holds::word:
        return valid_utf8(column.word(definitions, cell));
    case Holds::location:
        return valid_utf8(location_title(definitions, cell));
    case Holds::region:
        return name(regions);
    case Holds::communicator:
        return name(communicators);
    case Holds::metric:
        return name(metrics);
    case Holds::callpath:
        return path_name(cell);
    default:
        return std::string(texts[Ref<String>(cell)]);
    }
}

std::string Catalog::path_name(std::uint64_t path) const {
    std::vector<Ref<Region>> frames;
    for (; path != 0 && path < callpaths.size(); path = callpaths[path].parent) {
        frames.push_back(callpaths[path].region);
    }
    std::reverse(frames.begin(), frames.end());
    std::string name;
    for (const Ref<Region> frame : frames) {
        const std::string_view own = frame.defined() ? texts[regions[frame.id].name] : "";
        name += name.empty() ? "" : ";";
        for (const char letter : own.empty() ? "(unnamed)" : own) {
            name += letter == ';' ? ':' : (static_cast<unsigned char>(letter) < ' ' ? ' ' : letter);
        }
    }
    return name;
}

} // namespace froom::tables
