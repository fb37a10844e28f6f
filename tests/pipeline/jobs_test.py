"""What an archive remembers of its job: runs, activities, and which locations count."""

import csv
import json
import os
import tempfile
import unittest
from pathlib import Path

from harness import froom

DATA = Path(os.environ["FROOM_SHARED"]) / "data"
START = 1_790_000_000_000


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

    def test_an_executor_counts_only_while_it_exists(self) -> None:
        def executor(number: int, added: int, removed: int) -> list[dict[str, object]]:
            task = {"Task ID": number, "Executor ID": str(number), "Host": "n01", "Launch Time": START + added + 1000,
                    "Finish Time": START + added + 3000}
            return [{"Event": "SparkListenerExecutorAdded", "Timestamp": START + added, "Executor ID": str(number),
                     "Executor Info": {"Host": "n01", "Total Cores": 1}},
                    {"Event": "SparkListenerTaskEnd", "Stage ID": 0, "Stage Attempt ID": 0, "Task Info": task},
                    {"Event": "SparkListenerExecutorRemoved", "Timestamp": START + removed, "Executor ID": str(number)}]

        log = self.folder / "application"
        log.write_text("".join(json.dumps(event) + "\n" for event in [
            {"Event": "SparkListenerApplicationStart", "App Name": "a", "Timestamp": START},
            *executor(1, 10_000, 20_000), *executor(2, 50_000, 54_000),
            {"Event": "SparkListenerApplicationEnd", "Timestamp": START + 100_000}]))
        for source in (log, self.merge(log)):
            self.assertAlmostEqual(json.loads(froom("analyze", source, "--json").stdout)["thread_seconds"], 14)

    @unittest.skipUnless(DATA.is_dir(), "no public samples")
    def test_real_jobs(self) -> None:
        # Its four workers have two types of state each.
        [starpu] = json.loads(froom("analyze", DATA / "paje/starpu_sample.trace", "--json").stdout)["runs"]
        self.assertEqual(starpu["threads"], 4)
        job = self.merge(DATA / "pytorch/ddp-gloo-4", DATA / "otf2/pipit-pingpong", "--align", "start")
        for choice, ranks in ((("--keep-ranks", 4), {"2"}), (("--keep-locations", "ddp-gloo-4/*"), set("0123"))):
            table = self.folder / "locations.csv"
            froom("export", job, *choice, "-o", table, "--tables", "locations", "--force")
            self.assertEqual({(row["run_name"], row["rank"]) for row in csv.DictReader(table.read_text().splitlines())},
                             {("ddp-gloo-4", rank) for rank in ranks})


if __name__ == "__main__":
    unittest.main()
