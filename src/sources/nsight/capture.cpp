#include "sources/nsight/capture.hpp"

#include "model/text.hpp"
#include "sources/chrome/regions.hpp"

#include <re2/re2.h>

namespace froom::sources::nsight {
namespace {

constexpr std::int64_t id_mask = 0xFFFFFF;
constexpr std::int64_t most_ranks = 1'000'000'000;

std::int64_t number_of(Pid pid) {
    return static_cast<std::int64_t>(pid) & id_mask;
}

/// The innermost launcher comes first.
std::uint32_t rank_in_environment(const std::string& environment) {
    std::uint32_t rank = undefined32;
    for (const std::string_view name : {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
        const RE2 setting(fmt::format(R"((?:^|[;\n]){}="?(\d{{1,9}})\b)", name), RE2::Latin1);
        if (RE2::PartialMatch(environment, setting, &rank)) {
            break;
        }
    }
    return rank;
}

} // namespace

Capture::Capture(const Request& request, Database& tables, logs::LogBuilder& builder)
    : database(tables), log(builder), label_(request.label) {
    database.scan("StringIds", {"id", "value"}, [&](const Row& row) {
        const std::string_view value = row.bytes(1).substr(0, logs::Catalog::longest_text + 1);
        text_places_[row.integer(0).value_or(-1)] = {value.empty() ? 0 : texts_.append(value.data(), value.size()),
                                                     value.size()};
    });
    read_system();
    database.scan("ThreadNames", {"globalTid", "nameId"},
                  [&](const Row& row) { thread_names_[row.integer(0).value_or(0)] = text(row.integer(1)); });
    database.scan("MPI_RANKS", {"globalTid", "rank"}, [&](const Row& row) {
        if (const std::int64_t rank = row.integer(1).value_or(-1); rank >= 0 && rank < most_ranks && row.integer(0)) {
            if (mpi_ranks_.emplace(pid_of(*row.integer(0)), static_cast<std::uint32_t>(rank)).second) {
                mpi_threads_.insert(*row.integer(0));
            }
        }
    });
}

void Capture::read_system() {
    database.scan("TARGET_INFO_SESSION_START_TIME", {"utcEpochNs"}, [&](const Row& row) {
        const Nanoseconds epoch = row.integer(0).value_or(0);
        epoch_ = epoch > 0 && logs::is_usable_time(epoch) ? epoch : epoch_;
    });
    database.scan("TARGET_INFO_SYSTEM_ENV", {"name", "value"}, [&](const Row& row) {
        if (row.bytes(0) == "Hostname") {
            host_ = row.bytes(1);
        } else if (row.bytes(0) == "DeviceEnvironment") {
            launcher_rank_ = rank_in_environment(std::string(row.bytes(1)));
        }
    });
    database.scan("TARGET_INFO_GPU", {"id", "uuid"},
                  [&](const Row& row) { gpu_uuids_[row.integer(0).value_or(0)] = row.bytes(1); });
    database.scan("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId"}, [&](const Row& row) {
        if (row.integer(2)) {
            gpus_[{row.integer(0).value_or(0), row.integer(1).value_or(0)}] = *row.integer(2);
        }
    });
}

std::optional<Timed> Capture::timed(const Row& row) {
    const auto start = row.integer(0);
    const auto end = row.integer(1);
    if (!start || !end || *end < *start || !logs::is_usable_time(*start) || !logs::is_usable_time(*end)) {
        log.count(Severity::warning, "rows whose times are missing, reversed or out of range, skipped");
        return std::nullopt;
    }
    return Timed{*start, *end, row.integer(2).value_or(0)};
}

std::string Capture::text(std::optional<std::int64_t> id) const {
    const auto found = id ? text_places_.find(*id) : text_places_.end();
    return found == text_places_.end() || found->second.second == 0
               ? ""
               : texts_.read(found->second.first, found->second.second);
}

Ref<Region> Capture::region(std::optional<std::int64_t> name, std::string_view category) {
    Ref<Region>& known = regions_[{name.value_or(-1), category}];
    if (!known.defined()) {
        known = chrome::region_of(log.catalog, text(name), category);
    }
    return known;
}

Capture::Process& Capture::find_process(Pid pid) {
    const auto [entry, is_new] = processes_.try_emplace(pid);
    if (is_new) {
        entry->second.id = log.tree.add(logs::Process{fmt::format("Process {}", number_of(pid)),
                                                      host_.empty() ? Ref<SystemTreeNode>() : log.catalog.host(host_),
                                                      {most_ranks + number_of(pid)}});
    }
    return entry->second;
}

logs::ProcessId Capture::process(Pid pid) {
    return find_process(pid).id;
}

logs::TrackId Capture::thread(std::int64_t global_tid) {
    const auto [entry, is_new] = threads_.try_emplace(global_tid);
    if (is_new) {
        entry->second = log.tree.add(
            logs::Track{process(pid_of(global_tid)), "", OTF2_LOCATION_TYPE_CPU_THREAD, {global_tid & id_mask}});
    }
    return entry->second;
}

/// Each process numbers the devices that it sees from 0, so equal numbers need not mean one GPU.
logs::ProcessId Capture::add_device(Pid pid, std::int64_t device) {
    const auto mapped = gpus_.find({number_of(pid), device});
    const std::int64_t gpu = mapped == gpus_.end() ? device : mapped->second;
    const auto uuid = gpu_uuids_.find(gpu);
    const bool is_known =
        uuid != gpu_uuids_.end() && !uuid->second.empty() && (mapped != gpus_.end() || gpu_uuids_.size() == 1);
    const logs::ProcessId driver = process(pid);
    return log.tree.add(logs::Process{.name = fmt::format("GPU {}", gpu),
                                      .node = log.tree[driver].node,
                                      .position = {gpu},
                                      .driver = driver,
                                      .device = is_known ? fmt::format("{} {}", host_, uuid->second)
                                                         : fmt::format("{} {} {}", label_, number_of(pid), device)});
}

logs::TrackId Capture::stream(Pid pid, std::int64_t device, std::int64_t number) {
    const auto [entry, is_new] = streams_.try_emplace({pid, device, number});
    if (is_new) {
        auto& devices = find_process(pid).devices;
        if (!devices.contains(device)) {
            devices.emplace(device, add_device(pid, device));
        }
        entry->second = log.tree.add(logs::Track{
            devices[device], fmt::format("Stream {}", number), OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, {number}});
    }
    return entry->second;
}

logs::TrackId Capture::ranges(Pid pid) {
    Process& owner = find_process(pid);
    if (!owner.ranges) {
        owner.ranges = log.tree.add(logs::Track{
            .process = owner.id, .name = "NVTX ranges", .position = {id_mask + 1}, .role = LocationRole::annotation});
    }
    return *owner.ranges;
}

void Capture::name_thread(std::int64_t global_tid, std::string name) {
    // Before MPI had tables of its own, only this name told the rank.
    static const RE2 ranked(R"(MPI Rank (\d{1,9}))");
    if (std::uint32_t rank = 0;
        RE2::FullMatch(name, ranked, &rank) && mpi_ranks_.emplace(pid_of(global_tid), rank).second) {
        mpi_threads_.insert(global_tid);
    }
    thread_names_[global_tid] = std::move(name);
}

void Capture::suggest_rank(Pid pid, std::uint64_t rank, std::uint64_t size) {
    if (Process& owner = find_process(pid); size > owner.suggested_size && rank < size && size < most_ranks) {
        owner.suggested_rank = static_cast<std::uint32_t>(rank);
        owner.suggested_size = size;
    }
}

void Capture::name_processes() {
    database.scan("PROCESSES", {"globalPid", "name"}, [&](const Row& row) {
        // The rest of a command may name its user.
        std::string_view program = row.bytes(1).substr(0, row.bytes(1).find(' '));
        program.remove_prefix(program.rfind('/') + 1);
        if (const auto found = processes_.find(pid_of(row.integer(0).value_or(0)));
            found != processes_.end() && !program.empty()) {
            log.tree[found->second.id].name = fmt::format("{} {}", program, number_of(found->first));
        }
    });
}

/// The ranks are MPI's processes and those that drive a device.
std::set<Pid> Capture::enrol_ranks() {
    std::set<Pid> ranks;
    for (const auto& [pid, known] : processes_) {
        if (mpi_ranks_.contains(pid) || !known.devices.empty()) {
            ranks.insert(pid);
        }
    }
    for (const Pid pid : ranks) {
        const Process& known = processes_[pid];
        logs::Process& made = log.tree[known.id];
        if (const auto mpi = mpi_ranks_.find(pid); mpi != mpi_ranks_.end()) {
            made.rank = mpi->second;
            made.name = fmt::format("MPI Rank {}", made.rank);
        } else if (mpi_ranks_.empty()) {
            const bool is_launched = ranks.size() == 1 && known.suggested_rank == undefined32;
            made.rank = is_launched ? launcher_rank_ : known.suggested_rank;
        }
        made.position.index = made.rank == undefined32 ? made.position.index : made.rank;
        log.ranks.enrol(known.id);
    }
    log.ranks.part_of("Nsight Systems");
    return ranks;
}

/// One thread of a rank works between its calls. The others, and launchers such as mpirun, mostly sleep there.
void Capture::finish_threads(const std::set<Pid>& ranks) {
    std::map<Pid, std::pair<int, logs::TrackId>> masters;
    for (const auto& [global_tid, id] : threads_) {
        const Pid pid = pid_of(global_tid);
        const std::int64_t tid = global_tid & id_mask;
        const std::string& name = thread_names_[global_tid];
        logs::Track& track = log.tree[id];
        track.name = name.empty() ? fmt::format("Thread {}", tid) : fmt::format("Thread {} ({})", tid, name);
        track.role = LocationRole::worker;
        if (const int claim = mpi_threads_.contains(global_tid) ? 3
                              : tid == number_of(pid)           ? 2
                                                                : 1;
            (ranks.empty() || ranks.contains(pid)) && claim > masters[pid].first) {
            masters[pid] = {claim, id};
        }
    }
    for (const auto& [pid, master] : masters) {
        log.tree[master.second].role.reset();
        log.tree[master.second].position.index = -1;
    }
}

Trace Capture::finish() {
    name_processes();
    finish_threads(enrol_ranks());
    for (const auto& [table, rows] : database.unread_events()) {
        log.count(Severity::notice, fmt::format("rows of the table {}, skipped", json_text(table)), rows);
    }
    return log.finish({.creator = "Nsight Systems", .slice = "range", .unfinished = Severity::notice}, epoch_);
}

} // namespace froom::sources::nsight
