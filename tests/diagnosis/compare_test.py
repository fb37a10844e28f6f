"""froom-mpi compare, on small logs with known answers and on a real stencil before and after its fix."""

import json
import os
import tempfile
import unittest
from pathlib import Path

from harness import froom

RUNS = Path(os.environ["FROOM_SHARED"]) / "data/runs"


class Compare(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def log(self, name: str, calls: dict[str, int], processes: int = 1) -> Path:
        """Each process makes the calls one after another. Durations are milliseconds."""
        events, start = [], 0
        for region, duration in calls.items():
            events += [{"ph": "X", "pid": pid + 1, "tid": 1, "ts": 1000 * start, "dur": 1000 * duration, "name": region}
                       for pid in range(processes)]
            start += duration
        path = self.folder / f"{name}.json"
        path.write_text(json.dumps(events))
        return path

    def test_regions_are_paired_across_builds_and_explain_the_change(self) -> None:
        old = self.log("old", {"setup": 10, "solve": 80, "dump": 10})
        new = self.log("new", {"check": 5, "solve.constprop.0": 35, "setup": 10})
        result = json.loads(froom("compare", old, new, "--json").stdout)
        self.assertEqual((result["version"], result["speedup"]), (1, 2))
        paths = [(row["name"], *(side and round(1000 * side["critical_path"]) for side in (row["old"], row["new"])))
                 for row in result["regions"]]
        self.assertEqual(paths[:3], [("solve.constprop.0", 80, 35), ("dump", 10, None), ("check", None, 5)])
        self.assertIn(("setup", 10, 10), paths)
        said = froom("compare", f"a={old}", f"b={new}").stdout
        self.assertRegex(said, r"^b is 2.00 times as fast as a: 100.00 ms became 50.00 ms.\n.* solve.* 45.00 ms less")
        self.assertIn("solve, which has 80.00 ms less of the critical path: it is gone",
                      froom("compare", old, new, "--match", "exact").stdout)

    def test_more_ranks_are_no_more_work(self) -> None:
        said = froom("compare", self.log("old", {"solve": 100}, 2), self.log("new", {"solve": 60}, 4)).stdout
        self.assertIn("The mean thread spent 100.00 ms in it, and now spends 60.00 ms", said)
        self.assertIn("on 4 threads in place of 2, and uses 1.20 times the thread time", said)

    def test_a_slowdown_beyond_the_limit_exits_with_4(self) -> None:
        old, new = self.log("old", {"solve": 100}), self.log("new", {"solve": 105})
        self.assertIn("takes 5.0% longer", froom("compare", old, new, "--fail-if-slower", "5%").stdout)
        froom("compare", new, old, "--fail-if-slower", "0")
        for ranks in (0, 2):
            failed = froom("compare", old, new, "--json", "--fail-if-slower", "4.9%", status=4, ranks=ranks)
            self.assertAlmostEqual(json.loads(failed.stdout)["speedup"], 100 / 105)
            self.assertEqual(failed.stderr.count("only 4.9% are allowed"), 1)

    def test_what_cannot_be_compared_is_refused(self) -> None:
        old = self.log("old", {"solve": 100})
        for limit in ("0.05", "5ms", "-5%", "nan%", "%"):
            self.assertIn("such as 5%", froom("compare", old, old, f"--fail-if-slower={limit}", status=2).stderr)
        self.assertIn("two inputs", froom("compare", old, status=2).stderr)
        self.assertIn("--anonymize-map", froom("compare", old, old, "--anonymize", status=2).stderr)
        self.assertIn("nothing to compare", froom("compare", old, self.log("new", {"solve": 0}), status=1).stderr)

    @unittest.skipUnless(RUNS.is_dir(), "no public samples")
    def test_the_stencil_gains_by_balance(self) -> None:
        runs = (RUNS / "stencil-before", RUNS / "stencil-after")
        said = froom("compare", *runs, "--threads", 1).stdout
        self.assertIn("better balanced: rank 2 spent", said)
        self.assertEqual(froom("compare", *runs, "--threads", 3).stdout, said)
        [run] = json.loads(froom("compare", *runs, "--json").stdout)["runs"]
        self.assertGreater(run["new"]["load_balance"], run["old"]["load_balance"] + 0.25)


if __name__ == "__main__":
    unittest.main()
