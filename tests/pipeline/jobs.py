"""Small Chrome traces in a scratch folder, which is the working folder of each test."""

import json
import os
import tempfile
import unittest
from pathlib import Path

from harness import froom

EPOCH_US = 1_750_000_000_000_000


def write_log(path: str, *regions: str, start: int = 0) -> None:
    """One call of 10 us for each region, one after the other."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps([{"ph": "X", "name": name, "pid": 1, "tid": 1, "dur": 10,
                                       "ts": EPOCH_US + start + 10 * at} for at, name in enumerate(regions)]))


class JobCase(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(scratch.name)
        write_log("a.json", "secret_solver", "io")
        write_log("b.json", "io", start=15)

    @staticmethod
    def starts(*arguments: object) -> dict[str, float | None]:
        """Merges into `out`, and returns when each input starts, in seconds by label."""
        froom("merge", *arguments, "-o", "out", "--force", "--no-sync", "--summary", "summary.json")
        inputs = json.loads(Path("summary.json").read_text())["inputs"]
        return {one["label"]: one.get("start_seconds") for one in inputs}
