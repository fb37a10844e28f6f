"""Every command gets the same trace from the same inputs and flags, and its figures are true."""

import os
import re
import unittest
from pathlib import Path

from harness import froom
from jobs import JobCase, write_log


class JobTrace(JobCase):
    def test_export_gives_what_it_would_give_of_the_merge(self):
        job = "a.json", "b.json", "--align", "start", "--shift", "b=3us", "--drop-regions", "secret*", "--to", "18us"
        froom("merge", *job, "-o", "out")
        for table in "calls", "locations":
            froom("export", "out", "-o", "merged.csv", "--tables", table)
            froom("export", *job, "-o", "direct.csv", "--tables", table, "--threads", 3)
            self.assertEqual(Path("direct.csv").read_text(), Path("merged.csv").read_text())

    def test_a_report_of_several_inputs_writes_nothing_else(self):
        froom("report", "a.json", "b.json", "--rename", "regions:secret_solver=open_solver", "-o", "x.html")
        self.assertEqual(sorted(os.listdir()), ["a.json", "b.json", "x.html"])
        self.assertIn("open_solver", Path("x.html").read_text())

    def test_the_figures_are_those_after_the_operators(self):
        write_log("many.json", *(f"r{at % 10}" for at in range(30)))
        job = "merge", "many.json", "--drop-regions", "r[1-9]", "-o", "out"
        planned = froom(*job, "--dry-run").stdout
        done = froom(*job).stdout
        size = Path("out/traces/0.evt").stat().st_size
        self.assertRegex(planned, r"regions +10 +10 +1\n")
        self.assertRegex(planned, r"many +1 +6 ")
        self.assertRegex(planned, rf"about {size} B\w* of events; 1 location, 6 events, 1 region\n")
        self.assertIn("10 regions became 1\n", done)
        self.assertIn(f"of input became {size} B", done)

    def test_a_shift_past_the_end_of_the_timer_is_refused(self):
        for inputs in ["a.json"], ["a.json", "b.json"]:
            refusal = froom("merge", *inputs, "--shift", "a=2500000h", "-o", "out", status=1)
            self.assertIn("--shift", refusal.stderr)

    def test_an_input_without_events_has_no_say_in_the_alignment(self):
        Path("empty.json").write_text("[]")
        self.assertEqual(self.starts("empty.json", "a.json", "b.json"), {"empty": None, "a": 0, "b": 15e-6})

    def test_a_region_to_align_by_may_be_a_glob(self):
        write_log("c.json", "setup", "io_thread", "setup")
        self.assertEqual(self.starts("b.json", "c.json", "--align", "region:io*"), {"b": 10e-6, "c": 0})

    def test_repeated_names_take_the_part_of_the_path_that_differs_and_keep_their_numbers(self):
        for folder in "before", "after":
            write_log(f"{folder}/logs/run.json", "io")
        self.assertEqual(self.starts("before", "after", "--shift", "run-2=1s"), {"before": 0, "after": 1})
        for glob in "run-2/*", "after/*":
            plan = froom("merge", "before", "after", "--keep-locations", glob, "--dry-run").stdout
            self.assertEqual(re.findall(r"(before|after) +1 ", plan), ["after"])


if __name__ == "__main__":
    unittest.main()
