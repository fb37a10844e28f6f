"""--repair-clocks on real runs whose true clocks are known, or whose tracer starts each rank's clock by itself."""

import subprocess
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

from harness import files_of, froom, shared

DATA = shared() / "data"


def times_of(archive: Path, event: str = "") -> list[list[int]]:
    """The timestamps of each location."""
    printed = subprocess.run(["otf2-print", archive / "traces.otf2"], capture_output=True, text=True, check=True).stdout
    times = defaultdict(list)
    for words in map(str.split, printed.splitlines()):
        if len(words) > 2 and words[0].startswith(event) and words[1].isdigit():
            times[int(words[1])].append(int(words[2]))
    return [times[location] for location in sorted(times)]


class RepairClocks(unittest.TestCase):
    def setUp(self) -> None:
        self.out = Path(self.enterContext(tempfile.TemporaryDirectory())) / "out"

    def repair(self, *inputs: object, threads: int = 1) -> str:
        return froom("merge", *inputs, "-o", self.out, "--force", "--no-sync", "--repair-clocks", "--threads",
                     threads).stderr

    def test_planted_errors_are_undone(self) -> None:
        said = self.repair(DATA / "runs/lulesh-8-skewed")
        self.assertRegex(said, r"moved rank 2 by -(29|30)[\d.]+ us, rank 5 by \+(19|20)[\d.]+ us\n")
        errors = [after - true for location in zip(times_of(self.out), times_of(DATA / "runs/lulesh-8"), strict=True)
                  for after, true in zip(*location, strict=True)]
        self.assertLess(max(errors) - min(errors), 10_000)

    def test_a_causal_trace_keeps_its_bytes(self) -> None:
        froom("merge", DATA / "runs/lulesh-8", "-o", self.out, "--no-sync")
        plain = files_of(self.out)
        self.assertIn("no clock was moved", self.repair(DATA / "runs/lulesh-8"))
        self.assertEqual(files_of(self.out), plain)

    def test_ranks_leave_collectives_together_where_nothing_else_is_known(self) -> None:
        self.assertRegex(self.repair(DATA / "runs/stencil-before"), r"moved rank 0 by \+158[\d.]+ ms")
        spreads = sorted(max(ends) - min(ends) for ends in zip(*times_of(self.out, "MPI_COLLECTIVE_END")))
        self.assertLess(spreads[len(spreads) // 2], 200_000)

    def test_verify_points_to_it_and_then_finds_all_in_order_on_any_ranks(self) -> None:
        for name in ("otf2/eztrace-mpi", "runs/npb-cg-4", "runs/npb-mg-4", "cases/clock-barrier", "cases/clock-chain"):
            with self.subTest(name):
                self.assertIn("--repair-clocks", froom("verify", DATA / name).stderr)
                said = self.repair(DATA / name)
                self.assertNotRegex(froom("verify", self.out).stderr, "before they leave|before another enters")
                alone = files_of(self.out)
                self.assertEqual((self.repair(DATA / name, threads=3), files_of(self.out)), (said, alone))
                self.assertIn("no clock was moved", froom("merge", self.out, "-n", "--repair-clocks").stderr)


if __name__ == "__main__":
    unittest.main()
