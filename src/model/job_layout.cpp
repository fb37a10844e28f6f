#include "model/job_layout.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>

namespace froom {
namespace {

bool is_set(const Value& value) {
    return value.type != OTF2_TYPE_NONE;
}

/// Works out a layout. Tracers name their locations by fixed patterns, which tell what the types do not.
class LayoutReader {
public:
    LayoutReader(const Definitions& definitions, JobLayout& layout)
        : definitions_(definitions), locations_(definitions.locations.rows), layout_(layout),
          standings_(layout.locations) {
        standings_.resize(locations_.size());
        for (const Group& group : definitions.groups) {
            if (group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS && group.paradigm == OTF2_PARADIGM_MPI) {
                mpi_ranks_.insert(mpi_ranks_.end(), group.members.begin(), group.members.end());
            } else if (group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS && group.paradigm == OTF2_PARADIGM_OPENMP) {
                openmp_threads_.insert(group.members.begin(), group.members.end());
            }
        }
    }

    void read(const std::vector<std::string>& labels) {
        find_processes();
        find_profiles();
        find_runs(labels);
        find_ranks();
        number_ranks();
        find_roles();
        find_masters();
        find_devices();
        find_lifetimes();
    }

private:
    /// What PyTorch's profiler says of one file, in the properties of its first process.
    struct Profile {
        Ref<LocationGroup> process;
        std::uint32_t rank = undefined32;
        std::uint64_t world_size = 0;
    };
    /// The input that a location first came with.
    using Origin = std::pair<InputIndex, std::uint64_t>;

    [[nodiscard]] std::string_view text(const Value& value) const {
        return value.type == OTF2_TYPE_STRING ? definitions_.strings[Ref<String>(value.bits)] : "";
    }
    [[nodiscard]] std::string_view name(std::size_t id) const { return definitions_.strings[locations_[id].name]; }
    /// Without the labels that merges have put first. Like all texts here, it is followed by a NUL.
    [[nodiscard]] std::string_view group_name(std::size_t id) const {
        const LocationGroup* group = definitions_.location_groups.find(locations_[id].group);
        const std::string_view whole = group == nullptr ? "" : definitions_.strings[group->name];
        const std::size_t colon = whole.rfind(": ");
        return colon == std::string_view::npos ? whole : whole.substr(colon + 2);
    }
    [[nodiscard]] const SystemTreeNode* node(std::size_t id) const {
        const LocationGroup* group = definitions_.location_groups.find(locations_[id].group);
        return group == nullptr ? nullptr : definitions_.nodes.find(group->node);
    }
    [[nodiscard]] const Profile* profile(std::size_t id) const {
        const auto found = profiles_.find(origins_[id]);
        return found == profiles_.end() ? nullptr : &found->second;
    }

    void find_processes() {
        const auto indexes = location_property(definitions_, origin_index_property);
        std::map<Ref<LocationGroup>, Origin> of_process;
        for (std::size_t id = 0; id < locations_.size(); ++id) {
            const LocationGroup* group = definitions_.location_groups.find(locations_[id].group);
            const bool is_driven =
                group != nullptr && group->type != OTF2_LOCATION_GROUP_TYPE_PROCESS && group->creator.defined();
            const Ref<LocationGroup> process = standings_[id].process =
                is_driven ? group->creator : locations_[id].group;
            // Metrics that were attached to a process later belong to its run.
            const Origin own(locations_[id].input, is_set(indexes[id]) ? indexes[id].bits : undefined64);
            origins_.push_back(process.defined() ? of_process.try_emplace(process, own).first->second : own);
        }
    }

    void find_profiles() {
        static const RE2 rank(R"("rank":\s*(\d{1,9}))");
        static const RE2 world_size(R"("world_size":\s*(\d{1,9}))");
        std::map<Ref<LocationGroup>, Profile> of_group;
        for (const auto& [owner, key, value] : definitions_.location_group_properties) {
            const std::string_view member = definitions_.strings[key];
            if (member == "schemaVersion" || member == "distributedInfo") {
                Profile& found = of_group.try_emplace(owner, Profile{owner}).first->second;
                RE2::PartialMatch(text(value).data(), rank, &found.rank);
                RE2::PartialMatch(text(value).data(), world_size, &found.world_size);
            }
        }
        for (std::size_t id = 0; id < locations_.size() && !of_group.empty(); ++id) {
            if (const auto found = of_group.find(locations_[id].group); found != of_group.end()) {
                profiles_.insert({origins_[id], found->second});
            }
        }
        find_profiled_processes();
    }

    /// In archives of release 1.0, a row of the profiler's own may be first, and so hold the properties and the
    /// devices.
    void find_profiled_processes() {
        static const RE2 own_row(R"(Global|Traces|Spans|Process -\d+)");
        std::set<Ref<LocationGroup>> misplaced;
        for (std::size_t id = 0; id < locations_.size(); ++id) {
            const auto file = profiles_.find(origins_[id]);
            if (file == profiles_.end()) {
                continue;
            }
            const Ref<LocationGroup> group = locations_[id].group;
            Ref<LocationGroup>& process = file->second.process;
            if (RE2::FullMatch(group_name(id).data(), own_row)) {
                if (group == process) {
                    misplaced.insert(group);
                }
            } else if (misplaced.contains(standings_[id].process)) {
                standings_[id].process = process;
            } else if (misplaced.contains(process) && group == standings_[id].process) {
                process = group;
            }
        }
    }

    void find_runs(const std::vector<std::string>& labels) {
        const auto indexes = location_property(definitions_, run_index_property);
        const auto names = location_property(definitions_, run_name_property);
        const auto origin_labels = location_property(definitions_, origin_label_property);
        std::map<Origin, std::uint32_t> of_origin;
        std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t> of_job;
        std::map<std::pair<std::uint64_t, std::uint32_t>, std::uint64_t> repeats;
        for (std::size_t id = 0; id < locations_.size(); ++id) {
            const auto fresh = static_cast<std::uint32_t>(layout_.runs.size());
            const auto [entry, is_new] = of_origin.try_emplace(origins_[id], fresh);
            const Profile* file = profile(id);
            if (is_set(indexes[id])) {
                entry->second = of_job.try_emplace({undefined64, indexes[id].bits}, fresh).first->second;
            } else if (is_new && file != nullptr && file->rank != undefined32) {
                // Files that were read apart have no run in common. The n-th of each rank are taken for one.
                const std::uint64_t nth = repeats[{file->world_size, file->rank}]++;
                entry->second = of_job.try_emplace({file->world_size, nth}, fresh).first->second;
            }
            standings_[id].run = entry->second;
            if (entry->second == fresh) {
                const std::size_t input = index_of(locations_[id].input);
                const Value& stored = is_set(names[id]) ? names[id] : origin_labels[id];
                layout_.runs.push_back(
                    {is_set(stored) || input >= labels.size() ? std::string(text(stored)) : labels[input]});
            }
        }
    }

    /// Gives a process's number to those of its locations that have none.
    void spread(std::uint32_t Standing::*number) {
        std::vector<std::uint32_t> of_process(definitions_.location_groups.size(), undefined32);
        for (const Standing& standing : standings_) {
            if (standing.process.defined()) {
                of_process[standing.process.id] = std::min(of_process[standing.process.id], standing.*number);
            }
        }
        for (Standing& standing : standings_) {
            if (standing.process.defined() && standing.*number == undefined32) {
                standing.*number = of_process[standing.process.id];
            }
        }
    }

    /// A selection closes the gaps in MPI's list, so ascending numbers in the names of the processes come first.
    void find_mpi_ranks(const std::vector<std::uint64_t>& masters) {
        static const RE2 numbered(R"((?:(?:MPI )?Rank |P#)(\d{1,9}))");
        std::vector<std::uint32_t> named;
        for (std::uint32_t rank = 0; named.size() < masters.size(); named.push_back(rank)) {
            if (!RE2::FullMatch(group_name(masters[named.size()]).data(), numbered, &rank) ||
                (!named.empty() && rank <= named.back())) {
                break;
            }
        }
        for (std::uint32_t at = 0; at < masters.size(); ++at) {
            standings_[masters[at]].rank = named.size() == masters.size() ? named[at] : at;
        }
    }

    void find_ranks() {
        std::map<std::uint32_t, std::vector<std::uint64_t>> masters;
        for (std::uint32_t position = 0; position < mpi_ranks_.size(); ++position) {
            if (const std::uint64_t id = mpi_ranks_[position];
                id < standings_.size() && standings_[id].trace_rank == undefined32) {
                standings_[id].trace_rank = position;
                masters[standings_[id].run].push_back(id);
            }
        }
        for (const auto& [run, members] : masters) {
            find_mpi_ranks(members);
        }
        const auto stored = location_property(definitions_, rank_property);
        for (std::size_t id = 0; id < standings_.size(); ++id) {
            if (is_set(stored[id])) {
                standings_[id].rank = static_cast<std::uint32_t>(stored[id].bits);
            } else if (const Profile* file = profile(id)) {
                standings_[id].rank = file->rank;
            }
        }
        spread(&Standing::rank);
        spread(&Standing::trace_rank);
    }

    void number_ranks() {
        std::vector<std::set<std::uint32_t>> ranks(layout_.runs.size());
        std::vector<bool> has_mpi(ranks.size());
        for (const Standing& standing : standings_) {
            if (standing.has_rank()) {
                ranks[standing.run].insert(standing.rank);
                has_mpi[standing.run] = has_mpi[standing.run] || standing.trace_rank != undefined32;
            }
        }
        std::vector<std::uint32_t> firsts;
        auto next = static_cast<std::uint32_t>(mpi_ranks_.size());
        for (std::size_t run = 0; run < ranks.size(); ++run) {
            layout_.runs[run].ranks = static_cast<std::uint32_t>(ranks[run].size());
            firsts.push_back(next);
            next += has_mpi[run] || ranks[run].empty() ? 0 : *ranks[run].rbegin() + 1;
        }
        for (Standing& standing : standings_) {
            if (standing.has_rank() && !has_mpi[standing.run]) {
                standing.trace_rank = firsts[standing.run] + standing.rank;
            }
        }
    }

    /// StarPU tells a worker's time twice: as the states of its thread, and of the worker inside that.
    [[nodiscard]] std::optional<LocationRole> role_in_starpu(std::size_t id) const {
        const SystemTreeNode* place = node(id);
        const std::string_view level = place == nullptr ? "" : definitions_.strings[place->class_name];
        if (level == "Thread") {
            return definitions_.strings[place->name] == group_name(id) ? LocationRole::annotation
                                                                       : LocationRole::worker;
        }
        return level == "Memory Node" || level == "Program" ? std::optional(LocationRole::annotation) : std::nullopt;
    }

    /// `before` is the last location of its group that is no lane, and `id` if there is none.
    [[nodiscard]] LocationRole evident_role(std::size_t id, std::size_t before) const {
        const std::string_view own = name(id);
        const std::string_view group = group_name(id);
        if (locations_[id].type == OTF2_LOCATION_TYPE_METRIC) {
            return LocationRole::metrics;
        }
        if (before != id && own.starts_with(name(before)) && own.substr(name(before).size()).starts_with(" (lane ")) {
            return LocationRole::lane;
        }
        // A further state type of a Pajé container.
        if (before != id && !group.empty() && own.starts_with(group) && own.substr(group.size()).starts_with(" (")) {
            return LocationRole::annotation;
        }
        if (locations_[id].type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM) {
            return LocationRole::stream;
        }
        // rocprof has a row for a thread's HIP calls, and another for the HSA calls within those.
        if (group == "CPU HSA API" && hip_threads_.contains({origins_[id], own})) {
            return LocationRole::annotation;
        }
        if (group == "Driver" && (own == "Application" || own == "Jobs" || own == "Stages")) {
            return LocationRole::annotation;
        }
        if (const Profile* file = profile(id); file != nullptr && file->process != locations_[id].group) {
            return LocationRole::annotation;
        }
        const bool is_pooled = before != id && (profile(id) != nullptr || openmp_threads_.contains(id));
        if (is_pooled || own == "Async" || own.starts_with("OMP thread ") ||
            (own == "Tasks" && (group == "Driver" || group.starts_with("Executor ")))) {
            return LocationRole::worker;
        }
        return role_in_starpu(id).value_or(LocationRole::thread);
    }

    void find_roles() {
        const auto stored = location_property(definitions_, role_property);
        for (std::size_t id = 0; id < standings_.size(); ++id) {
            if (group_name(id) == "CPU HIP API") {
                hip_threads_.emplace(origins_[id], name(id));
            }
        }
        std::map<Ref<LocationGroup>, std::size_t> latest;
        for (std::size_t id = 0; id < standings_.size(); ++id) {
            std::size_t& before = latest.try_emplace(locations_[id].group, id).first->second;
            LocationRole& role = standings_[id].role;
            const bool is_known =
                is_set(stored[id]) && stored[id].bits <= static_cast<std::uint64_t>(LocationRole::metrics);
            role = is_known ? static_cast<LocationRole>(stored[id].bits) : evident_role(id, before);
            if (role != LocationRole::lane) {
                before = id;
            } else if (before == id) {
                // It stands in for a location that was dropped.
                const bool on_device = locations_[id].type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM;
                role = on_device ? LocationRole::stream : LocationRole::worker;
            } else if (standings_[before].role == LocationRole::annotation) {
                role = LocationRole::annotation;
            } else {
                standings_[id].lane_of = Ref<Location>(before);
            }
        }
    }

    void find_masters() {
        const auto stored = location_property(definitions_, master_property);
        std::set<Ref<LocationGroup>> led;
        for (const std::uint64_t id : mpi_ranks_) {
            if (id < standings_.size()) {
                standings_[id].is_master = true;
                led.insert(standings_[id].process);
            }
        }
        for (std::size_t id = 0; id < standings_.size(); ++id) {
            Standing& standing = standings_[id];
            if (is_set(stored[id])) {
                standing.is_master = stored[id].bits != 0;
                led.insert(standing.process);
            } else if (standing.role == LocationRole::thread && led.insert(standing.process).second) {
                standing.is_master = true;
            }
        }
    }

    /// The device of a stream: what tells it from the others of its run, and its name.
    [[nodiscard]] std::pair<std::string, std::string> evident_device(std::size_t id) const {
        static const RE2 in_stream(R"(^(CUDA|HIP)\[(\d+):)");
        static const RE2 in_group(R"((?i)\b([gt]pu)[ :]?(\d+))");
        const LocationGroup* group = definitions_.location_groups.find(locations_[id].group);
        const bool has_own_group = group != nullptr && group->type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR;
        if (const SystemTreeNode* place = node(id);
            has_own_group && place != nullptr && definitions_.strings[place->class_name].ends_with("Device")) {
            return {fmt::format("node {}", group->node.id),
                    fmt::format("{} {}", definitions_.strings[place->class_name], definitions_.strings[place->name])};
        }
        std::string kind;
        std::string number;
        if (RE2::PartialMatch(name(id).data(), in_stream, &kind, &number) ||
            RE2::PartialMatch(group_name(id).data(), in_group, &kind, &number)) {
            return {fmt::format("{} {} {}", standings_[id].process.id, kind, number), kind + " " + number};
        }
        const std::string title(has_own_group ? group_name(id) : name(id));
        return {fmt::format("{} {}", locations_[id].group.id, title), title};
    }

    void find_devices() {
        const auto stored = location_property(definitions_, device_property);
        std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> known;
        for (std::size_t id = 0; id < standings_.size(); ++id) {
            Standing& standing = standings_[id];
            if (standing.lane_of.defined()) {
                standing.device = standings_[standing.lane_of.id].device;
            } else if (standing.role == LocationRole::stream) {
                auto [key, title] = evident_device(id);
                const auto [entry, is_new] =
                    known.try_emplace({standing.run, is_set(stored[id]) ? std::to_string(stored[id].bits) : key},
                                      static_cast<std::uint32_t>(known.size()));
                standing.device = entry->second;
                if (is_new) {
                    layout_.devices.push_back({std::move(title), standing.run, standing.rank});
                }
            }
        }
    }

    void find_lifetimes() {
        for (const Marker& marker : definitions_.markers) {
            const MarkerType* type = definitions_.marker_types.find(marker.type);
            if (type != nullptr && type->group == lifetime_marker && marker.scope_type == OTF2_MARKER_SCOPE_LOCATION &&
                marker.scope < standings_.size()) {
                standings_[marker.scope].stated_lifetime.include(Span{marker.time, marker.time + marker.duration});
            }
        }
    }

    const Definitions& definitions_;
    const std::vector<Location>& locations_;
    JobLayout& layout_;
    std::vector<Standing>& standings_;
    std::vector<std::uint64_t> mpi_ranks_;
    std::set<std::uint64_t> openmp_threads_;
    std::vector<Origin> origins_;
    std::map<Origin, Profile> profiles_;
    std::set<std::pair<Origin, std::string_view>> hip_threads_;
};

} // namespace

JobLayout::JobLayout(const Definitions& definitions, const std::vector<std::string>& labels) {
    LayoutReader(definitions, *this).read(labels);
}

bool carries_flows(const Definitions& definitions, Ref<Comm> comm) {
    const Comm* found = definitions.comms.find(comm);
    const Group* group = found == nullptr ? nullptr : definitions.groups.find(found->group);
    return group != nullptr && group->paradigm == OTF2_PARADIGM_USER;
}

std::vector<Value> location_property(const Definitions& definitions, std::string_view name) {
    std::vector<Value> values(definitions.locations.size());
    for (const auto& [owner, key, value] : definitions.location_properties) {
        if (owner.defined() && definitions.strings[key] == name) {
            values[owner.id] = value;
        }
    }
    return values;
}

void set_location_property(Definitions& definitions, std::string_view name, const std::vector<Value>& values) {
    std::erase_if(definitions.location_properties.rows,
                  [&](const Property<Location>& property) { return definitions.strings[property.name] == name; });
    Ref<String> key;
    for (std::size_t id = 0; id < values.size(); ++id) {
        if (is_set(values[id])) {
            key = key.defined() ? key : definitions.strings.intern(name);
            definitions.location_properties.add({Ref<Location>(id), key, values[id]});
        }
    }
}

} // namespace froom
