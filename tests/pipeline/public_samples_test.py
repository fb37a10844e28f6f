"""Real folders, and inputs whose clocks are awkward, with no flag but those that the case is about."""

import unittest

from harness import froom, shared
from jobs import JobCase

DATA = shared() / "data"


class PublicSamples(JobCase):
    def test_an_empty_log_has_no_say(self):
        self.assertEqual(self.starts(*(DATA / "awkward/one-empty").iterdir()), {"a": 0, "b": 5, "empty": None})

    def test_clang_states_its_clock(self):
        self.assertEqual(self.starts(DATA / "awkward/clang"), {"a": 0, "b": 2})

    def test_an_origin_far_before_the_first_event_is_pointed_out(self):
        said = froom("merge", f"a={DATA}/awkward/global-offset-0", "--origin", "a=2026-05-18T10:00:00Z", "--dry-run")
        self.assertRegex(said.stderr, r"notice: .*first event comes 3\.9\d* d")

    def test_the_profilers_folder_stands_for_its_files(self):
        self.assertIn("stands for 4 logs", froom("info", DATA / "pytorch/ddp-gloo-4").stderr)

    def test_eztrace_runs_are_told_apart_and_not_taken_to_share_a_clock(self):
        plan = froom("merge", DATA / "runs/stencil-before", DATA / "runs/stencil-after", "--dry-run").stdout
        self.assertRegex(plan, r"(?s)aligned by (start|mtime),.*\n  stencil-before .*\n  stencil-after ")

    def test_eztraces_harmless_habit_is_no_warning(self):
        said = froom("merge", DATA / "runs/stencil-before", "--dry-run", "--strict").stderr
        self.assertIn("notice: ids defined twice", said)


if __name__ == "__main__":
    unittest.main()
