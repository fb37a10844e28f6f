"""The tables that are written on request, the devices and the folded stacks, of runs whose every number is known."""

import json
import tempfile
import unittest
from pathlib import Path

import h5py
import otf2
import pandas as pd

from harness import froom

ON_REQUEST = "attributes,collectives,io,transfers,callpaths,callpath_profile"


def write_run(folder):
    """Two ranks. Both reach `solve` by two paths; rank 0 also does I/O and one-sided transfers."""
    with otf2.writer.open(str(folder), timer_resolution=10**9) as trace:
        define = trace.definitions
        host = define.system_tree_node("n01")
        threads = [define.location("Master", group=define.location_group(f"Rank {rank}", system_tree_parent=host))
                   for rank in range(2)]
        define.group("", group_type=otf2.GroupType.COMM_LOCATIONS, paradigm=otf2.Paradigm.MPI, members=threads)
        world = define.comm("world", define.group("all", group_type=otf2.GroupType.COMM_GROUP,
                                                  paradigm=otf2.Paradigm.MPI, members=threads))
        main, step, solve = (define.region(name) for name in ("main", "step;\n1", "solve"))
        size, shape = define.attribute("size", type=otf2.Type.INT64), define.attribute("shape", type=otf2.Type.STRING)
        posix = define.io_paradigm("POSIX", "POSIX I/O", otf2.IoParadigmClass.SERIAL, otf2.IoParadigmFlag.NONE)
        handle = define.io_handle("3", file=define.io_regular_file("/data/out", scope=host), io_paradigm=posix)
        window = define.rma_win("halo", world)
        for rank, thread in enumerate(threads):
            events = trace.event_writer_from_location(thread)
            events.enter(0, main)
            events.enter(10, step)
            events.enter(20, solve, attributes={size: -rank, shape: "=2x3"})
            events.leave(30 + rank, solve)
            events.leave(40, step, attributes={size: 7})
            events.enter(50, solve)
            events.leave(55, solve)
            events.non_blocking_collective_request(60, 9)
            events.mpi_collective_begin(61 + rank)
            events.mpi_collective_end(65, otf2.CollectiveOp.BCAST, world, 1, 8 * rank, 8 - 8 * rank)
            events.non_blocking_collective_complete(70, otf2.CollectiveOp.ALLREDUCE, world, 2**32 - 1, 4, 4, 9)
            if rank == 0:
                plain = otf2.IoOperationFlag.NONE
                events.io_operation_begin(71, handle, otf2.IoOperationMode.WRITE, plain, 100, 1)
                events.io_operation_begin(72, handle, otf2.IoOperationMode.READ, plain, 50, 2)
                events.io_operation_cancelled(73, handle, 2)
                events.io_operation_complete(74, handle, 90, 1)
                events.rma_put(80, window, 1, 16, 1)
                events.rma_get(81, window, 0, 32, 2)
                events.rma_atomic(82, window, 1, otf2.RmaAtomicType.SWAP, 4, 2, 3)
                events.rma_op_complete_non_blocking(83, window, 2)
                events.rma_op_complete_blocking(84, window, 1)
            events.leave(100, main)


def write_profile(path, rank):
    """PyTorch's profile of a rank whose GPU is busy for 4 of 10 microseconds, on two streams."""
    def event(category, name, pid, tid, start, length, **arguments):
        return dict(ph="X", cat=category, name=name, pid=pid, tid=tid, ts=start, dur=length, args=arguments)

    path.write_text(json.dumps({"distributedInfo": {"backend": "nccl", "rank": rank, "world_size": 4}, "traceEvents": [
        event("user_annotation", "ProfilerStep#1", 77, 77, 0, 30),
        event("cpu_op", "aten::mm", 77, 77, 1, 2),
        event("cuda_runtime", "cudaDeviceSynchronize", 77, 77, 4, 20),
        event("gpu_user_annotation", "forward", 0, 7, 5, 20),
        event("kernel", "gemm", 0, 7, 10, 2, device=0, stream=7),
        event("kernel", "ncclDevKernel_AllReduce", 0, 8, 11, 2, device=0, stream=8),
        event("gpu_memcpy", "Memcpy DtoH", 0, 7, 19, 1, device=0, stream=7)]}))


class Tables(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        write_run(cls.folder / "run")
        write_profile(cls.folder / "torch.json", 2)

    def export(self, name, *options, source="run"):
        self.said = froom("export", self.folder / source, "-o", self.folder / name, "--no-sync", *options).stderr
        return self.folder / name

    def rows(self, table, columns, source="run"):
        frame = pd.read_csv(self.export("table.csv", "--tables", table, source=source)).fillna("")
        return list(frame[columns.split()].itertuples(index=False, name=None))

    def test_attributes_of_enter_and_leave_name_their_call(self):
        self.assertEqual(sorted(self.rows("attributes", "call start_ns location name text number")), [
            (1, 10, 0, "size", "", 7), (2, 20, 0, "shape", "'=2x3", ""), (2, 20, 0, "size", "", 0),
            (5, 10, 1, "size", "", 7), (6, 20, 1, "shape", "'=2x3", ""), (6, 20, 1, "size", "", -1)])

    def test_collectives_are_numbered_in_the_order_of_their_posting(self):
        self.assertEqual(self.rows("collectives", "location sequence operation start_ns end_ns root bytes_sent"), [
            (0, 0, "allreduce", 60, 70, -1, 4), (0, 1, "bcast", 61, 65, 1, 0),
            (1, 0, "allreduce", 60, 70, -1, 4), (1, 1, "bcast", 62, 65, 1, 8)])

    def test_io_has_files_and_bytes(self):
        self.assertEqual(self.rows("io", "start_ns end_ns operation file paradigm bytes_requested bytes completed"), [
            (71, 74, "write", "/data/out", "POSIX", 100, 90, 1), (72, 73, "read", "/data/out", "POSIX", 50, 0, 0)])

    def test_transfers_have_targets_and_completions(self):
        columns = "start_ns end_ns target operation window bytes_sent bytes_received completed"
        self.assertEqual(self.rows("transfers", columns), [
            (80, 84, 1, "put", "halo", 16, 0, 1), (81, 83, 0, "get", "halo", 0, 32, 1),
            (82, 82, 1, "atomic", "halo", 4, 2, 0)])
        self.assertIn("does not complete: 1", self.said)

    def test_call_paths_keep_the_callers_apart(self):
        self.assertEqual(self.rows("callpaths", "id parent region_name"),
                         [(0, -1, ""), (1, 0, "main"), (2, 1, "step;\n1"), (3, 2, "solve"), (4, 1, "solve")])
        self.assertEqual(self.rows("callpath_profile", "location callpath_name inclusive_ns exclusive_ns")[4:], [
            (1, "main", 100, 65), (1, "main;step: 1", 30, 19), (1, "main;step: 1;solve", 11, 11),
            (1, "main;solve", 5, 5)])

    def test_folded_stacks_sum_the_exclusive_time_of_all_locations(self):
        self.assertEqual(self.export("run.folded").read_text(),
                         "main 130\nmain;step: 1 39\nmain;step: 1;solve 21\nmain;solve 10\n")

    def test_they_are_written_only_when_named_and_alike_on_any_number_of_ranks(self):
        with h5py.File(self.export("default.h5")) as file:
            self.assertEqual(set(file) & set(ON_REQUEST.split(",")), set())
        alone, together = (self.export(f"{threads}.h5", "--tables", ON_REQUEST, "--threads", threads)
                           for threads in (1, 3))
        self.assertEqual(alone.read_bytes(), together.read_bytes())
        with h5py.File(alone) as file:
            self.assertEqual(file["collectives/root"][:].tolist(), [2**64 - 1, 1] * 2)
            self.assertEqual(file["io/file"].asstr()[:].tolist(), ["/data/out"] * 2)

    def test_a_chrome_trace_keeps_its_categories_and_arguments(self):
        shapes = {"Input Dims": [[8, 3], []], "exact": 2**60 + 1, "note": "[1]"}
        (self.folder / "log.json").write_text(json.dumps([
            dict(ph="X", cat="cpu_op", name="aten::mm", pid=1, tid=1, ts=0, dur=5, args=shapes),
            dict(ph="i", cat="cpu_instant_event", name="[memory]", pid=1, tid=1, ts=1, args=dict(Bytes=-4)),
            dict(ph="B", cat="python", name="f", pid=1, tid=1, ts=6, args=dict(a=1)),
            dict(ph="E", pid=1, tid=1, ts=7, args=dict(b=0.5))]))
        events = json.loads(self.export("again.json", source="log.json").read_text())["traceEvents"]
        self.assertEqual([(event["name"], event["cat"], event["args"]) for event in events if event["ph"] != "M"], [
            ("aten::mm", "cpu_op", shapes), ("[memory]", "cpu_instant_event", dict(Bytes=-4)),
            ("f", "python", dict(a=1, b=0.5))])

    def test_a_device_is_busy_once_and_not_by_annotations(self):
        self.assertEqual(self.rows("devices", "name rank span_ns busy_ns", "torch.json"), [("GPU 0", 2, 10000, 4000)])

    def test_locations_have_ranks_and_regions_activities(self):
        self.assertEqual(set(self.rows("locations", "run rank mpi_rank", "torch.json")), {(0, 2, -1)})
        self.assertEqual(dict(self.rows("regions", "name activity", "torch.json")), {
            "ProfilerStep#1": "annotation", "forward": "annotation", "aten::mm": "work", "gemm": "work",
            "cudaDeviceSynchronize": "synchronisation", "ncclDevKernel_AllReduce": "communication",
            "Memcpy DtoH": "communication"})


if __name__ == "__main__":
    unittest.main()
