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

/// A call of NCCL, or the launch of one of its kernels.
struct NcclStep {
    logs::TrackId thread{};
    Nanoseconds time = 0;
    std::uint64_t kernel = undefined64;
    NcclCall call;
    [[nodiscard]] auto key() const { return std::tie(thread, time, kernel, call.comm, call.bytes); }
    friend bool operator<(const NcclStep& a, const NcclStep& b) { return a.key() < b.key(); }
};

using NcclSteps = io::ExternalSort<NcclStep>;

/// Reads the ranges, marks and names of NVTX, and adds the calls of NCCL to `nccl`.
void read_nvtx(Capture& capture, NcclSteps& nccl);
/// Reads the tables of MPI as calls, with their messages, requests and collectives.
void read_mpi(Capture& capture);
/// Reads the calls of CUDA, and the kernels, copies and fills that they launch. `nccl` has what `read_nvtx` found.
void read_cuda(Capture& capture, NcclSteps& nccl);

} // namespace froom::sources::nsight
