"""The flags that docs/viewers.md gives do help, with the viewers that Debian has."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import otf2

from harness import froom

DOCS = (Path(__file__).parents[2] / "docs/viewers.md").read_text()
FLAMEGRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"


class Viewers(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        # A CPU thread that has the name of its process, a GPU stream, and a metric location.
        self.log = self.folder / "log.json"
        self.log.write_text(json.dumps([
            *(dict(ph="M", name=kind, pid=1, tid=1, args=dict(name="app")) for kind in ("process_name", "thread_name")),
            dict(ph="X", name="main", pid=1, tid=1, ts=0, dur=100),
            dict(ph="X", name="solve", pid=1, tid=1, ts=10, dur=25),
            dict(ph="X", name="gemm", cat="kernel", pid=2, tid=7, ts=20, dur=60, args=dict(device=0, stream=7)),
            *(dict(ph="C", name="power", pid=1, ts=time, args=dict(value=time)) for time in (5, 50))]))

    def merge(self, *flags):
        froom("merge", self.log, "-o", self.folder / "merged", "--force", "--no-sync", *flags)
        return self.folder / "merged/traces.otf2"

    def types_after(self, *flags):
        with otf2.reader.open(str(self.merge(*flags))) as trace:
            return sorted(str(location.type).rpartition(".")[2] for location in trace.definitions.locations)

    def test_vite_draws_without_metric_locations_and_with_other_names(self):
        self.assertIn("--drop-locations type:metric", DOCS)
        self.assertIn("--rename 'locations:^=@'", DOCS)
        anchor = self.merge("--drop-locations", "type:metric", "--rename", "locations:^=@")
        subprocess.run(["vite", "-f", anchor, "-e", self.folder / "run.svg"], capture_output=True, check=True,
                       env=os.environ | {"QT_QPA_PLATFORM": "offscreen"})
        drawing = (self.folder / "run.svg").read_text()
        self.assertIn("@app", drawing)
        self.assertGreater(drawing.count("<rect"), 4)

    def test_scalasca_gets_only_cpu_threads(self):
        self.assertIn("--keep-locations type:cpu_thread", DOCS)
        self.assertEqual(self.types_after("--keep-locations", "type:cpu_thread"), ["CPU_THREAD"])
        self.assertEqual(self.types_after("--drop-locations", "type:accelerator_stream"), ["CPU_THREAD", "METRIC"])

    def test_no_wildcard_meets_a_type(self):
        self.assertEqual(self.types_after("--drop-locations", "*type*"), ["CPU_THREAD", "GPU", "METRIC"])

    def test_flamegraph_reads_the_folded_stacks(self):
        froom("export", self.log, "-o", self.folder / "run.folded", "--keep-locations", "type:cpu_thread")
        drawing = subprocess.run(["perl", FLAMEGRAPH, "--countname", "ns", self.folder / "run.folded"],
                                 capture_output=True, text=True, check=True).stdout
        self.assertIn("<title>main (100,000 ns, 100.00%)</title>", drawing)
        self.assertIn("<title>solve (25,000 ns, 25.00%)</title>", drawing)


if __name__ == "__main__":
    unittest.main()
