"""The profiles of a PyTorch job's ranks make one run, with collectives across them."""

import json
import os
import tempfile
import unittest
from pathlib import Path
from typing import Any, Iterable

from harness import files_of, froom
from ranks import Ranks

DATA = Path(os.environ["FROOM_SHARED"]) / "data"
Event = dict[str, Any]


def call(name: str, start: int, length: int, tid: int = 1, **args: Any) -> Event:
    return {"ph": "X", "cat": "cpu_op", "name": name, "pid": 1, "tid": tid, "ts": start, "dur": length, "args": args}


def kernel(start: int, length: int, args: dict[str, Any]) -> Event:
    return call("ncclDevKernel_Generic(x)", start, length, 7, stream=7, **args) | {"cat": "kernel", "pid": 0}


def named(name: str, group: str, **more: Any) -> dict[str, Any]:
    return {"Collective name": name, "Process Group Name": group, "dtype": "BFloat16", "In msg nelems": 10,
            "Out msg nelems": 20, **more}


def gloo_steps(steps: Iterable[int], late: int = 0) -> list[Event]:
    shapes: dict[str, Any] = {"Input Dims": [[5, 2]], "Input type": ["float"]}
    return [event for step in steps
            for event in (call(f"ProfilerStep#{step}", late + step * 1000, 1000),
                          call("gloo:all_reduce", late + step * 1000 + 500, 100, 2 + step % 2, **shapes))]


class Pytorch(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def profile(self, name: str, rank: int, events: list[Event], groups: Any = None) -> Path:
        config = [{"pg_name": key, "backend_config": "cpu:gloo,cuda:nccl", "ranks": ranks}
                  for key, ranks in (groups or {"0": [0, 1, 2, 3]}).items()]
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"schemaVersion": 1, "baseTimeNanoseconds": 1790000000 * 10**9,
                                    "distributedInfo": {"rank": rank, "world_size": 4, "pg_config": config},
                                    "traceEvents": events}))
        return path

    def merge(self, *arguments: object) -> Ranks:
        return Ranks(self.folder / f"out{len(list(self.folder.iterdir()))}", *arguments)

    def test_only_common_steps_are_paired_whatever_the_clocks(self) -> None:
        files = [self.profile("tb/a.json", 3, gloo_steps(range(2, 6))),
                 self.profile("tb/b.json", 1, gloo_steps(range(4, 9), late=300))]
        job = self.merge(*files, "--threads", 1)
        self.assertEqual(job.communicators(), {"Process group 0": [1, 3]})
        for rank in (1, 3):
            self.assertEqual([(name, end.size_sent) for name, end in job.of_kind("MpiCollectiveEnd", "tb", rank)],
                             [("gloo:all_reduce", 40)] * 2)
        times = [job.of_kind("MpiCollectiveEnd", "tb", rank)[0][1].time for rank in (1, 3)]
        self.assertEqual(times[0] - times[1], 300_000)
        self.assertRegex(job.said, "kept as plain calls: .*2 in a.*3 in b|kept as plain calls: .*3 in b.*2 in a")
        self.assertEqual(files_of(self.merge(*files, "--threads", 3).output), files_of(job.output))
        self.assertEqual(list(self.merge(job.output, "--keep-ranks", 3).events), [("tb", 3)])

    def test_without_steps_shifted_sequences_are_paired_by_time(self) -> None:
        def calls(numbers: range) -> list[Event]:
            return [call("gloo:barrier", number * 1000, 100) for number in numbers]
        job = self.merge(self.profile("tb/a.json", 0, calls(range(6))),
                         self.profile("tb/b.json", 1, calls(range(1, 7))))
        first, second = ([end.time for _, end in job.of_kind("MpiCollectiveEnd", "tb", rank)] for rank in (0, 1))
        self.assertEqual((len(first), first), (5, second))

    def test_each_job_and_each_cycle_is_a_run(self) -> None:
        job = self.merge(*(self.profile(f"{folder}/{folder}{rank}-{first}.json", rank, gloo_steps([first]))
                           for rank in (0, 1) for folder, first in (("x", 1), ("y", 1), ("x", 9))))
        self.assertEqual(job.communicators(), {f"{run}: Process group 0": [0, 1] for run in ("x", "y", "x-2")})
        self.assertEqual(job.counts["MpiCollectiveEnd"], 6)

    def test_kernels_are_collectives_and_messages_of_their_groups(self) -> None:
        def events(rank: int) -> list[Event]:
            host: dict[str, Any] = {"External id": 5, "Rank": 1}
            way = named("recv", "0", **{"Src Rank": 0}) if rank else named("send", "0", **{"Dst Rank": 3})
            return [call("record_param_comms", 1, 1, **host),
                    kernel(10, 10, named("broadcast", f"pair{rank // 2}", **{"External id": 5})),
                    kernel(20, 10, named("_allgather_base", "0")), *[kernel(30, 5, way)] * (rank in (0, 3))]
        job = self.merge(*(self.profile(f"tb/{rank}.json", rank, events(rank),
                                        {"0": [0, 1, 2, 3], f"pair{rank // 2}": [rank & 2, rank | 1]})
                           for rank in range(4)))
        self.assertEqual(job.communicators(), {"Process group 0": [0, 1, 2, 3], "Process group pair0": [0, 1],
                                               "Process group pair1": [2, 3]})
        self.assertEqual([(str(end.collective_op), end.root, end.size_sent, end.size_received)
                          for _, end in job.of_kind("MpiCollectiveEnd", "tb", 2)],
                         [("CollectiveOp.BCAST", 1, 0, 40), ("CollectiveOp.ALLGATHER", 2**32 - 1, 20, 40)])
        self.assertEqual([type(event).__name__ for _, event in job.events["tb", 3][-7:]],
                         ["Enter", "MpiCollectiveBegin", "MpiCollectiveEnd", "Leave", "Enter", "MpiRecv", "Leave"])
        self.assertEqual(job.of_kind("MpiSend", "tb", 0)[0][1].receiver, 3)

    def test_the_rank_is_the_python_thread_whatever_is_sorted_before_it(self) -> None:
        order = [{"ph": "M", "name": "process_sort_index", "pid": 1, "args": {"sort_index": 1}},
                 {"ph": "M", "name": "thread_sort_index", "pid": 1, "tid": -5, "args": {"sort_index": -5}},
                 {"ph": "i", "name": "Record Window End", "pid": "", "tid": "", "ts": 50}]
        job = self.merge(self.profile("tb/a.json", 0, [*order, call("helper", 1, 2, -5), call("forward", 0, 40),
                                                       kernel(5, 5, {})]))
        first, *_, stream = job.definitions.locations
        self.assertEqual((first.name, stream.group.creating_location_group.name), ("Thread 1", "Process 1"))

    @unittest.skipUnless(DATA.is_dir(), "no public samples")
    def test_real_profiles(self) -> None:
        job = self.merge(*sorted((DATA / "pytorch/ddp-gloo-4").iterdir()))
        self.assertEqual(job.communicators(), {"Process group 0": [0, 1, 2, 3]})
        self.assertEqual([end.size_sent for _, end in job.of_kind("MpiCollectiveEnd", "ddp-gloo-4", 2)], [66048] * 8)
        froom("verify", job.output, "--strict")
        # These two were thinned out. Of their ten kernels each, five end together.
        sampled = self.merge(*DATA.glob("chrome/kineto_rank*"))
        self.assertEqual(sampled.counts["MpiCollectiveEnd"], 10)


if __name__ == "__main__":
    unittest.main()
