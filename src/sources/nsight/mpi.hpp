#pragma once

#include "sources/nsight/capture.hpp"

namespace froom::sources::nsight {

/// Reads the tables of MPI as calls, with their messages, requests and collectives.
void read_mpi(Capture& capture);

} // namespace froom::sources::nsight
