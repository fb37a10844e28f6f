#pragma once

#include "sources/nsight/database.hpp"

#include <unordered_map>

namespace froom::sources::nsight {

/// A process's `globalPid`, or the `globalTid` of any of its threads, without the thread's 24 bits.
enum class Pid : std::int64_t {};
inline Pid pid_of(std::int64_t global_id) {
    return Pid{global_id >> 24U};
}

/// The first columns of a table of events: `start`, `end`, and the global id of the thread or process.
struct Timed {
    Nanoseconds start = 0;
    Nanoseconds end = 0;
    std::int64_t global_id = 0;
};

/// What the tables of one export share: its strings, processes, threads and devices. Only those that events use reach
/// the trace, since an export also lists its user's environment and all processes of its host.
class Capture {
public:
    Capture(const Request& request, Database& tables, logs::LogBuilder& builder);

    /// Counts a row that has no usable times.
    std::optional<Timed> timed(const Row& row);
    [[nodiscard]] std::string text(std::optional<std::int64_t> id) const;
    /// `category` is one of PyTorch's where there is one, so that the regions of both profilers match.
    Ref<Region> region(std::optional<std::int64_t> name, std::string_view category);

    logs::ProcessId process(Pid pid);
    logs::TrackId thread(std::int64_t global_tid);
    logs::TrackId stream(Pid pid, std::int64_t device, std::int64_t number);
    /// For the ranges that belong to no thread's stack.
    logs::TrackId ranges(Pid pid);
    void name_thread(std::int64_t global_tid, std::string name);

    /// The rank of each process that MPI runs.
    [[nodiscard]] const std::map<Pid, std::uint32_t>& mpi_ranks() const { return mpi_ranks_; }
    /// Without MPI, a process has the rank that it has in its largest communicator of NCCL.
    void suggest_rank(Pid pid, std::uint64_t rank, std::uint64_t size);

    Trace finish();

    Database& database;
    logs::LogBuilder& log;

private:
    struct Process {
        logs::ProcessId id{};
        std::map<std::int64_t, logs::ProcessId> devices;
        std::optional<logs::TrackId> ranges;
        std::uint32_t suggested_rank = undefined32;
        std::uint64_t suggested_size = 0;
    };

    void read_system();
    Process& find_process(Pid pid);
    logs::ProcessId add_device(Pid pid, std::int64_t device);
    void name_processes();
    std::set<Pid> enrol_ranks();
    void finish_threads(const std::set<Pid>& ranks);

    const std::string& label_;
    io::Scratch texts_;
    std::unordered_map<std::int64_t, std::pair<std::uint64_t, std::size_t>> text_places_;
    std::map<std::pair<std::int64_t, std::string_view>, Ref<Region>> regions_;

    std::string host_;
    std::optional<Nanoseconds> epoch_;
    std::uint32_t launcher_rank_ = undefined32;
    std::map<std::int64_t, std::string> gpu_uuids_;
    /// By the process's number and its own for the device.
    std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> gpus_;

    std::map<Pid, Process> processes_;
    std::map<std::int64_t, logs::TrackId> threads_;
    std::map<std::tuple<Pid, std::int64_t, std::int64_t>, logs::TrackId> streams_;
    std::map<std::int64_t, std::string> thread_names_;
    std::map<Pid, std::uint32_t> mpi_ranks_;
    std::set<std::int64_t> mpi_threads_;
};

} // namespace froom::sources::nsight
