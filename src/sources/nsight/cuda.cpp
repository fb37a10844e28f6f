#include "sources/chrome/regions.hpp"
#include "sources/nsight/readers.hpp"

namespace froom::sources::nsight {
namespace {

/// Columns of a kernel, which become its attributes.
constexpr std::array<std::string_view, 9> kernel_details{"gridX",
                                                         "gridY",
                                                         "gridZ",
                                                         "blockX",
                                                         "blockY",
                                                         "blockZ",
                                                         "registersPerThread",
                                                         "staticSharedMemory",
                                                         "dynamicSharedMemory"};

/// Where the columns of one kind of work follow those that all have.
constexpr int own_columns = 6;

template <std::size_t size>
std::string_view word_for(std::optional<std::int64_t> code, const std::array<std::string_view, size>& words) {
    return code && static_cast<std::uint64_t>(*code) < size ? words[static_cast<std::size_t>(*code)] : "Unknown";
}

std::string_view memory_kind(std::optional<std::int64_t> code) {
    return word_for<7>(code, {"Pageable", "Pinned", "Device", "Array", "Managed", "Device Static", "Managed Static"});
}

std::string_view copy_kind(std::optional<std::int64_t> code) {
    return word_for<14>(code, {"Unknown", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD", "HtoH",
                               "PtoP", "unified HtoD", "unified DtoH", "unified PtoP"});
}

class CudaReader {
public:
    CudaReader(Capture& capture, NcclSteps& nccl) : capture_(capture), log_(capture.log), nccl_(nccl) {}

    void read() {
        read_calls();
        read_kernels();
        read_memory_work();
        tie_launches();
        add_nccl_kernels();
    }

private:
    static constexpr std::uint64_t none = undefined64;

    /// A call, or the work of a device, by the number that they share.
    struct Correlated {
        Pid pid{};
        std::int64_t id = 0;
        bool is_work = false;
        logs::TrackId track{};
        Nanoseconds time = 0;
        std::uint64_t nccl_kernel = none;
        [[nodiscard]] auto key() const { return std::tie(pid, id, is_work, time, track, nccl_kernel); }
        friend bool operator<(const Correlated& a, const Correlated& b) { return a.key() < b.key(); }
    };
    struct Kernel {
        Timed timed;
        logs::TrackId stream{};
        Ref<Region> region;
        std::array<std::optional<std::int64_t>, kernel_details.size()> details;
    };

    void read_calls() {
        capture_.database.scan(
            "CUPTI_ACTIVITY_KIND_RUNTIME", {"start", "end", "globalTid", "nameId", "correlationId", "returnValue"},
            [&](const Row& row) {
                const auto call = capture_.timed(row);
                if (!call) {
                    return;
                }
                if (const std::int64_t error = row.integer(5).value_or(0); error != 0) {
                    log_.attribute("returnValue", Value::of(error));
                }
                const logs::TrackId thread = capture_.thread(call->global_id);
                log_.slice(thread, capture_.region(row.integer(3), "cuda_runtime"), call->start, call->end);
                if (const std::int64_t id = row.integer(4).value_or(0); id != 0) {
                    correlated_.add({pid_of(call->global_id), id, false, thread, call->start});
                }
            });
    }

    /// `add` returns the position of an NCCL kernel that it has put aside.
    void read_work(const std::string& table, std::vector<std::string_view> columns,
                   const std::function<std::uint64_t(const Row&, const Timed&, logs::TrackId)>& add) {
        columns.insert(columns.begin(), {"start", "end", "globalPid", "deviceId", "streamId", "correlationId"});
        capture_.database.scan(table, columns, [&](const Row& row) {
            if (const auto work = capture_.timed(row)) {
                const Pid pid = pid_of(work->global_id);
                const logs::TrackId stream =
                    capture_.stream(pid, row.integer(3).value_or(0), row.integer(4).value_or(0));
                correlated_.add({pid, row.integer(5).value_or(0), true, stream, work->start, add(row, *work, stream)});
            }
        });
    }

    void describe(const Kernel& kernel) {
        for (std::size_t at = 0; at < kernel_details.size(); ++at) {
            if (kernel.details[at]) {
                if (!details_[at].defined()) {
                    details_[at] = log_.catalog.attribute(kernel_details[at], OTF2_TYPE_INT64);
                }
                log_.attribute(details_[at], Value::of(*kernel.details[at]));
            }
        }
    }

    void read_kernels() {
        std::vector<std::string_view> columns{"demangledName", "shortName"};
        columns.insert(columns.end(), kernel_details.begin(), kernel_details.end());
        read_work("CUPTI_ACTIVITY_KIND_KERNEL", columns, [&](const Row& row, const Timed& work, logs::TrackId stream) {
            const auto name = row.integer(own_columns);
            Kernel kernel{work, stream, capture_.region(name ? name : row.integer(own_columns + 1), "kernel")};
            for (std::size_t at = 0; at < kernel_details.size(); ++at) {
                kernel.details[at] = row.integer(own_columns + 2 + static_cast<int>(at));
            }
            const Definitions& definitions = log_.catalog.definitions;
            if (logs::is_ccl_kernel_name(definitions.strings[definitions.regions.rows[kernel.region.id].name])) {
                nccl_devices_[pid_of(work.global_id)].insert(log_.tree[stream].process);
                nccl_kernels_.push_back(kernel);
                return nccl_kernels_.size() - 1;
            }
            describe(kernel);
            log_.kernel(stream, kernel.region, work.start, work.end);
            return none;
        });
        // Unless its nodes are traced, a graph is one piece of work.
        read_work("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", {"graphId"},
                  [&](const Row& row, const Timed& work, logs::TrackId stream) {
                      log_.attribute("graphId", Value::of(row.integer(own_columns).value_or(0)));
                      log_.kernel(stream, chrome::region_of(log_.catalog, "CUDA graph", "kernel"), work.start,
                                  work.end);
                      return none;
                  });
    }

    void read_memory_work() {
        const auto add = [&](const std::string& name, std::string_view category, const Row& row, const Timed& work,
                             logs::TrackId stream) {
            log_.attribute("bytes", Value::of(row.integer(own_columns).value_or(0)));
            log_.kernel(stream, chrome::region_of(log_.catalog, name, category), work.start, work.end);
            return none;
        };
        read_work("CUPTI_ACTIVITY_KIND_MEMCPY", {"bytes", "copyKind", "srcKind", "dstKind"},
                  [&](const Row& row, const Timed& work, logs::TrackId stream) {
                      return add(fmt::format("Memcpy {} ({} -> {})", copy_kind(row.integer(own_columns + 1)),
                                             memory_kind(row.integer(own_columns + 2)),
                                             memory_kind(row.integer(own_columns + 3))),
                                 "gpu_memcpy", row, work, stream);
                  });
        read_work("CUPTI_ACTIVITY_KIND_MEMSET", {"bytes", "memKind"},
                  [&](const Row& row, const Timed& work, logs::TrackId stream) {
                      return add(fmt::format("Memset ({})", memory_kind(row.integer(own_columns + 1))), "gpu_memset",
                                 row, work, stream);
                  });
    }

    /// Where calls of one number nest, as cudaMemcpy and cudaMemcpy_v3020 do, the innermost is the launch.
    void tie_launches() {
        std::optional<Correlated> launch;
        std::uint64_t untied = 0;
        while (const auto next = correlated_.next()) {
            if (!next->is_work) {
                launch = next;
                continue;
            }
            const bool is_tied = launch && launch->pid == next->pid && launch->id == next->id;
            if (is_tied) {
                log_.flow(launch->track, launch->time, next->track, next->time);
            }
            untied += is_tied ? 0 : 1;
            if (next->nccl_kernel != none) {
                const Correlated& issuer = is_tied ? *launch : *next;
                nccl_.add({issuer.track, issuer.time, next->nccl_kernel});
            }
        }
        log_.count(Severity::notice, "kernels, copies and fills whose launch was not recorded", untied);
    }

    /// A kernel serves the calls that its thread has made since its last launch, which are several in a group.
    void add_nccl_kernels() {
        std::optional<NcclStep> waiting;
        while (const auto step = nccl_.next()) {
            if (waiting && waiting->thread != step->thread) {
                waiting.reset();
            }
            if (step->kernel != none) {
                add_nccl_kernel(nccl_kernels_.get(step->kernel), step->time, waiting ? waiting->call : NcclCall());
                waiting.reset();
            } else if (waiting) {
                waiting->call.comm = waiting->call.comm == step->call.comm ? step->call.comm : 0;
                waiting->call.bytes += step->call.bytes;
            } else {
                waiting = step;
            }
        }
    }

    void add_nccl_kernel(const Kernel& kernel, Nanoseconds issued, NcclCall call) {
        const auto& [start, end, global_id] = kernel.timed;
        describe(kernel);
        if (nccl_devices_[pid_of(global_id)].size() > 1) {
            log_.count(Severity::notice, "NCCL kernels of a process with several devices, kept as plain calls");
            return log_.kernel(kernel.stream, kernel.region, start, end);
        }
        // Sends and receives need not involve all members, so they count only as an all-to-all in which all are at
        // once.
        SharedComm comm{"NCCL", process_group_paradigm, call.comm == 0 || !call.op};
        if (call.comm != 0) {
            comm.name = fmt::format("NCCL {:x}{}", call.comm, call.op ? "" : ", sends and receives");
        }
        const Definitions& definitions = log_.catalog.definitions;
        const auto named = logs::collective_named(definitions.strings[definitions.regions.rows[kernel.region.id].name]);
        logs::Transfer transfer{.op = call.op.value_or(named.value_or(OTF2_COLLECTIVE_OP_ALLTOALL)),
                                .process = capture_.process(pid_of(global_id)),
                                .sent = call.bytes,
                                .received = call.bytes,
                                .issued = issued};
        const std::uint32_t member = comm.is_guess ? undefined32 : call.member;
        transfer.comm = log_.ranks.shared(comm, transfer.process, member);
        if (member != undefined32) {
            transfer.set_root(call.root, member);
        }
        log_.transfer(kernel.stream, kernel.region, start, end, true, transfer);
    }

    Capture& capture_;
    logs::LogBuilder& log_;
    NcclSteps& nccl_;
    std::array<Ref<Attribute>, kernel_details.size()> details_;
    io::ExternalSort<Correlated> correlated_;
    /// They wait until the calls that they serve are known.
    io::ScratchArray<Kernel> nccl_kernels_;
    std::map<Pid, std::set<logs::ProcessId>> nccl_devices_;
};

} // namespace

void read_cuda(Capture& capture, NcclSteps& nccl) {
    CudaReader(capture, nccl).read();
}

} // namespace froom::sources::nsight
