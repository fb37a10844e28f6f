"""Work that is divided among the ranks gives what one rank gives."""

import json
import random
import tempfile
import unittest
from pathlib import Path

from harness import files_of, froom


def call(name: str, process: int, start: int) -> dict[str, object]:
    return {"ph": "X", "name": name, "pid": process, "tid": process, "ts": start, "dur": 1}


class ManyRanks(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def logs(self, *events: list[dict[str, object]]) -> list[Path]:
        paths = [self.folder / f"log{at}.json" for at in range(len(events))]
        for path, own in zip(paths, events):
            path.write_text(json.dumps(own))
        return paths

    def test_calls_without_a_key_pair_across_the_ranks_stretches_of_time(self) -> None:
        dice = random.Random(1)
        calls = [(dice.choice(["put", "get"]), dice.choice([0, 0, 1, 2]), 3 * at) for at in range(2000)]
        waiting: list[int] = []
        messages = 0
        for name, process, _ in calls:
            others = [at for at, sender in enumerate(waiting) if sender != process]
            if name == "put":
                waiting.append(process)
            elif others:
                del waiting[others[-1]]
                messages += 1
        logs = self.logs(*([call(*one) for one in calls if one[1] == process] for process in range(3)))
        results = []
        for threads in 1, 2, 7:
            out = self.folder / str(threads)
            said = froom("merge", *logs, "--align", "raw", "--connect", "put=get", "-o", out, "--no-sync", "--threads",
                         threads).stderr
            self.assertIn(f"put -> get: {messages:,} messages", said)
            results.append((said, files_of(out)))
        self.assertEqual(results, [results[0]] * 3)

    def test_tables_of_locations_that_only_the_root_keeps_in_memory(self) -> None:
        count = 4500
        ring = [{"ph": phase, "name": "next", "cat": "ring", "id": at, "pid": to, "tid": to, "ts": time, "bp": "e"}
                for at in range(count) for phase, to, time in (("s", at, 0), ("f", (at + 1) % count, 1))]
        # The second log is read by another rank than the root.
        logs = self.logs(*[[call("step", at, 0) for at in range(count)] + ring] * 2)
        tables = [froom("export", *logs, "--align", "raw", "--drop-locations", "*/*7/*", "--tables", "messages", "-o",
                        "/dev/stdout", "--threads", threads).stdout for threads in (1, 2)]
        self.assertEqual(tables[0].count("\n") - 1, 2 * count * 8 // 10)
        self.assertTrue(tables[0] == tables[1])


if __name__ == "__main__":
    unittest.main()
