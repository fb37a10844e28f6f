"""The loops and skeletons of the recorded runs."""

import tempfile
import unittest
from collections import Counter
from pathlib import Path

from expansion import assert_lossless, main_loop, model_of, printed_calls
from harness import froom, shared
from programs import build_recorder, compile_c, record

DATA = shared() / "data"


class Samples(unittest.TestCase):
    def test_finds_the_main_loops(self):
        for name, repeat in {"npb-cg-4": 15, "npb-ft-4": 6, "npb-is-4": 11, "lulesh-8": 39, "npb-mg-4": 80,
                             "stencil-before": 60}.items():
            with self.subTest(name):
                self.assertEqual(main_loop(model_of(DATA / "runs" / name))["repeat"], repeat)
                self.assertLess(len(froom("loops", DATA / "runs" / name).stdout.splitlines()), 100)

    def test_loses_no_call(self):
        patterns = ("runs/npb-*", "runs/lulesh-8", "runs/stencil-*", "cases/*", "otf2/*mpi*", "otf2/pipit-*",
                    "otf2/motiv-custom-comm",
                    "otf2/motiv-partdiff-hybrid", "otf2/tracer-*")
        for archive in sorted({path for pattern in patterns for path in DATA.glob(pattern)}):
            with self.subTest(archive.name):
                assert_lossless(self, archive, model_of(archive))

    def test_finds_the_steps_of_pytorch(self):
        self.assertEqual(main_loop(model_of(DATA / "pytorch/ddp-gloo-4"))["body"][0]["call"], "ProfilerStep")

    def test_replays_the_messages_and_collectives(self):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            recorder = build_recorder(folder)
            for name in ("npb-mg-4", "npb-is-4"):
                froom("export", DATA / "runs" / name, "-o", folder / f"{name}.c")
                again = record(4, [compile_c(folder / f"{name}.c", folder / name)], folder, recorder)
                for rank, calls in printed_calls(DATA / "runs" / name).items():
                    self.assertEqual(
                        Counter((call.name.lower(), row[1] if row[0] == "send" else None)
                                for call in again[rank] for row in call.records if row[0] in ("send", "collective")),
                        Counter((call, to)
                                for call, to, sender, _, comm in calls if comm is not None and sender is None))


if __name__ == "__main__":
    unittest.main()
