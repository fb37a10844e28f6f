#pragma once

#include "sources/nsight/cuda.hpp"

namespace froom::sources::nsight {

/// Reads the ranges, marks and names of NVTX, and hands the calls of NCCL on to `cuda`.
void read_nvtx(Capture& capture, Cuda& cuda);

} // namespace froom::sources::nsight
