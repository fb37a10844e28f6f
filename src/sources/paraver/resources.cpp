#include "sources/paraver/resources.hpp"

namespace froom::sources::paraver {

Resources::Resources(logs::LogBuilder& log, const Header& header, const Labels& labels, const std::string& label)
    : log_(log), header_(header), labels_(labels) {
    for (std::uint32_t run = 0; run < header.applications.size(); ++run) {
        const std::size_t first = processes_.size();
        for (const Header::Task& task : header.applications[run]) {
            const auto rank = static_cast<std::uint32_t>(processes_.size() - first);
            logs::Process process{fmt::format("{}Rank {}", prefix(run), rank), {}, {run}, rank, run};
            if (task.node != 0) {
                process.node =
                    log.catalog.host(task.node <= labels.hosts.size() ? labels.hosts[task.node - 1]
                                                                      : fmt::format("node {} of {}", task.node, label));
            }
            processes_.push_back(log.tree.add(std::move(process)));
        }
        log.ranks.name_run(run, fmt::format("{}.{}", label, run + 1));
        const std::vector members(processes_.begin() + static_cast<std::ptrdiff_t>(first), processes_.end());
        applications_.push_back(
            {static_cast<std::uint32_t>(first), log.ranks.communicator(prefix(run) + "MPI_COMM_WORLD", members)});
    }
}

std::string Resources::prefix(std::size_t application) const {
    return header_.applications.size() > 1 ? fmt::format("Application {}: ", application + 1) : "";
}

Thread& Resources::thread(const std::uint64_t* object) {
    const std::uint64_t application = object[0] - 1;
    const std::uint64_t task = object[1] - 1;
    const std::uint64_t number = object[2] - 1;
    if (application >= applications_.size() || task >= header_.applications[application].size() ||
        number >= header_.applications[application][task].threads) {
        throw BadLine{"it names a thread that the header does not have"};
    }
    const std::uint64_t position = header_.applications[application][task].first_thread + number;
    if (position >= known_.size()) {
        known_.resize(position + 1);
    }
    Thread*& known = known_[position];
    if (known == nullptr) {
        logs::Track track{processes_[applications_[application].first_task + task],
                          position < labels_.threads.size()
                              ? labels_.threads[position]
                              : fmt::format("THREAD {}.{}.{}", object[0], object[1], object[2])};
        track.position.index = static_cast<std::int64_t>(number);
        for (const std::string_view device : {"CUDA-", "HIP-", "GPU-", "OpenCL-"}) {
            track.type =
                track.name.starts_with(device) ? OTF2_LocationType{OTF2_LOCATION_TYPE_ACCELERATOR_STREAM} : track.type;
        }
        known = &threads.emplace_back(Thread{
            static_cast<std::uint32_t>(application), static_cast<std::uint32_t>(task), {log_, std::move(track)}});
    }
    return *known;
}

logs::Track Resources::side_track(const Thread& thread, std::string_view name) {
    const logs::Track& own = log_.tree[thread.calls.id()];
    return {.process = own.process,
            .name = fmt::format("{} ({})", own.name, name),
            .position = {own.position.index, std::string(name)},
            .role = LocationRole::annotation};
}

void Resources::define(std::span<const std::uint64_t> fields) {
    if (fields.size() < 3 || fields[0] - 1 >= applications_.size() || fields[2] != fields.size() - 3) {
        throw BadLine{"it is no communicator of an application in the header"};
    }
    Application& application = applications_[fields[0] - 1];
    const std::size_t tasks = header_.applications[fields[0] - 1].size();
    Communicator communicator;
    std::vector<logs::ProcessId> members;
    bool is_world = fields[2] == tasks && !application.is_world_named;
    for (const std::uint64_t task : fields.subspan(3)) {
        const auto rank = static_cast<std::uint32_t>(members.size());
        if (task - 1 >= tasks ||
            !communicator.members.try_emplace(static_cast<std::uint32_t>(task - 1), Communicator::Member{rank})
                 .second) {
            log_.count(Severity::notice, "communicators whose members are no tasks, skipped");
            return;
        }
        is_world = is_world && task - 1 == rank;
        members.push_back(processes_[application.first_task + task - 1]);
    }
    application.is_world_named = application.is_world_named || is_world;
    communicator.id = is_world
                          ? application.world
                          : log_.ranks.communicator(fmt::format("{}Communicator {}", prefix(fields[0] - 1), fields[1]),
                                                    std::move(members));
    application.communicators[fields[1]] = std::move(communicator);
}

Communicator* Resources::communicator(const Thread& thread, std::uint64_t number) {
    auto& communicators = applications_[thread.application].communicators;
    const auto found = communicators.find(number);
    return found != communicators.end() && found->second.members.contains(thread.task) ? &found->second : nullptr;
}

std::pair<Ref<Comm>, std::uint32_t> Resources::route(const Thread& from, const Thread& to) {
    if (from.application == to.application) {
        return {applications_[to.application].world, to.task};
    }
    if (!across_.defined()) {
        across_ = log_.ranks.communicator("All applications", processes_);
    }
    return {across_, applications_[to.application].first_task + to.task};
}

} // namespace froom::sources::paraver
