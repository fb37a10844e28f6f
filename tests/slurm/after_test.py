"""froom-after on a real Slurm cluster."""

import os

from cluster import ClusterTest, main


class After(ClusterTest):
    def test_one_line_merges_the_two_steps_of_a_job(self):
        job = self.submit(f"froom-after\n{self.traced_step('a', 3)}\n{self.traced_step('b', 4)}",
                          "-N2", "-n2", "--partition=other", "--account=physics")
        self.wait_for_all_jobs()
        self.assert_merged(f"merged-{job}", 14)
        log, verdict, page = ((self.folder / f"merged-{job}.{kind}").read_text() for kind in ("log", "txt", "html"))
        self.assertIn(f"job {job} ended as COMPLETED", log)
        self.assertIn(verdict, log)
        self.assertIn("critical path", verdict.lower())
        self.assertIn("MPI_Send", page)
        self.assertEqual(self.merges_after(job, "%T %u %P %a %C"), ["COMPLETED lab1 other physics 2"])

    def test_a_cancelled_job_is_salvaged_and_leaves_a_clear_log(self):
        job = self.submit("\n".join([
            "froom-after a b never -o salvaged", "froom-after a b -o whole --no-salvage", "froom-after b -o nothing",
            self.traced_step("a", 3), self.traced_step("b", 10**7)]), "-N2", "-n2")
        self.wait_until(lambda: any(self.folder.glob("b/*/eztrace_log")))
        self.call("scancel", job)
        self.wait_for_all_jobs()

        self.assert_merged("salvaged", 6)
        log = (self.folder / f"salvaged-{job}.log").read_text()
        for said in (f"job {job} ended as CANCELLED", f"job {job} left no never", "b/ring_trace", "is incomplete"):
            self.assertIn(said, log)
        for name in ("whole", "nothing"):
            self.assertFalse((self.folder / name).exists())
            log = (self.folder / f"{name}-{job}.log").read_text()
            self.assertRegex(log, r"(?s)CANCELLED.*b/ring_trace.*may have been killed.*failed with status 1")

    def test_an_array_is_merged_once_after_its_last_task(self):
        job = self.submit(f"froom-after --match exact 'run-*' -o all --merge-only\nsleep $((SLURM_ARRAY_TASK_ID / 3))\n"
                          f"cp -r {self.runs[0]} run-$SLURM_ARRAY_TASK_ID", "--array=1-3")
        self.wait_for_all_jobs()
        self.assert_merged("all", 120)
        self.assertEqual([path.suffix for path in self.folder.glob("all-*")], [".log"])
        self.assertEqual(self.merges_after(job), ["COMPLETED"])

    def submit_two_runs(self, *options):
        """A job whose first run leaves 40 messages, and whose second adds 30."""
        job = self.submit(f"froom-after 'run-*' -o all {' '.join(options)}\nruns=({' '.join(self.runs)})\n"
                          "cp -r ${runs[SLURM_RESTART_COUNT]} run-$SLURM_RESTART_COUNT")
        self.wait_until(lambda: self.call("squeue", "-hj", job, "-tall", "-o%T").stdout == "COMPLETED\n")
        return job

    def test_a_merge_that_finds_its_job_requeued_waits_again(self):
        job = self.submit_two_runs("--sbatch=--partition=other", "--sbatch=--hold")
        [merge] = self.merges_after(job, "%i")
        self.call("scontrol", "update", f"job={merge}", "dependency=")
        self.requeue(job)
        self.call("scontrol", "release", merge)
        self.wait_until(lambda: sorted(self.merges_after(job)) == ["COMPLETED", "PENDING"])
        self.assertFalse((self.folder / "all").exists())
        self.call("scontrol", "release", max(self.merges_after(job, "%i"), key=int))
        self.restart(job)
        self.wait_for_all_jobs()
        self.assert_merged("all", 70)
        self.assertEqual(self.merges_after(job, "%T %P"), ["COMPLETED other"] * 2)

    def test_a_later_run_replaces_the_merge_of_an_earlier_one_but_no_other_archive(self):
        job = self.submit_two_runs()
        self.wait_for_all_jobs()
        self.assert_merged("all", 40)
        self.requeue(job)
        self.restart(job)
        self.wait_for_all_jobs()
        self.assert_merged("all", 70)

        job = self.submit(f"froom-after {self.runs[0]} -o all")
        self.wait_for_all_jobs()
        self.requeue(job)
        self.restart(job)
        self.wait_for_all_jobs()
        self.assertEqual(self.merges_after(job), ["FAILED", "FAILED"])
        self.assert_merged("all", 70)

    def test_a_job_that_an_array_task_has_submitted_waits_for_itself(self):
        (self.folder / "inner").write_text(f"#!/bin/bash\nfroom-after {self.runs[0]}\necho $SLURM_JOB_ID >id\n")
        self.submit("sbatch inner", "--array=1")
        self.wait_for_all_jobs()
        self.assert_merged(f"merged-{(self.folder / 'id').read_text().strip()}", 40)

    def test_arguments_stay_text(self):
        job = self.submit("true")
        names = ["a 'b' \"c\" $(touch ran) %j\n;", "back\\slash %j"]
        for name in names:
            self.call("cp", "-r", self.runs[0], name)
            self.call("froom-after", job, name, f"second={self.runs[1]}", "-o", f"out {name}")
        self.wait_for_all_jobs()
        for name in names:
            self.assert_merged(f"out {name}", 70)
            self.assertIn("froom-after: done.", (self.folder / f"out {name}-{job}.log").read_text())
        self.assertFalse((self.folder / "ran").exists())

    def test_the_task_count_follows_the_size_of_the_inputs(self):
        job = self.submit("true", "--hold")
        for name, files, gib in (("small", 9, 0), ("large", 6, 0.5), ("few", 2, 5), ("vast", 40, 1)):
            (self.folder / name).mkdir()
            for location in range(files):
                (self.folder / name / f"{location}.evt").touch()
                os.truncate(self.folder / name / f"{location}.evt", int(gib * 2**30))
        for arguments, tasks in ((["small"], 1), (["x=large"], 3), (["few"], 2), (["vast"], 16), (["few", "-n5"], 5)):
            merge = self.call("froom-after", job, *arguments).stdout.strip()
            self.assertEqual(self.call("squeue", "-hj", merge, "-o%C %E").stdout,
                             f"{tasks} afterany:{job}(unfulfilled)\n")
            self.call("scancel", merge)
        self.call("scancel", job)

    def test_mistakes_are_reported_at_once(self):
        job = self.submit("true", "--output=/dev/null")
        for arguments, status, said in ((["run1"], 2, "must be a job id"), ([job, "--mach", "exact"], 2, "--mach"),
                                        ([job, "--match", "best"], 2, "best"), ([job, "-n", "0"], 2, "above 0"),
                                        ([job, "--sbatch=--partition=none"], 1, "invalid partition")):
            self.assertIn(said, self.call("froom-after", *arguments, status=status).stderr)
        self.assertEqual(self.merges_after(job), [])
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    main()
