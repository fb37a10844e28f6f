"""The benchmark runs from end to end on tiny inputs, and its generator writes what it says. No time is judged."""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from collections import Counter
from pathlib import Path

import otf2

BUILD = Path(os.environ["FROOM_BUILD"])
DRIVER = Path(__file__).resolve().parents[2] / "scripts" / "benchmark"


class Benchmark(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.work = Path(scratch.name)

    def generate(self, *flags):
        """The events of each rank of the second input, as libotf2 reads them."""
        printed = subprocess.check_output([BUILD / "bin" / "froom-generate", "deep", self.work / "in", *flags])
        with otf2.reader.open(str(self.work / "in" / "run1" / "traces.otf2")) as trace:
            events = {location: [] for location in trace.definitions.locations}
            for location, event in trace.events:
                events[location].append(event)
        self.assertEqual([len(own) for own in events.values()], [location.number_of_events for location in events])
        self.assertEqual(2 * sum(map(len, events.values())), int(printed))
        return list(events.values())

    def test_generated_ranks_pass_messages_forward_round_a_ring(self):
        ranks = self.generate("--events=0.0001", "--locations=0.25")
        self.assertEqual(len(ranks), 4)
        for rank, events in enumerate(ranks):
            self.assertEqual(Counter(type(event).__name__ for event in events),
                             {"Enter": 94, "Leave": 94, "Metric": 4, "MpiSend": 2, "MpiRecv": 2,
                              "MpiCollectiveBegin": 2, "MpiCollectiveEnd": 2})
            self.assertEqual((events[0].region.name, events[-1].region.name), ("main", "main"))
            sends = [event for event in events if isinstance(event, otf2.events.MpiSend)]
            receives = [event for event in ranks[(rank + 1) % 4] if isinstance(event, otf2.events.MpiRecv)]
            for send, receive in zip(sends, receives, strict=True):
                self.assertEqual((send.receiver, receive.sender), ((rank + 1) % 4, rank))
                self.assertLess(send.time, receive.time)

    def test_skew_gives_the_first_ranks_more_events(self):
        ranks = self.generate("--events=0.0001", "--locations=0.25", "--skew=1")
        self.assertEqual([len(events) for events in ranks], [360, 192, 140, 112])

    def test_every_table_is_printed_and_nothing_stays(self):
        printed = subprocess.check_output(
            [sys.executable, DRIVER, "--build", BUILD, "--mpiexec", os.environ["FROOM_MPIEXEC"], "--work", self.work,
             "--scale=0.002", "--repeats=1", "--ranks", "3", "--each-rank"], text=True)
        rows = [len(re.findall(r"^\| ", table, re.MULTILINE)) - 1 for table in printed.split("###")[1:]]
        self.assertEqual(len(rows), 10, printed)
        self.assertGreaterEqual(min(rows), 2, printed)
        for command in "verify", "report -o report.html", "export -o events.h5":
            self.assertIn(f"| `{command}` |", printed)
        self.assertIn("| deep | 128,000 |", printed)
        self.assertEqual(list(self.work.iterdir()), [])


if __name__ == "__main__":
    unittest.main()
