"""`analyze` on jobs that are no single MPI run."""

import json
import tempfile
import unittest
from pathlib import Path

from harness import froom

EPOCH_US = 1_750_000_000_000_000


def call(name: str, start: int, length: int, pid: int = 1, tid: int = 1, **more: object) -> dict:
    return {"ph": "X", "name": name, "pid": pid, "tid": tid, "ts": EPOCH_US + start, "dur": length, **more}


def microseconds(shares: list[dict]) -> dict:
    return {share["region"]: round(share["seconds"] * 1e6) for share in shares}


class Jobs(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def log(self, name: str, *events: dict) -> Path:
        path = self.folder / f"{name}.json"
        path.write_text(json.dumps({"traceEvents": events}))
        return path

    def analyze(self, *arguments: object) -> dict:
        return json.loads(froom("analyze", *arguments, "--json").stdout)

    def test_the_path_goes_from_run_to_run_and_passes_over_one_beside_them(self) -> None:
        logs = [self.log("prepare", call("read", 0, 100)), self.log("solve", call("solve", 150, 300)),
                self.log("watch", call("poll_queue", 120, 200))]
        result = self.analyze(*logs)
        self.assertEqual(microseconds(result["critical_path"]), {"solve": 300, "read": 100})
        self.assertEqual([round(run["gap_before_seconds"] * 1e6) for run in result["runs"]], [0, 0, 20])
        self.assertIn("20.00 us (4%) lie between runs", froom("analyze", *logs).stdout)

    def test_a_connected_receive_waits_for_its_send(self) -> None:
        client = self.log("client", call("think", 0, 200), call("send", 200, 5))
        server = self.log("server", call("recv", 0, 210, pid=2), call("serve", 210, 50, pid=2))
        result = self.analyze(client, server, "--connect", "send=recv")
        self.assertEqual(result["waits"], [{"kind": "late_sender", "seconds": 200e-6}])
        self.assertEqual(microseconds(result["critical_path"]), {"think": 200, "serve": 50, "recv": 10})
        self.assertRegex(result["verdict"], "caused by think on .* of client")

    def test_the_verdict_tells_time_in_mpi_from_waiting_for_a_partner(self) -> None:
        client = self.log("client", call("think", 0, 200), call("MPI_Send", 200, 400))
        server = self.log("server", call("MPI_Recv", 0, 600, pid=2), call("serve", 600, 400, pid=2))
        verdict = self.analyze(client, server, "--connect", "MPI_Send=MPI_Recv")["verdict"]
        self.assertRegex(verdict, r"^1[23]% of the time is spent waiting.* Another 50% goes to MPI calls")

    def test_processes_without_ranks_are_not_called_uneven(self) -> None:
        log = self.log("layers", call("hipMalloc", 0, 10), call("hsa_init", 0, 1000, pid=2))
        self.assertNotIn("uneven", self.analyze(log)["verdict"])

    def test_the_host_waits_for_a_kernel_which_waited_for_its_launch(self) -> None:
        flow = {"id": 1, "cat": "ac2g", "name": "ac2g"}
        log = self.log("gpu", call("prepare", 0, 100), call("cudaLaunchKernel", 100, 10, cat="cuda_runtime"),
                       {"ph": "s", "pid": 1, "tid": 1, "ts": EPOCH_US + 100, **flow},
                       call("cudaDeviceSynchronize", 110, 400, cat="cuda_runtime"),
                       call("warm_up", 10, 5, pid=0, tid=7, cat="kernel", args={"device": 0, "stream": 7}),
                       call("gemm", 105, 400, pid=0, tid=7, cat="kernel", args={"device": 0, "stream": 7}),
                       {"ph": "f", "bp": "e", "pid": 0, "tid": 7, "ts": EPOCH_US + 105, **flow})
        result = self.analyze(log)
        self.assertEqual(result["waits"], [{"kind": "device", "seconds": 395e-6}])
        self.assertEqual(result["blame"][0]["region"], "gemm")
        self.assertEqual(microseconds(result["critical_path"]),
                         {"gemm": 400, "prepare": 100, None: 5, "cudaDeviceSynchronize": 5})

    def test_a_copy_does_not_wait_for_a_gpu_that_is_idle(self) -> None:
        log = self.log("copy", call("cudaMemcpy", 0, 1000, cat="cuda_runtime"),
                       call("Memcpy HtoD", 900, 90, pid=0, tid=7, cat="gpu_memcpy", args={"device": 0, "stream": 7}))
        self.assertEqual(self.analyze(log)["waits"], [{"kind": "device", "seconds": 90e-6}])

    def test_without_dependencies_the_verdict_claims_no_critical_path(self) -> None:
        log = self.log("apart", call("long", 0, 300), call("short", 0, 100, pid=2))
        self.assertEqual(self.analyze(log)["verdict"],
                         "The trace does not tell who waits for whom. The mean thread of apart works for 67% of the "
                         "run, and 75% of all time in use goes to long.")

    def test_long_names_keep_the_end_that_tells_them_apart(self) -> None:
        stem = "Source -> " * 10
        text = froom("analyze", self.log("long", call(stem + "map", 0, 30), call(stem + "sink", 30, 10))).stdout
        self.assertRegex(text, r"75%  Source -> .*….* -> map on .*\n.*25%  Source -> .*….* -> sink on ")

    def test_a_name_cannot_steer_the_terminal(self) -> None:
        text = froom("analyze", self.log("odd", call("\x1b[2Jwipe\nline", 0, 10))).stdout
        self.assertIn("[2Jwipe line", text)
        self.assertNotIn("\x1b", text)


if __name__ == "__main__":
    unittest.main()
