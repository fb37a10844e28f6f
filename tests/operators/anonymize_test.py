"""Anonymising from the command line: patterns, the dry run, steps on inputs, and the map."""

import fcntl
import json
import os
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import files_of, froom


class Anonymize(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.map = self.folder / "map.json"

    def log(self, label: str, *functions: str) -> Path:
        events = [{"ph": "X", "pid": 1, "tid": 1, "ts": 10 * at, "dur": 5, "name": name}
                  for at, name in enumerate(functions)]
        path = self.folder / f"{label}.json"
        path.write_text(json.dumps(events))
        return path

    def calls(self, archive: str) -> list[tuple[int, str]]:
        """The time in microseconds and the name of each call."""
        printed = subprocess.run(["otf2-print", self.folder / archive / "traces.otf2"], capture_output=True, text=True,
                                 check=True).stdout
        return [(int(line.split()[2]) // 1000, line.split('"')[1]) for line in printed.splitlines()
                if line.startswith("ENTER")]

    def merge(self, log: Path, *flags: object) -> list[str]:
        froom("merge", log, "-o", log.with_suffix(""), "--no-sync", "--force", *flags)
        return [name for _, name in self.calls(log.stem)]

    def aliases(self, name: str = "map.json") -> dict[str, str]:
        return dict(json.loads((self.folder / name).read_text())["aliases"])

    def test_patterns_keep_and_hide(self) -> None:
        log = self.log("run", "aten::mm", "aten::wing", "solve", "MPI_Send", "MPI_Recv")
        self.assertEqual(self.merge(log, "--anonymize-keep", "aten::*", "--anonymize-hide", "*wing",
                                    "--anonymize-hide", "MPI_S*"),
                         ["aten::mm", "function-1", "function-2", "function-3", "MPI_Recv"])
        self.assertIn("--anonymize-hide: 'wnig' matches no text",
                      froom("merge", log, "--dry-run", "--anonymize-hide", "wnig").stderr)

    def test_a_dry_run_lists_what_stays_and_writes_no_map(self) -> None:
        said = froom("merge", self.log("run", "solve", "lift\n", "MPI_Send"), "--dry-run", "--anonymize-keep", "li*",
                     "--anonymize-map", self.map).stdout
        self.assertLessEqual({'  "MPI_Send"', '  "lift\\n"', '  "Thread 1"'}, set(said.splitlines()))
        self.assertNotIn("solve", said)
        self.assertEqual([path.name for path in self.folder.iterdir()], ["run.json"])

    def test_steps_on_two_inputs_agree(self) -> None:
        self.log("wing", "lift", "common")
        self.log("tail", "steer", "common")
        for name in ("one", "two"):  # they know different functions as function-1
            self.merge(self.log(name, "lift" if name == "one" else "steer"), "--anonymize-map",
                       self.folder / f"{name}.map")
        for maps in (("", ""), ("map.json", "map.json"), ("one.map", "two.map")):
            inputs = "".join(f"[[input]]\npath = '{label}.json'\n[[input.step]]\nop = 'anonymize'\n" +
                             (f"map_file = '{name}'\n" if name else "") for label, name in zip(("wing", "tail"), maps))
            job = self.folder / "job.toml"
            job.write_text(f"version = 1\nalign = 'raw'\nforce = true\n[shifts]\ntail = '1ms'\n{inputs}"
                           "[[output]]\npath = 'out'\n")
            froom("run", job, ranks=2 if maps[0] == "map.json" else 0)
            times, names = zip(*self.calls("out"))
            self.assertEqual(times, (0, 10, 1000, 1010))
            self.assertEqual((len(set(names)), names[1]), (3, names[3]))
            content = b"".join(files_of(self.folder / "out").values())
            self.assertNotRegex(content, b"wing|tail|lift|steer|common")
            self.assertRegex(content, rb"(?s)(input-\d): Process.*(?!\1)input-\d: Process")
            if maps[1]:
                self.assertEqual([self.aliases(maps[1])[name] for name in names[2:]], ["steer", "common"])

    def test_a_map_of_version_1_is_extended(self) -> None:
        self.map.write_text('{"format": "froom-mpi aliases", "version": 1, "aliases": {"function-1": "old \\"one\\""}}')
        log = self.log("run", "new", 'old "one"')
        self.assertEqual(self.merge(log, "--anonymize-map", self.map), ["function-2", "function-1"])
        self.assertEqual((self.aliases()["function-2"], self.map.stat().st_mode & 0o777), ("new", 0o600))
        self.map.write_text("my notes")
        self.assertIn("is no map of aliases",
                      froom("merge", log, "-o", self.folder / "x", "--anonymize-map", self.map, status=1).stderr)
        self.assertEqual(self.map.read_text(), "my notes")

    def test_merges_at_the_same_time_keep_each_others_aliases(self) -> None:
        logs = [self.log(f"task{task}", *(f"f{task}_{at}" for at in range(300))) for task in range(6)]
        with ThreadPoolExecutor(len(logs)) as pool:
            results = list(pool.map(lambda log: self.merge(log, "--anonymize-map", self.map), logs))
        aliases = self.aliases()
        for task, names in enumerate(results):
            self.assertEqual([aliases.get(name) for name in names], [f"f{task}_{at}" for at in range(300)])

    def test_a_merge_waits_for_a_locked_map_and_can_be_stopped(self) -> None:
        with self.map.open("w") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            merge = subprocess.Popen([os.environ["FROOM"], "merge", self.log("run", "f"), "-o", self.folder / "out",
                                      "--anonymize-map", self.map], stderr=subprocess.DEVNULL)
            self.assertRaises(subprocess.TimeoutExpired, merge.wait, 1)
            merge.terminate()
            self.assertNotEqual(merge.wait(60), 0)
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["map.json", "run.json"])


if __name__ == "__main__":
    unittest.main()
