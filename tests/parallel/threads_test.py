"""Threads are ranks: every command gives the same result on any mixture of threads and processes."""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import files_of, froom


class Threads(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.work = Path(scratch.name)
        cls.runs = cls.work / "runs"
        for arguments in (("deep", cls.runs, "--inputs=2", "--locations=0.25", "--events=0.0002"),
                          ("chrome", cls.work / "a.json", "--events=0.0002"),
                          ("chrome", cls.work / "b.json", "--events=0.0001"),
                          ("csv", cls.work / "a.csv", "--events=0.00002"),
                          ("csv", cls.work / "b.csv", "--events=0.00001")):
            subprocess.run([Path(os.environ["FROOM_BUILD"]) / "bin" / "froom-generate", *arguments],
                           stdout=subprocess.DEVNULL, check=True)

    def results(self, threads, ranks=0):
        out = self.work / f"out-{ranks}-{threads}"
        out.mkdir()

        def run(*arguments):
            return froom(*arguments, "--threads", threads, ranks=ranks).stdout.replace(str(out), "")

        run("merge", self.runs, self.work / "a.json", self.work / "b.json", "--align", "start", "--from", "1%",
            "--to", "90%", "--no-sync", "-o", out / "merged")
        run("merge", self.runs, "--reader", "libotf2", "--no-sync", "-o", out / "library")
        run("merge", "--metrics", self.work / "a.csv", "--metrics", self.work / "b.csv", "--no-sync",
            "-o", out / "series")
        run("merge", self.runs, "--repair-clocks", "--keep-ranks", "1-6", "--min-duration", "1us", "--anonymize",
            "--no-sync", "-o", out / "operated")
        files = ["data.h5", "data.json.gz", "data.pftrace"]
        for name in files:
            run("export", out / "merged", "-o", out / name)
        run("report", out / "merged", "-o", out / "page.html")
        return {"info": run("info", self.runs), "compare": run("compare", self.runs / "run0", self.runs / "run1"),
                **{command: run(command, out / "merged") for command in ("verify", "analyze", "loops")},
                **{name: (out / name).read_bytes() for name in [*files, "page.html"]},
                **{name: files_of(out / name) for name in ("merged", "library", "series", "operated")}}

    def test_the_bytes_are_the_same(self):
        alone = self.results(1)
        # MPI's own threads and shared memory are more than ThreadSanitizer can follow.
        for threads, ranks in [(5, 0)] if "TSAN_OPTIONS" in os.environ else [(5, 0), (3, 2)]:
            found = self.results(threads, ranks)
            self.assertEqual([name for name in alone | found if found.get(name) != alone.get(name)], [])

    def workers(self, limits, *flags):
        """The closing words of a merge in a shell that has run `limits`."""
        command = [os.environ["FROOM"], "merge", self.runs, "-o", self.work / "plain", "--force", "--no-sync", *flags]
        done = subprocess.run(["bash", "-c", f'{limits} "$@"', "-", *command], capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.rsplit(" on ", 1)[1].strip()

    def test_the_default_follows_the_cores_and_the_limits(self):
        cores = sorted(os.sched_getaffinity(0))
        self.assertEqual(self.workers(f"taskset -c {cores[0]}"), "1 rank")
        self.assertEqual(self.workers("ulimit -n 40;"), "1 rank")
        self.assertEqual(self.workers("SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1 setsid -w"), "1 rank")
        if len(cores) < 2:
            self.skipTest("there is only one core")
        self.assertEqual(self.workers(f"ulimit -n 64; taskset -c {cores[0]},{cores[1]}"), "2 threads")

    def test_eight_threads_need_few_files(self):
        self.assertEqual(self.workers("ulimit -n 64;", "--threads", "8"), "8 threads")

    @unittest.skipIf("TSAN_OPTIONS" in os.environ, "needs MPI")
    def test_under_a_launcher_there_is_one_thread_unless_more_are_asked_for(self):
        merge = ("merge", self.runs, "-o", self.work / "launched", "--force", "--summary", self.work / "summary.json")
        self.assertRegex(froom(*merge, ranks=1).stdout, " on 1 rank\n")
        self.assertRegex(froom(*merge, "--threads", 2, ranks=2).stdout, " on 2 ranks of 2 threads\n")
        self.assertEqual([rank["locations"] for rank in json.loads(merge[-1].read_text())["ranks"]], [4] * 4)

    def test_a_failure_on_one_thread_is_said_once_and_leaves_nothing(self):
        broken = self.work / "broken.otf2"
        broken.write_text("no anchor")
        for ranks in [0] if "TSAN_OPTIONS" in os.environ else [0, 2]:
            said = froom("merge", self.runs, broken, "-o", self.work / "none", "--threads", 3, ranks=ranks, status=1)
            self.assertEqual(said.stderr.count("froom-mpi: error:"), 1, said.stderr)
            self.assertIn("broken.otf2", said.stderr)
            self.assertEqual(list(self.work.glob("*none*")), [])

    def test_a_wrong_count_is_refused(self):
        for count in "0", "-1", "two", "1.5", "257", "99999999999":
            self.assertIn("256", froom("info", self.runs, f"--threads={count}", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
