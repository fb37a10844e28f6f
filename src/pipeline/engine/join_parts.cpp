#include "pipeline/engine/join_parts.hpp"

#include "model/job_layout.hpp"
#include "pipeline/engine/pair_calls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace froom::pipeline {
namespace {

/// A part as the root sees it, with unified locations.
struct PartFile {
    std::uint32_t input = 0;
    std::string folder;
    sources::RunPart::Facts facts;
    FROOM_FIELDS(input, folder, facts)
};

struct PartedRun {
    explicit PartedRun(PartFile& file) : files{&file}, first(file.facts.first), last(file.facts.last) {
        for (const auto& process : file.facts.processes) {
            ranks.insert(process.rank);
        }
        is_numbered = ranks.erase(undefined32) == 0;
    }

    /// The time between the two; not above 0 if they overlap.
    [[nodiscard]] Wide gap_to(const PartedRun& other) const {
        return Wide{std::max(first, other.first)} - std::min(last, other.last);
    }
    [[nodiscard]] bool is_beside(const PartedRun& other) const { return files[0]->folder == other.files[0]->folder; }
    [[nodiscard]] bool has_room_for(const PartedRun& other) const {
        return !files.empty() && files[0]->facts.job == other.files[0]->facts.job && is_numbered == other.is_numbered &&
               std::none_of(other.ranks.begin(), other.ranks.end(), [&](auto rank) { return ranks.contains(rank); });
    }
    void take(PartedRun& other) {
        files.insert(files.end(), other.files.begin(), other.files.end());
        other.files.clear();
        ranks.merge(other.ranks);
        first = std::min(first, other.first);
        last = std::max(last, other.last);
    }

    std::vector<PartFile*> files;
    Nanoseconds first;
    Nanoseconds last;
    std::set<std::uint32_t> ranks;
    bool is_numbered = true;
};

/// Files of one job and of different ranks are one run if they overlap in time. Those that state their ranks also are
/// if they lie in one folder or within a minute, since clocks differ and so do the steps that are profiled.
std::vector<PartedRun> runs_of(std::vector<PartFile>& files) {
    constexpr Wide minute = Wide{60} * nanoseconds_per_second;
    std::vector<PartedRun> runs(files.begin(), files.end());
    for (const auto& [needs_overlap, needs_folder] : {std::pair{true, true}, {true, false}, {false, false}}) {
        std::vector<PartedRun> joined;
        for (PartedRun& run : runs) {
            PartedRun* best = nullptr;
            for (PartedRun& other : joined) {
                const Wide gap = other.gap_to(run);
                const bool fits = needs_overlap ? gap <= 0 && (!needs_folder || other.is_beside(run))
                                                : run.is_numbered && (gap <= minute || other.is_beside(run));
                if (fits && (best == nullptr || gap < best->gap_to(run)) && other.has_room_for(run)) {
                    best = &other;
                }
            }
            best != nullptr ? best->take(run) : joined.push_back(std::move(run));
        }
        runs = std::move(joined);
    }
    return runs;
}

/// Writes runs into the definitions.
class RunDefiner {
public:
    RunDefiner(Definitions& definitions, const std::vector<std::string>& labels)
        : definitions_(definitions), labels_(labels), of_input_(labels.size()),
          ranks_(location_property(definitions, rank_property)),
          devices_(location_property(definitions, device_property)),
          indexes_(location_property(definitions, run_index_property)),
          names_(location_property(definitions, run_name_property)) {
        for (std::size_t id = 0; id < definitions.locations.size(); ++id) {
            of_input_.at(index_of(definitions.locations.rows[id].input)).push_back(id);
            next_index_ = std::max(next_index_, indexes_[id].bits + 1);
            if (names_[id].type == OTF2_TYPE_STRING) {
                taken_names_.emplace(definitions.strings[Ref<String>(names_[id].bits)]);
            }
        }
        taken_names_.insert(labels.begin(), labels.end());
    }

    /// A lone file is left without a run of its own, so that a later merge may still find it its fellows.
    void define(PartedRun& run, bool is_alone) {
        const std::string name = name_of(run);
        number_ranks(run);
        std::map<std::string, std::uint64_t> devices;
        for (const PartFile* file : run.files) {
            for (const std::size_t id : is_alone ? std::vector<std::size_t>() : of_input_[file->input]) {
                indexes_[id] = Value::of(next_index_);
                names_[id] = Value::of(definitions_.strings.intern(name));
            }
            for (const auto& [device, streams] : file->facts.devices) {
                for (const Ref<Location> stream : streams) {
                    devices_[stream.id] = Value::of(devices.try_emplace(device, devices.size()).first->second);
                }
            }
        }
        ++next_index_;
        define_comms(run, labels_.size() > run.files.size() ? name + ": " : "");
    }

    JointRuns finish() && {
        set_location_property(definitions_, rank_property, ranks_);
        set_location_property(definitions_, device_property, devices_);
        set_location_property(definitions_, run_index_property, indexes_);
        set_location_property(definitions_, run_name_property, names_);
        return std::move(joint_);
    }

private:
    /// That of the folder that holds its files.
    std::string name_of(const PartedRun& run) {
        if (run.files.size() == 1) {
            return labels_[run.files[0]->input];
        }
        std::filesystem::path folder = run.files[0]->folder;
        for (const PartFile* file : run.files) {
            while (folder.has_relative_path() && !(file->folder + "/").starts_with(folder.string() + "/")) {
                folder = folder.parent_path();
            }
        }
        const std::string stem = folder.has_filename() ? folder.filename().string() : "run";
        std::string name = stem;
        for (int number = 2; !taken_names_.insert(name).second; ++number) {
            name = fmt::format("{}-{}", stem, number);
        }
        return name;
    }

    /// Processes that state no rank get the lowest that are free.
    void number_ranks(PartedRun& run) {
        std::uint32_t next = 0;
        std::set<std::uint32_t> given;
        for (PartFile* file : run.files) {
            for (auto& [master, rank] : file->facts.processes) {
                if (rank == undefined32 || !given.insert(rank).second) {
                    while (run.ranks.contains(next)) {
                        ++next;
                    }
                    rank = next++;
                    for (const std::size_t id : of_input_[file->input]) {
                        const bool is_own = file->facts.processes.size() == 1 || id == master.id;
                        ranks_[id] = is_own ? Value::of(std::uint64_t{rank}) : ranks_[id];
                    }
                }
                joint_.inputs[file->input].ranks.push_back(rank);
            }
        }
    }

    /// The position of each of these masters in the list of their paradigm. MPI's has them already, but in the order of
    /// the files.
    std::map<std::uint32_t, std::uint64_t> enlist(const std::map<std::uint32_t, std::uint64_t>& masters,
                                                  OTF2_Paradigm paradigm) {
        auto& groups = definitions_.groups.rows;
        auto list = std::find_if(groups.begin(), groups.end(), [&](const Group& group) {
            return group.type == OTF2_GROUP_TYPE_COMM_LOCATIONS && group.paradigm == paradigm;
        });
        if (list == groups.end()) {
            list = groups.insert(list, {definitions_.strings.intern(""), OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigm});
        }
        std::set<std::uint64_t> locations;
        for (const auto& [rank, location] : masters) {
            locations.insert(location);
        }
        std::map<std::uint32_t, std::uint64_t> positions;
        std::size_t slot = 0;
        for (const auto& [rank, location] : masters) {
            while (slot < list->members.size() && !locations.contains(list->members[slot])) {
                ++slot;
            }
            list->members.resize(std::max(list->members.size(), slot + 1));
            list->members[slot] = location;
            positions[rank] = slot++;
        }
        return positions;
    }

    void define_comms(const PartedRun& run, const std::string& prefix) {
        std::map<std::uint32_t, std::uint64_t> masters;
        std::map<std::string, std::uint32_t> known;
        std::vector<const sources::SharedComm*> comms;
        // Of each communicator, the number and the rank of each member.
        std::vector<std::set<std::pair<std::uint32_t, std::uint32_t>>> members;
        const std::size_t first = joint_.comms.size();
        for (const PartFile* file : run.files) {
            for (const auto& [master, rank] : file->facts.processes) {
                masters[rank] = master.id;
            }
            for (const sources::SharedComm& comm : file->facts.comms) {
                const auto [entry, is_new] =
                    known.try_emplace(comm.name, static_cast<std::uint32_t>(joint_.comms.size()));
                if (is_new) {
                    comms.push_back(&comm);
                    members.emplace_back();
                    joint_.comms.push_back({{}, {}, comm.is_guess});
                }
                joint_.inputs[file->input].comms.push_back(entry->second);
                for (const auto& [process, number] : comm.members) {
                    const std::uint32_t rank = file->facts.processes[process].rank;
                    members[entry->second - first].emplace(number == undefined32 ? rank : number, rank);
                }
            }
        }
        std::map<OTF2_Paradigm, std::map<std::uint32_t, std::uint64_t>> positions;
        for (std::size_t at = 0; at < comms.size(); ++at) {
            JointRuns::Communicator& joint = joint_.comms[first + at];
            for (const auto& [number, rank] : members[at]) {
                joint.ranks.push_back(number);
            }
            // Two members of one number show that two communicators have one name.
            if ((joint.is_guess && joint.ranks.size() < 2) ||
                std::adjacent_find(joint.ranks.begin(), joint.ranks.end()) != joint.ranks.end()) {
                joint.ranks.clear();
                continue;
            }
            const OTF2_Paradigm paradigm = comms[at]->paradigm;
            if (!positions.contains(paradigm)) {
                positions[paradigm] = enlist(masters, paradigm);
            }
            Group group{definitions_.strings.intern(""), OTF2_GROUP_TYPE_COMM_GROUP, paradigm};
            for (const auto& [number, rank] : members[at]) {
                group.members.push_back(positions[paradigm].at(rank));
            }
            joint.id = definitions_.comms.add(
                {definitions_.strings.intern(prefix + comms[at]->name), definitions_.groups.add(std::move(group))});
        }
    }

    Definitions& definitions_;
    const std::vector<std::string>& labels_;
    std::vector<std::vector<std::size_t>> of_input_;
    std::vector<Value> ranks_;
    std::vector<Value> devices_;
    std::vector<Value> indexes_;
    std::vector<Value> names_;
    std::uint64_t next_index_ = 0;
    std::set<std::string> taken_names_;
    JointRuns joint_;
};

PartFile file_of(const PartInput& input, const IdMap& locations) {
    PartFile file{input.input, std::filesystem::absolute(input.path).lexically_normal().parent_path(),
                  input.part.facts};
    for (auto& process : file.facts.processes) {
        process.master = Ref<Location>(locations(process.master.id));
    }
    for (auto& [device, streams] : file.facts.devices) {
        for (Ref<Location>& stream : streams) {
            stream = Ref<Location>(locations(stream.id));
        }
    }
    return file;
}

void adopt_comms(const JointRuns& joint, PartInput& input, IdMap& comm_ids) {
    std::vector<std::uint64_t> keys;
    std::vector<std::uint32_t> ids;
    comm_ids.for_each([&](std::uint64_t key, std::uint64_t id) {
        keys.push_back(key);
        ids.push_back(static_cast<std::uint32_t>(id));
    });
    const std::vector<std::uint32_t>& comms = joint.inputs.at(input.input).comms;
    for (std::size_t at = 0; at < comms.size(); ++at) {
        const JointRuns::Communicator& comm = joint.comms[comms[at]];
        input.part.partners->ranks.at(at) = comm.ranks;
        if (comm.id.defined()) {
            keys.push_back(sources::RunPart::first_comm + at);
            ids.push_back(comm.id.id);
        }
    }
    comm_ids = IdMap(keys, std::move(ids));
}

} // namespace

void join_parts(parallel::World& world, std::vector<PartInput>& parts, const std::vector<std::string>& labels,
                Definitions& definitions, std::map<std::uint32_t, Translation>& translations, Findings& findings) {
    if (!world.any(!parts.empty())) {
        return;
    }
    std::vector<PartFile> files;
    files.reserve(parts.size());
    for (const PartInput& input : parts) {
        files.push_back(file_of(input, translations.at(input.input)[Kind::location]));
    }
    files = world.concatenate(std::move(files));
    JointRuns joint;
    if (world.is_root()) {
        RunDefiner definer(definitions, labels);
        for (PartedRun& run : runs_of(files)) {
            definer.define(run, files.size() == 1);
        }
        joint = std::move(definer).finish();
    }
    joint = world.broadcast(std::move(joint));
    for (PartInput& input : parts) {
        adopt_comms(joint, input, translations.at(input.input).ids[index_of(Kind::comm)]);
    }
    pair_calls(world, joint, parts);
    for (const PartInput& input : parts) {
        const std::vector<bool>& is_paired = input.part.partners->is_paired;
        findings.count(Severity::notice, labels[input.input],
                       "collectives and messages whose partners are not in the other ranks' files, kept as plain calls",
                       static_cast<std::uint64_t>(std::count(is_paired.begin(), is_paired.end(), false)));
    }
}

} // namespace froom::pipeline
