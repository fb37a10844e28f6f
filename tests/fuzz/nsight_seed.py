"""Writes a small export with a row of each kind, as a seed for nsight_fuzz."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "support"))
from nsight import Export  # noqa: E402

export = Export(environment="RANK=1")
export.add("MPI_RANKS", globalTid=export.thread(), rank=0)
export.add("MPI_COMMUNICATORS", rank=0, timestamp=1, commHandle=1, localRank=0, size=2)
export.mpi("P2P", "MPI_Irecv", 10, 20, commHandle=1, remoteRank=0, tag=0, size=8, requestHandle=1)
export.mpi("COLLECTIVES", "MPI_Ibcast", 20, 30, commHandle=1, rootRank=0, size=8, requestHandle=2)
for request in (1, 2):
    export.mpi("START_WAIT", "MPI_Waitall", 30, 40, requestHandle=request)
export.nccl("ncclCommInitRank", 1000, 7, 2, 0)
export.nccl("ncclBroadcast", 2000, 7, 64, 1)
export.kernel("ncclDevKernel_Broadcast(x)", 3000, 4000, launch=2100)
export.nvtx("aten::mm, seq = 1, op_id = 2", 5000, None)
export.work("MEMCPY", 5000, 6001, bytes=8, copyKind=1)
export.write(Path(sys.argv[1]))
