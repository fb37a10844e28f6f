#include "tables/catalog.hpp"

#include "model/hosts.hpp"
#include "model/text.hpp"
#include "tables/enum_names.hpp"

namespace froom::tables {
namespace {

/// For each location group, its rank among the MPI processes of its input.
std::vector<std::uint32_t> mpi_ranks_of_processes(const Trace& trace) {
    const Definitions& definitions = trace.definitions;
    std::vector<std::uint32_t> ranks(definitions.location_groups.size() + 1, undefined32);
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

class CatalogBuilder {
public:
    explicit CatalogBuilder(const Trace& trace) : trace_(trace), definitions_(trace.definitions) {}

    Catalog build() && {
        add_locations();
        for (const Region& region : definitions_.regions) {
            catalog_.regions.push_back({next_id(catalog_.regions), text(region.name), text(region.canonical_name),
                                        text(paradigm_name(region.paradigm)), text(role_name(region.role)),
                                        text(region.file), region.begin_line, region.end_line});
        }
        for (const Comm& comm : definitions_.comms) {
            catalog_.communicators.push_back({next_id(catalog_.communicators), text(comm.name)});
        }
        for (const Metric& metric : definitions_.metrics) {
            add_metric(metric);
        }
        return std::move(catalog_);
    }

private:
    template <class Row>
    static std::uint32_t next_id(const std::vector<Row>& rows) {
        return static_cast<std::uint32_t>(rows.size());
    }

    Ref<String> text(std::string_view content) { return catalog_.texts.intern(valid_utf8(content)); }
    Ref<String> text(Ref<String> ref) { return text(definitions_.strings[ref]); }

    template <class T>
    [[nodiscard]] std::string name(const Table<T>& table, std::uint64_t id) const {
        return std::string(id < table.size() ? definitions_.strings[table.rows[id].name] : "");
    }

    [[nodiscard]] std::string title_of(std::uint64_t position) const {
        const Location* location = definitions_.locations.find(Ref<Location>(position));
        const std::string process = location == nullptr ? "" : name(definitions_.location_groups, location->group.id);
        const std::string own = name(definitions_.locations, position);
        return process + (process.empty() || own.empty() ? "" : " / ") + own;
    }

    void add_locations() {
        const auto hosts = hosts_of_locations(definitions_);
        const auto ranks = mpi_ranks_of_processes(trace_);
        const auto no_process = static_cast<std::uint32_t>(definitions_.location_groups.size());
        for (std::size_t position = 0; position < definitions_.locations.size(); ++position) {
            const Location& location = definitions_.locations.rows[position];
            const std::uint32_t process = std::min(location.group.id, no_process);
            catalog_.locations.push_back(
                {trace_.keeps_location_ids ? location.input_location : position, text(location.name),
                 text(location_type_name(location.type)), text(name(definitions_.location_groups, process)),
                 text(name(definitions_.nodes, hosts[position].id)), text(trace_.labels.at(index_of(location.input))),
                 static_cast<std::uint32_t>(location.input), ranks[process]});
            catalog_.tracks.push_back({text(title_of(position)), process});
        }
    }

    [[nodiscard]] std::string scope_of(const Metric& instance) const {
        switch (instance.scope_type) {
        case OTF2_SCOPE_LOCATION:
            return title_of(instance.scope);
        case OTF2_SCOPE_LOCATION_GROUP:
            return name(definitions_.location_groups, instance.scope);
        case OTF2_SCOPE_SYSTEM_TREE_NODE:
            return name(definitions_.nodes, instance.scope);
        case OTF2_SCOPE_GROUP:
            return name(definitions_.groups, instance.scope);
        default:
            return "";
        }
    }

    void add_metric(const Metric& metric) {
        const Ref<String> scope = text(metric.is_instance ? scope_of(metric) : "");
        for (const MetricMember& member : members_of(definitions_, metric)) {
            catalog_.metrics.push_back({next_id(catalog_.metrics), text(member.name), text(member.description),
                                        text(member.unit), text(metric_mode_name(member.mode)), scope});
        }
    }

    const Trace& trace_;
    const Definitions& definitions_;
    Catalog catalog_;
};

} // namespace

std::vector<MetricMember> members_of(const Definitions& definitions, const Metric& metric) {
    std::vector<MetricMember> members;
    if (const Metric* metric_class = metric.is_instance ? definitions.metrics.find(metric.metric_class) : &metric) {
        for (const Ref<MetricMember> ref : metric_class->members) {
            members.push_back(ref.defined() ? definitions.metric_members[ref] : MetricMember());
        }
    }
    return members;
}

Catalog Catalog::of(const Trace& trace) {
    return CatalogBuilder(trace).build();
}

Ref<String> Catalog::name_of(Holds holds, std::uint64_t position) const {
    const auto name = [&](const auto& rows) { return position < rows.size() ? rows[position].name : Ref<String>(); };
    switch (holds) {
    case Holds::location:
        return position < tracks.size() ? tracks[position].title : Ref<String>();
    case Holds::region:
        return name(regions);
    case Holds::communicator:
        return name(communicators);
    case Holds::metric:
        return name(metrics);
    default:
        return Ref<String>(position);
    }
}

} // namespace froom::tables
