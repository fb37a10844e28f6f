"""What `analyze` says of GPUs, of a PyTorch job's steps, and of energy."""

import json
import os
import tempfile
import unittest
from pathlib import Path
from typing import Any

from harness import froom
from nsight import EPOCH, Export

DATA = Path(os.environ["FROOM_SHARED"]) / "data"
MS = 10**6


def analysis(*arguments: object) -> Any:
    return json.loads(froom("analyze", *arguments, "--json").stdout)


def milliseconds(entry: dict[str, Any], *keys: str) -> list[float]:
    return [round(entry[key] * 1000, 6) for key in keys]


class Resources(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def profile(self, name: str, calls: list[tuple[str, float, float]], **members: Any) -> Path:
        """Calls have a start and a length in ms."""
        path = self.folder / name
        path.write_text(json.dumps({"baseTimeNanoseconds": EPOCH, **members, "traceEvents": [
            {"ph": "X", "name": call, "pid": 1, "tid": 1, "ts": start * 1000, "dur": length * 1000}
            for call, start, length in calls]}))
        return path

    def test_a_gpu_computes_communicates_or_waits_for_its_host(self) -> None:
        export = Export()
        export.kernel("gemm", 10 * MS, 30 * MS)
        export.kernel("ncclDevKernel_AllReduce(x)", 25 * MS, 40 * MS, streamId=9)
        export.kernel("gemm", 100 * MS, 110 * MS)
        export.nvtx("ProfilerStep#1", 0, 120 * MS)
        export.nvtx("load", 5 * MS, 90 * MS)
        export.nvtx("decode", 50 * MS, 57 * MS)
        export.call("fread", 60 * MS, 63 * MS, table="OSRT_API", thread=1)
        export.call("poll", 70 * MS, 99 * MS, table="OSRT_API", thread=1)
        path = export.write(self.folder / "gpu.sqlite")
        result = analysis(path, "--threads", 1)
        [gpu] = result["gpus"]
        self.assertEqual(milliseconds(gpu, "seconds", "busy_seconds", "only_communicating_seconds", "idle_seconds"),
                         [100, 40, 10, 60])
        self.assertEqual([(call["region"], *milliseconds(call, "seconds")) for call in gpu["host_while_idle"]],
                         [("load", 40), (None, 10), ("decode", 7), ("fread", 3)])
        self.assertIn("The GPU is idle for 60% of the time, mostly while the host is in load.", result["verdict"])
        self.assertEqual(analysis(path, "--threads", 3), result)

    def test_a_watchdog_that_ends_last_is_not_on_the_critical_path(self) -> None:
        export = Export()
        export.kernel("gemm", 2 * MS, 90 * MS, launch=MS)
        export.call("cudaDeviceSynchronize", 3 * MS, 91 * MS)
        for start in (5 * MS, 95 * MS):
            export.call("cudaEventQuery", start, start + 1001, thread=1)
        self.assertEqual(analysis(export.write(self.folder / "gpu.sqlite"))["critical_path"][0]["region"], "gemm")

    def test_only_a_rank_that_stands_out_is_the_straggler(self) -> None:
        def job(loads: list[int]) -> list[Path]:
            ready = max(loads)
            return [self.profile(f"{rank}.json", [
                call for step, at in enumerate((0, 100)) for call in (
                    (f"ProfilerStep#{step}", at, 100 - 10 * step), ("load", at, load),
                    ("gloo:all_reduce", at + load, ready + 5 - load), ("update", at + ready + 5, 85 - ready))],
                distributedInfo={"rank": rank, "world_size": len(loads)}) for rank, load in enumerate(loads)]

        [steps] = analysis(*job([10, 60, 11]))["steps"]
        self.assertEqual([(step["name"], *milliseconds(step, "seconds")) for step in steps["times"]],
                         [("ProfilerStep#0", 100), ("ProfilerStep#1", 90)])
        self.assertEqual((steps["straggler"]["rank"], steps["straggler"]["region"]), (1, "load"))
        self.assertIsNone(analysis(*job([59, 60, 59]))["steps"][0]["straggler"])

    def test_a_run_has_the_energy_of_its_hosts_while_it_ran(self) -> None:
        runs = [self.profile("first.json", [("solve", 0, 4000)], host_name="n01"),
                self.profile("second.json", [("train", 5500, 3000)], host_name="n02")]
        table = self.folder / "power.csv"
        table.write_text("time,host,gpu,draw [mW],power.limit [W],spent [J]\n" + "".join(
            f"{EPOCH // 10**9 + at},{host},{gpu},{(100 if host == 'n01' else 10 * at) * 1000},700,{50 * at}\n"
            for at in range(12) for host in ("n01", "n02", "n03") for gpu in (0, 1)))
        result = analysis(*runs, "--metrics", table, "--threads", 1)
        self.assertEqual([(row["run"], row["metric"], row["sensors"], round(row["joules"]), round(row["mean_watts"]))
                          for row in result["energy"]],
                         [(0, "draw", 2, 800, 200), (0, "spent", 2, 400, 100),
                          (1, "draw", 2, 390, 130), (1, "spent", 2, 300, 100)])
        self.assertEqual(analysis(*runs, "--metrics", table, "--threads", 3), result)
        table.write_text("time,power [W]\n" + "".join(f"{EPOCH // 10**9 + at},80\n" for at in range(2)))
        self.assertRegex(froom("analyze", *runs, "--metrics", table).stdout,
                         r"first +160 J +80.0 W +by power, during only 50% of the run, matched by time")

    @unittest.skipUnless(DATA.is_dir(), "no public samples")
    def test_the_load_is_told_in_the_terms_of_each_kind_of_run(self) -> None:
        self.assertIn("ranks are even, but not their threads", analysis(DATA / "otf2/casita-cuda-simple")["verdict"])
        self.assertIn("runs 2.2 tasks at once", analysis(DATA / "spark/dynalloc.zstd")["verdict"])
        self.assertIn("all of RUNNING counts as work", " ".join(analysis(DATA / "flink/batch-2.2.json")["caveats"]))

    @unittest.skipUnless(DATA.is_dir(), "no public samples")
    def test_real_profiles(self) -> None:
        for name, idle in {"kineto_rank0": 55.2, "kineto_rank1": 52.9, "kineto_b200": 86.3, "kineto_ns": 1.6}.items():
            [gpu] = [gpu for gpu in analysis(*DATA.glob(f"chrome/{name}.*"))["gpus"] if gpu["seconds"]]
            self.assertEqual(round(100 * gpu["idle_seconds"] / gpu["seconds"], 1), idle)
            self.assertAlmostEqual(sum(call["seconds"] for call in gpu["host_while_idle"]), gpu["idle_seconds"])
        self.assertNotIn("idle", analysis(DATA / "chrome/rocprof.json.gz")["verdict"])
        self.assertRegex(froom("analyze", DATA / "pytorch/ddp-gloo-4").stdout,
                         "The straggler is rank 2.* in load_batch")


if __name__ == "__main__":
    unittest.main()
