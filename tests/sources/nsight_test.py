"""Exports of Nsight Systems: devices and launches, NVTX, MPI and NCCL across files, and damage."""

import gzip
import json
import os
import sqlite3
import tempfile
import unittest
from contextlib import closing
from pathlib import Path
from typing import Any

from harness import files_of, froom
from nsight import EPOCH, Export
from ranks import Ranks

DATA = Path(os.environ["FROOM_SHARED"]) / "data"
WORLD, SPLIT = 0x7F00, 0x7F80
NO_ROOT = 2**32 - 1


def mpi_rank(rank: int) -> Export:
    """One of four ranks. Ranks 3 and 1 are the members 0 and 1 of a split, and so are 2 and 0."""
    export = Export(pid=500 - rank, host=f"n{rank // 2}")
    export.add("MPI_RANKS", globalTid=export.thread(), rank=rank)
    export.add("MPI_COMMUNICATORS", rank=rank, timestamp=1, commHandle=WORLD + rank, parentHandle=0, localRank=rank,
               size=4, groupRoot=0, groupRootUid=0)
    export.add("MPI_COMMUNICATORS", rank=rank, timestamp=2, commHandle=SPLIT, parentHandle=WORLD + rank,
               localRank=1 - rank // 2, size=2, groupRoot=2 + rank % 2, groupRootUid=1)
    export.mpi("OTHER", "MPI_Init", 1, 1001)
    return export


def everywhere(job: Ranks, kind: str) -> list[tuple[str, Any]]:
    return [entry for run, rank in job.events for entry in job.of_kind(kind, run, rank)]


class Nsight(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def merge(self, *arguments: object) -> Ranks:
        return Ranks(self.folder / f"out{len(list(self.folder.iterdir()))}", *arguments)

    def files(self, exports: list[Export]) -> list[Path]:
        return [export.write(self.folder / f"job/report{number}.sqlite") for number, export in enumerate(exports)]

    def story(self, job: Ranks, rank: int) -> list[tuple[str, str]]:
        return [(call, type(event).__name__) for call, event in job.events["job", rank]
                if type(event).__name__ not in ("Enter", "Leave")]

    def test_work_is_tied_to_the_launch_of_its_own_process(self) -> None:
        export = Export()
        for export.pid in (100, 200):
            export.call("cudaGraphLaunch", 1000, 2001, correlationId=1)
            export.call("cudaGraphLaunch_v10000", 1000 + export.pid, 1900, correlationId=1)
            export.work("GRAPH_TRACE", 3000, 4000, correlationId=1, graphId=2)
            export.work("MEMCPY", 4000, 5000, correlationId=1, bytes=64, copyKind=1, srcKind=1, dstKind=2)
            export.work("MEMSET", 5000, 6000, correlationId=9, bytes=8, memKind=2)
        job = self.merge(export.write(self.folder / "two.sqlite"))
        for rank in (0, 1):
            self.assertEqual([call for call, _ in job.of_kind("MpiSend", None, rank)], ["cudaGraphLaunch_v10000"] * 2)
        received = [call for call, _ in everywhere(job, "MpiRecv")]
        self.assertCountEqual(received, ["CUDA graph", "Memcpy HtoD (Pinned -> Device)"] * 2)
        self.assertEqual([group.creating_location_group.name for group in job.definitions.location_groups
                          if group.name == "GPU 0"], ["Process 100", "Process 200"])
        self.assertRegex(job.said, r"2 .*launch was not recorded|launch was not recorded.*2")

    def test_nvtx_ranges_keep_their_ids_as_attributes(self) -> None:
        export = Export()
        for number in range(3):
            export.nvtx(f"aten::mm, seq = 4, op_id = {number}, sizes = [[2, 3]]", 1001 + number * 1000,
                        1500 + number * 1000)
        export.nvtx("epoch", 1200, 2200, kind=60, uint64Value=5)
        export.nvtx("checkpoint", 2000, None, kind=34)
        export.nvtx("forever", 2700, None)
        export.nvtx("reversed", 2700, 2600)
        export.call("poll", 1000, 4000, table="OSRT_API", thread=1)
        export.add("SCHED_EVENTS", start=1)
        job = self.merge(export.write(self.folder / "nvtx.sqlite"))
        self.assertEqual([(location.name, job.properties[location].get("FROOM::ROLE"))
                          for location in job.definitions.locations],
                         [("Thread 100", None), ("Thread 101", 1), ("NVTX ranges", 4)])
        self.assertEqual(sorted(region.name for region in job.definitions.regions),
                         ["aten::mm", "epoch", "forever", "poll"])
        first = next(event for call, event in job.of_kind("Enter", None, None) if call == "aten::mm")
        self.assertEqual({key.name: value for key, value in first.attributes.items()},
                         {"seq": 4, "op_id": 0, "sizes": "[[2, 3]]"})
        self.assertEqual((job.counts["Enter"], job.counts["ParameterString"]), (6, 1))
        for words in ("still open", "reversed or out of range", "SCHED_EVENTS"):
            self.assertIn(words, job.said)

    def test_mpi_ranks_of_several_files_exchange_messages(self) -> None:
        exports = [mpi_rank(rank) for rank in range(4)]
        for rank, export in enumerate(exports):
            world: dict[str, Any] = {"commHandle": WORLD + rank, "tag": 3, "size": 80}
            export.mpi("P2P", "MPI_Irecv", 2000, 2100, remoteRank=(rank - 1) % 4, requestHandle=11, **world)
            export.mpi("P2P", "MPI_Isend", 2100, 2200, remoteRank=(rank + 1) % 4, requestHandle=12, **world)
            export.mpi("COLLECTIVES", "MPI_Iallreduce", 2200, 2300, requestHandle=13, **world)
            for request in (11, 12, 13):
                export.mpi("START_WAIT", "MPI_Waitall", 2300, 3000, requestHandle=request)
            export.mpi("P2P", "MPI_Sendrecv", 3000, 4000, commHandle=SPLIT, tag=0, size=4, remoteRank=rank // 2)
            export.mpi("COLLECTIVES", "MPI_Bcast", 4000, 5000, commHandle=SPLIT, rootRank=0, size=16)
            export.mpi("P2P", "MPI_Send", 5000, 5100, remoteRank=-2, **world)
        files = self.files(exports[::-1])
        job = self.merge(*files, "--threads", 1)
        self.assertEqual(job.communicators(), {"MPI_COMM_WORLD": [0, 1, 2, 3], "MPI communicator 2.1": [2, 0],
                                               "MPI communicator 3.1": [3, 1]})
        self.assertEqual(self.story(job, 1), [
            ("MPI_Irecv", "MpiIrecvRequest"), ("MPI_Isend", "MpiIsend"),
            ("MPI_Iallreduce", "NonBlockingCollectiveRequest"),
            ("MPI_Waitall", "MpiIrecv"), ("MPI_Waitall", "MpiIsendComplete"),
            ("MPI_Waitall", "NonBlockingCollectiveComplete"),
            ("MPI_Sendrecv", "MpiSend"), ("MPI_Sendrecv", "MpiRecv"),
            ("MPI_Bcast", "MpiCollectiveBegin"), ("MPI_Bcast", "MpiCollectiveEnd")])
        self.assertEqual(job.counts["Enter"], 4 * 8)
        self.assertEqual([(end.root, end.size_sent, end.size_received) for rank in (1, 3)
                          for _, end in job.of_kind("MpiCollectiveEnd", "job", rank)], [(0, 0, 16), (0, 16, 16)])
        froom("verify", job.output, "--strict")
        self.assertEqual(files_of(self.merge(*files, "--threads", 3).output), files_of(job.output))
        some = self.merge(*files[1:3])
        self.assertEqual((some.counts["MpiIsend"], some.counts["MpiIrecv"], some.counts["MpiSend"]), (1, 1, 0))
        froom("verify", some.output, "--strict")

    def test_analyze_sees_a_late_sender_across_files(self) -> None:
        sender, receiver = mpi_rank(0), mpi_rank(1)
        sender.nvtx("pack", 1001, 8001)
        sender.mpi("P2P", "MPI_Send", 8001, 8101, commHandle=WORLD, remoteRank=1, tag=0, size=8)
        receiver.mpi("P2P", "MPI_Recv", 2001, 8201, commHandle=WORLD + 1, remoteRank=0, tag=0, size=8)
        result = json.loads(froom("analyze", *self.files([sender, receiver]), "--json").stdout)
        self.assertEqual([(wait["kind"], round(wait["seconds"] * 1e9)) for wait in result["waits"]],
                         [("late_sender", 6000)])
        self.assertIn("pack on rank 0", result["verdict"])

    def test_requests_that_persist_or_end_unseen_stay_matched(self) -> None:
        sender, receiver = mpi_rank(0), mpi_rank(1)
        sender.mpi("P2P", "MPI_Send_init", 1500, 1600, commHandle=WORLD, remoteRank=1, tag=0, size=8, requestHandle=1)
        for start in (2000, 3000):
            sender.mpi("START_WAIT", "MPI_Start", start, start + 100, requestHandle=1)
            sender.mpi("START_WAIT", "MPI_Wait", start + 200, start + 300, requestHandle=1)
            receiver.mpi("P2P", "MPI_Irecv", start, start + 100, commHandle=WORLD + 1, remoteRank=0, tag=0, size=8,
                         requestHandle=5)
        receiver.mpi("START_WAIT", "MPI_Wait", 3200, 3300, requestHandle=5)
        job = self.merge(*self.files([sender, receiver]))
        self.assertEqual(self.story(job, 0), [("MPI_Start", "MpiIsend"), ("MPI_Wait", "MpiIsendComplete")] * 2)
        self.assertEqual(job.counts["MpiIrecv"], 2)
        self.assertIn("completion was not recorded", job.said)
        froom("verify", job.output, "--strict")

    def test_nccl_kernels_are_collectives_of_their_communicators(self) -> None:
        exports = [Export(pid=50 + rank) for rank in (1, 0)]
        for rank, export in zip((1, 0), exports):
            export.nccl("ncclCommInitRankConfig", 1001, 0xABC, 2, rank)
            export.nccl("ncclBroadcast", 2000, 0xABC, 100, 1)
            export.kernel("ncclDevKernel_Broadcast_RING_LL(x)", 3000, 9000, launch=2100)
            export.nccl("ncclAllReduce", 3000, 0xABC, 30, 0)
            export.nccl("ncclAllReduce", 4000, 0xABC, 12, 0)
            export.kernel("ncclDevKernel_Generic(x)", 9000, 12000, launch=5000)
        job = self.merge(*self.files(exports))
        self.assertEqual(job.communicators(), {"NCCL abc": [0, 1]})
        self.assertEqual([(str(end.collective_op), end.root, end.size_sent, end.size_received)
                          for _, end in job.of_kind("MpiCollectiveEnd", "job", 0)],
                         [("CollectiveOp.BCAST", 1, 0, 100), ("CollectiveOp.ALLREDUCE", NO_ROOT, 42, 42)])

    def test_the_launcher_gives_ranks_and_nothing_else(self) -> None:
        exports = [Export(environment=f"SLURM_PROCID=0;LOCAL_RANK=1;RANK={rank}") for rank in (6, 4)]
        for export in exports:
            export.add("PROCESSES", globalPid=export.thread(), name="/home/secret/train --key secret")
            export.add("PROCESSES", globalPid=7 << 24, name="secret")
            export.text("secret")
            export.kernel("ncclKernel_AllReduce_RING_LL_Sum_float(x)", 3001, 9000)
        job = self.merge(*self.files(exports))
        self.assertEqual(job.communicators(), {"NCCL": [4, 6]})
        self.assertEqual(job.counts["MpiCollectiveEnd"], 2)
        self.assertNotIn(b"secret", b"".join(files_of(job.output).values()))

    def test_a_trace_an_export_and_monitoring_share_the_wall_clock(self) -> None:
        second = 10**9
        trace = self.folder / "solver.json"
        trace.write_text(json.dumps({"host_name": "n01", "baseTimeNanoseconds": EPOCH, "traceEvents": [
            {"ph": "X", "name": "solve", "pid": 1, "tid": 1, "ts": 0, "dur": 2e6}]}))
        archive = self.merge(trace).output
        export = Export(epoch=EPOCH + 3 * second)
        export.kernel("infer", second // 2 + 7, 2 * second)
        power = self.folder / "power.csv"
        power.write_text("time,host,power [W]\n" + "".join(f"{EPOCH // second + at},n01,{at}\n" for at in range(-2, 9)))
        job = self.merge(archive, export.write(self.folder / "gpu.sqlite"), "--metrics", power)
        clock = job.definitions.clock_properties
        times = [(event.time - clock.global_offset, event.values[0]) for _, event in everywhere(job, "Metric")]
        self.assertEqual(times, [(at * second, at) for at in range(6)])
        self.assertEqual({call: event.time - clock.global_offset for call, event in everywhere(job, "Enter")},
                         {"solve": 0, "infer": 3_500_000_007})
        self.assertEqual({group.system_tree_parent.name for group in job.definitions.location_groups}, {"n01"})

    def test_damaged_and_foreign_files_are_named(self) -> None:
        def refusal(name: str, content: bytes) -> str:
            (self.folder / name).write_bytes(content)
            return froom("merge", self.folder / name, "-o", self.folder / "refused", status=1).stderr

        export = Export()
        for number in range(2000):
            export.call("cudaFree", number * 100, number * 100 + 51)
        whole = export.write(self.folder / "whole.sqlite").read_bytes()
        cut = whole[:len(whole) * 3 // 4 + 100]
        self.assertIn("cut.sqlite is cut short", refusal("cut.sqlite", cut))
        self.assertIn("cut.gz is cut short", refusal("cut.gz", gzip.compress(whole)[:-2000]))
        self.assertIn("corrupt in its table \"CUPTI_ACTIVITY_KIND_RUNTIME\"",
                      refusal("bad", cut.ljust(len(whole), b"\xff")))
        for name in ("cut.sqlite", "cut.gz", "bad"):
            said = froom("merge", self.folder / name, "-o", self.folder / f"{name}.out", "--salvage", status=3).stderr
            self.assertIn("lost", said)
            self.assertIn(self.merge(self.folder / f"{name}.out").counts["Enter"], range(500, 2000))
        self.assertRegex(refusal("my run.nsys-rep", b"NVIDIA Tegra Profiler Report 2025@1\0\1"),
                         r"nsys export --type sqlite '.*/my run.nsys-rep'")
        with closing(sqlite3.connect(self.folder / "other.db")) as other:
            other.execute("CREATE VIEW StringIds AS SELECT 1 AS id, 'a' AS value")
        self.assertIn("no export of Nsight Systems", refusal("other", (self.folder / "other.db").read_bytes()))
        self.assertFalse((self.folder / "refused").exists())

    @unittest.skipUnless(DATA.is_dir(), "no public samples")
    def test_real_exports(self) -> None:
        for name, expected in {
            "pipit-saxpy-mpi": {"kernel": 5, "gpu_memcpy": 15, "cuda_runtime": 95, "MPI": 17, "NVTX": 5, "MpiRecv": 20},
            "nsysai-h100-2gpu": {"kernel": 3442, "gpu_memcpy": 904, "gpu_memset": 22, "cuda_runtime": 5796,
                                 "NVTX": 16782},
        }.items():
            job = self.merge(DATA / f"nsys/{name}.sqlite.gz")
            self.assertEqual({kind: job.counts[kind] for kind in expected}, expected)
            froom("verify", job.output, "--strict")
            for private in (b"do-not-copy", b"systemd"):
                self.assertNotIn(private, b"".join(files_of(job.output).values()))
        self.assertEqual(sum(not call.startswith("Mem") for call, _ in everywhere(job, "MpiRecv")), 1632)


if __name__ == "__main__":
    unittest.main()
