#pragma once

#include "io/external_sort.hpp"
#include "sources/nsight/capture.hpp"

namespace froom::sources::nsight {

/// What a call of NCCL says in its NVTX payload.
struct NcclCall {
    /// The same on all ranks. 0 in older releases.
    std::uint64_t comm = 0;
    std::uint64_t bytes = 0;
    /// These two count within the communicator.
    std::uint32_t root = undefined32;
    std::uint32_t member = undefined32;
    /// Nothing for a send or receive.
    std::optional<OTF2_CollectiveOp> op;
};

/// The calls of CUDA, and the kernels, copies and fills that they launch.
class Cuda {
public:
    explicit Cuda(Capture& capture) : capture_(capture), log_(capture.log) {}

    /// Before `read`.
    void add(logs::TrackId thread, Nanoseconds time, const NcclCall& call) { nccl_.add({thread, time, none, call}); }
    void read();

private:
    static constexpr std::uint64_t none = undefined64;
    static constexpr std::size_t detail_count = 9;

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
        std::array<std::optional<std::int64_t>, detail_count> details;
    };
    /// A call of NCCL, or the launch of one of its kernels.
    struct NcclStep {
        logs::TrackId thread{};
        Nanoseconds time = 0;
        std::uint64_t kernel = none;
        NcclCall call;
        [[nodiscard]] auto key() const { return std::tie(thread, time, kernel, call.comm, call.bytes); }
        friend bool operator<(const NcclStep& a, const NcclStep& b) { return a.key() < b.key(); }
    };

    void read_calls();
    void read_kernels();
    void read_memory_work();
    void read_work(const std::string& table, std::vector<std::string_view> columns,
                   const std::function<std::uint64_t(const Row&, const Timed&, logs::TrackId)>& add);
    void describe(const Kernel& kernel);
    void tie_launches();
    void add_nccl_kernels();
    void add_nccl_kernel(const Kernel& kernel, Nanoseconds issued, NcclCall call);

    Capture& capture_;
    logs::LogBuilder& log_;
    std::array<Ref<Attribute>, detail_count> details_;
    io::ExternalSort<Correlated> correlated_;
    /// They wait until the calls that they serve are known.
    io::ScratchArray<Kernel> nccl_kernels_;
    io::ExternalSort<NcclStep> nccl_;
    std::map<Pid, std::set<logs::ProcessId>> nccl_devices_;
};

} // namespace froom::sources::nsight
