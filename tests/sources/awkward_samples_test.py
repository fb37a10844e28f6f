"""The awkward logs and tables among the samples give the results that their README states."""

import tempfile
import unittest
from collections import Counter
from pathlib import Path

import otf2
from harness import froom, shared

AWKWARD = shared() / "data/awkward"


class Awkward(unittest.TestCase):
    def setUp(self):
        self.out = Path(self.enterContext(tempfile.TemporaryDirectory())) / "out"

    def merge(self, *arguments, status=0):
        """Returns the name, depth, start and length of each call, in µs."""
        paths = (word if word.startswith("-") else AWKWARD / word for word in arguments)
        self.said = froom("merge", *paths, "-o", self.out, "--force", "--no-sync", status=status).stderr
        calls, stacks, senders, self.messages, self.values = [], {}, {}, [], {}
        with otf2.reader.open(str(self.out / "traces.otf2")) as trace:
            self.clock = trace.definitions.clock_properties
            self.locations = len(trace.definitions.locations)
            for location, event in trace.events:
                stack, time = stacks.setdefault(location, []), (event.time - self.clock.global_offset) / 1000
                if isinstance(event, otf2.events.Enter):
                    stack.append((time, {key.name: value for key, value in (event.attributes or {}).items()}))
                elif isinstance(event, otf2.events.Leave):
                    start, attributes = stack.pop()
                    calls.append((attributes.get("detail", event.region.name), len(stack), start, time - start))
                elif isinstance(event, otf2.events.MpiSend):
                    senders[event.msg_tag] = location.name
                elif isinstance(event, otf2.events.MpiRecv):
                    self.messages.append((senders[event.msg_tag], location.name))
                elif isinstance(event, otf2.events.Metric):
                    self.values.setdefault(location.name, []).extend(event.values)
        return sorted(calls)

    def test_slices(self):
        for name, calls in {
            "overrun.json": [("a", 1, 10, 10), ("b", 1, 20, 70), ("step", 0, 0, 100)],
            "touching-pairs.json": [("first", 0, 0, 100), ("second", 0, 100, 50)],
            "equal-starts.json": [("inner.h", 1, 0, 10), ("outer.h", 0, 0, 30)],
            "kernel-in-kernel.json": [("long", 0, 0, 10), ("short", 0, 2, 6)],
            "async-id.json": [("call", 0, 10, 10), ("w", 0, 0, 1000)],
            "databricks": [("Job 0", 0, 10_000, 130_000)],
        }.items():
            self.assertEqual(self.merge(name), calls, name)

    def test_flows(self):
        for name, ends in {"flow-names.json": ["14", "23"], "flow-fan-out.json": ["12", "13"]}.items():
            self.merge(name)
            self.assertEqual(sorted(sender[-1] + receiver[-1] for sender, receiver in self.messages), ends)
        self.merge("link-keys.paje")
        self.assertEqual(sorted((sender[:2], receiver[:2]) for sender, receiver in self.messages),
                         [("a1", "a2"), ("b1", "b2")])

    def test_times(self):
        self.merge("kernel-at-time-0.json")
        self.assertEqual(self.clock.trace_length, 2_000_050_000)
        self.assertRegex(self.said, "warning: events with a stray time.*: 1 in")
        self.assertEqual([call[2] for call in self.merge("clang")], [0, 2_000_000])

    def test_bad_texts(self):
        self.assertIn("line 3", froom("merge", AWKWARD / "quote-in-name.json", "-o", self.out, status=1).stderr)
        self.assertEqual([call[0] for call in self.merge("quote-in-name.json", "--salvage", status=3)],
                         ["first", "last"])
        self.assertIn("2025-06-15", froom("info", self.out).stdout)
        (name, *_), = self.merge("backslashes.json")
        self.assertTrue("lib\\torch" in name or "warning" in self.said)

    def test_tables(self):
        self.merge("turbostat.tsv")
        self.assertEqual({name: set(values) for name, values in self.values.items()},
                         {"CPU all": {50}, "CPU 0": {10}, "CPU 1": {90}})
        self.merge("dmon.txt", "--timezone=UTC")
        self.assertEqual([sorted(values) for values in self.values.values()],
                         [[10, 11, 40, 40, 61, 62], [20, 21, 41, 41, 71, 72]])
        self.assertIn("2026-05-18T10:07:03", froom("info", self.out).stdout)
        self.merge("likwid.csv")
        self.assertEqual([sorted(values) for values in self.values.values()],
                         [[0.7, 0.8, 2400.5, 2500.5], [0.9, 1.0, 2200.5, 2300.5]])
        self.merge("repeated-header.csv")
        self.assertEqual(Counter(self.said.split())["warning:"], 1)
        self.assertIn(": 3 in", self.said)
        self.merge("lustre-totals.h5")
        self.assertRegex(self.said, "warning: .*--filesystem-totals")


if __name__ == "__main__":
    unittest.main()
