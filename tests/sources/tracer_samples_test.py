"""The public samples of Flink, TAU and Paraver convert with their true counts, and every command takes them."""

import json
import tempfile
import unittest
from pathlib import Path

from harness import froom, shared
from ranks import Ranks

DATA = shared() / "data"
COUNTS = {
    "flink/public-batch-9vertices.json": {"Flink vertex": 9, "Flink task": 9},
    "flink/public-1.18-unassigned.json": {"Flink vertex": 1, "Flink task": 1},
    "flink/stream-restart-1.18.json": {"Flink vertex": 3, "Flink task": 18, "Flink checkpoint": 10},
    "flink/batch-2.2.json": {"Flink vertex": 3, "Flink task": 9, "Flink checkpoint": 0},
    "tau/wave2d-12": {"Enter": 13_344, "Leave": 13_344, "MpiSend": 4800, "MpiRecv": 4800, "MpiCollectiveEnd": 12},
    "tau/hecatoncheir": {"Enter": 125, "Leave": 125, "MpiSend": 8, "MpiRecv": 9},
    "paraver/epoch_4proc.prv.gz": {"Paraver state": 15_007, "MpiSend": 2556, "MpiRecv": 2556, "Metric": 15_012,
                                   "MpiCollectiveEnd": 1824, "MPI Point-to-point": 5616},
    "paraver/qsort_beo3.prv": {"Paraver state": 292, "MpiSend": 33, "MpiRecv": 33, "MPI Collective Comm": 45,
                               "User functions": 22},
}
# Its other ranks were spawned, and their files are not given.
PARTIAL = "tau/hecatoncheir"


class Samples(unittest.TestCase):
    def test_a_flink_job_that_never_got_a_slot_is_idle(self):
        verdict = json.loads(froom("analyze", DATA / "flink/public-1.18-unassigned.json", "--json").stdout)["verdict"]
        self.assertRegex(verdict, "80% of the critical path is idle time, in Source: .*: SCHEDULED on Unassigned")

    def test_counts(self):
        for name, counts in COUNTS.items():
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                merged = Ranks(Path(folder) / "out", DATA / name)
                self.assertEqual({key: merged.counts[key] for key in counts}, counts)
                said = merged.said + merged.verdict
                self.assertEqual("warning" in said, name == PARTIAL, said)
                self.assertNotIn(b"username", (merged.output / "traces.def").read_bytes())
                froom("report", DATA / name, "--from", "10%", "-o", Path(folder) / "report.html")


if __name__ == "__main__":
    unittest.main()
