"""What an archive remembers of its job: runs, activities, and which locations count."""

import csv
import json
import os
import tempfile
import unittest
from pathlib import Path

from harness import froom

DATA = Path(os.environ["FROOM_SHARED"]) / "data"


class Jobs(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def profile(self, name: str, *calls: str, rank: int = 0) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"distributedInfo": {"rank": rank, "world_size": 2}, "traceEvents": [
            {"ph": "X", "name": call, "pid": 1, "tid": 1, "ts": 10 * at, "dur": 9} for at, call in enumerate(calls)]}))
        return path

    def merge(self, *arguments: object) -> Path:
        output = self.folder / f"out{len(list(self.folder.iterdir()))}"
        froom("merge", *arguments, "-o", output, "--no-sync")
        return output

    def activities(self, *arguments: object) -> dict[str, str]:
        table = self.folder / "regions.csv"
        froom("export", *arguments, "-o", table, "--tables", "regions", "--force")
        return {row["name"]: row["activity"] for row in csv.DictReader(table.read_text().splitlines())}

    def test_an_archive_remembers_the_activities_that_its_user_gave(self) -> None:
        log = self.profile("a.json", "halo_x", "halo_y", "read", "operator==", "solve")
        first = self.merge(log, "--activity", "halo_*=communication", "--activity", "halo_y=I/O",
                           "--activity", "read=work", "--activity", "operator===idle")
        expected = {"halo_x": "communication", "halo_y": "io", "read": "work", "operator==": "idle", "solve": "work"}
        self.assertEqual(self.activities(first), expected)
        second = self.merge(first, self.profile("b.json", "MPI_Barrier", "solve"), "--from", "1us", "--align", "start",
                            "--rename", "regions:halo_x=swap", "--activity", "halo_y=work")
        del expected["halo_x"]
        self.assertEqual(self.activities(second),
                         expected | {"swap": "communication", "halo_y": "work", "MPI_Barrier": "synchronisation"})

    def test_a_wrong_activity_is_named(self) -> None:
        merge = ("merge", self.profile("a.json", "solve"), "-o", self.folder / "out", "--activity")
        self.assertIn("knows no kind 'fun'", froom(*merge, "solve=fun", status=2).stderr)
        self.assertIn("GLOB=KIND", froom(*merge, "solve", status=2).stderr)
        self.assertIn("'slove' matches no region", froom(*merge, "slove=io").stderr)

    def test_a_cut_of_a_merge_has_its_runs(self) -> None:
        job = self.merge(*(self.profile(f"{run}/{run}{rank}.json", "a", "b", rank=rank)
                           for run in ("train", "test") for rank in range(2)))
        cut = self.merge(job, "--to", "50%", "--keep-ranks", "0-2")
        self.assertIn("runs       2: train (2 ranks), test (1 rank)\n", froom("info", cut).stdout)


if __name__ == "__main__":
    unittest.main()
