"""Timelines that TensorFlow 2.15 and Horovod 0.28 wrote (in samples/) arrive with every record."""

import gzip
import json
import tempfile
import unittest
from collections import Counter
from pathlib import Path

import otf2
from harness import froom

SAMPLES = Path(__file__).parent / "samples"


class RecordedLogs(unittest.TestCase):
    def convert(self, name):
        """The log's records by phase, and the archive's events by type."""
        log = json.loads(gzip.decompress((SAMPLES / name).read_bytes()))
        phases = Counter(record["ph"] for record in (log if isinstance(log, list) else log["traceEvents"]))
        out = Path(self.enterContext(tempfile.TemporaryDirectory())) / "out"
        self.assertIn("from 2026-12-25T17:14", froom("merge", SAMPLES / name, "-o", out, "--strict").stdout)
        froom("verify", "--strict", out)
        with otf2.reader.open(str(out / "traces.otf2")) as trace:
            return phases, Counter(type(event).__name__ for _, event in trace.events)

    def test_tensorflow_has_operations_tensors_memory_and_dataflow(self):
        phases, events = self.convert("tensorflow.json.gz")
        self.assertEqual(events, {"Enter": phases["X"], "Leave": phases["X"], "Metric": phases["C"],
                                  "ParameterString": phases["N"] + phases["O"] + phases["D"],
                                  "MpiSend": phases["s"], "MpiRecv": phases["t"]})

    def test_horovod_has_negotiations_and_cycles(self):
        phases, events = self.convert("horovod.json.gz")
        self.assertEqual(events, {"Enter": phases["B"] + phases["X"], "Leave": phases["E"] + phases["X"],
                                  "ParameterString": phases["i"]})


if __name__ == "__main__":
    unittest.main()
