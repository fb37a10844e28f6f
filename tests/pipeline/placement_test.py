"""Outputs harm nothing that is there."""

import os
import subprocess
import unittest
from pathlib import Path

from harness import froom
from jobs import JobCase

MERGE = "merge", "a.json", "b.json", "-o", "out", "--no-sync"
WRITERS = [(("export", "a.json", "-o"), name) for name in ("x.csv", "x.h5", "x.json", "x.json.gz")] + [
    (("report", "a.json", "-o"), "x.html"), (("export", "a.json", "-o", "/dev/null", "--summary"), "summary.json")]


class Placement(JobCase):
    def test_force_leaves_the_folder_and_the_users_files_as_they_are(self):
        froom(*MERGE)
        os.chmod("out", 0o700)
        os.mkdir("out/inputs")
        os.mkfifo("out/fifo")
        Path("out/inputs/notes.txt").write_text("mine")
        with open("out/job.log", "w") as log:
            print("before", file=log, flush=True)
            mine = "out/inputs/notes.txt", "out/fifo", "out/job.log"
            before = [os.stat(path) for path in mine]
            froom(*MERGE, "--force")
            self.assertEqual([os.stat(path) for path in mine], before)
            print("after", file=log)
        self.assertEqual(Path("out/job.log").read_text(), "before\nafter\n")
        self.assertEqual(os.stat("out").st_mode & 0o777, 0o700)

    def test_only_empty_files_and_our_own_are_replaced_without_force(self):
        for command, name in WRITERS:
            with self.subTest(name):
                file = Path(name)
                file.write_text("time,watts\n1,2\n")
                self.assertIn("froom-mpi did not write it", froom(*command, name, status=1).stderr)
                self.assertEqual(file.read_text(), "time,watts\n1,2\n")
                file.chmod(0o600)
                froom(*command, name, "--force")
                froom(*command, name)
                self.assertEqual(file.stat().st_mode & 0o777, 0o600)
                file.write_text("")
                froom(*command, name)
                self.assertGreater(file.stat().st_size, 0)

    def test_streams_are_written_through(self):
        froom("export", "a.json", "-o", "x.csv")
        self.assertEqual(froom("export", "a.json", "-o", "/dev/stdout").stdout, Path("x.csv").read_text())
        froom("export", "a.json", "-o", "x.h5")
        os.mkfifo("fifo.h5")
        with subprocess.Popen(["cat", "fifo.h5"], stdout=subprocess.PIPE) as reader:
            self.addCleanup(reader.kill)
            froom("export", "a.json", "-o", "fifo.h5")
            self.assertEqual(reader.communicate(timeout=60)[0], Path("x.h5").read_bytes())
        self.assertTrue(Path("fifo.h5").is_fifo())

    def test_the_jobs_own_files_are_inputs(self):
        files = {"list": "a.json\n", "filter": "SCOREP_REGION_NAMES_BEGIN EXCLUDE io SCOREP_REGION_NAMES_END\n",
                 "job.toml": "version = 1\ninput = ['a.json']\noutput = 'out'\n"}
        commands = [*MERGE, "--inputs-from"], [*MERGE, "--filter"], ["run"]
        for command, (name, text) in zip(commands, files.items()):
            Path(name).write_text(text)
            refusal = froom(*command, name, "--force", "--summary", name, status=1)
            self.assertIn("inputs are never changed", refusal.stderr)
            self.assertEqual(Path(name).read_text(), text)

    def test_a_report_is_not_given_the_name_of_another_format(self):
        self.assertIn("HTML", froom("report", "a.json", "-o", "x.PNG", status=2).stderr)
        self.assertFalse(Path("x.PNG").exists())

    def test_a_full_standard_output_fails_only_a_job_that_writes_nothing_else(self):
        with open("/dev/full", "w") as full:
            for flags, status in (["--dry-run"], 1), ([], 0):
                done = subprocess.run([os.environ["FROOM"], *MERGE, *flags], stdout=full, stderr=subprocess.PIPE)
                self.assertEqual((done.returncode, Path("out").exists()), (status, status == 0))
                self.assertIn(b"cannot write to standard output", done.stderr)

    def test_long_names_work_or_are_refused_in_plain_words(self):
        froom("merge", "a.json", "-o", "o" * 250, "--report", "r" * 250 + ".html")
        for flags in ["-o", "o" * 300], ["-o", "out", "--summary", "s" * 300], ["-o", "a.json/out"]:
            self.assertNotIn("filesystem error", froom("merge", "b.json", *flags, status=1).stderr)

    def test_an_anonymised_merge_takes_the_place_of_earlier_results_too(self):
        froom(*MERGE, "--report", "out/report.html", "--summary", "out/summary.json")
        froom("export", "out", "-o", "out/profile.csv")
        Path("out/notes.txt").write_text("mine")
        self.assertIn("not anonymised: notes.txt", froom(*MERGE, "--force", "--anonymize").stderr)
        self.assertEqual(sorted(os.listdir("out")), ["notes.txt", "traces", "traces.def", "traces.otf2"])


if __name__ == "__main__":
    unittest.main()
