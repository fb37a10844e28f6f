"""The site hook on a real Slurm cluster. The tests play the timer's part."""

from cluster import ClusterTest, main

QUEUE = "/var/spool/froom-mpi"


class Hook(ClusterTest):
    @classmethod
    def configuration(cls):
        return [f"EpilogSlurmctld={cls.prefix}/share/froom-mpi/slurm/froom-epilog"]

    def setUp(self):
        super().setUp()
        self.call("install", "-d", "-o", "slurm", "-m", "700", QUEUE, user="root")

    def records(self):
        return self.call("ls", QUEUE, user="root").stdout.split()

    def run_queue(self):
        said = self.call("froom-queue", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,tcp", "OMPI_MCA_btl_tcp_if_include=lo",
                         user="root").stderr
        self.assertEqual(self.records(), [])
        return said

    def run_everything(self):
        self.wait_for_all_jobs()
        said = self.run_queue()
        self.wait_for_all_jobs()
        self.assertEqual(self.records(), [])
        return said

    def test_merges_two_steps_as_the_owner(self):
        job = self.submit(f"{self.traced_step('a', 3)}\n{self.traced_step('b', 4)}",
                          "-N2", "-n2", "--comment=froom", "--partition=other", "--account=physics")
        others = [self.submit("true", *comment) for comment in ([], ["--comment=frooming"], ["--comment=no froom"])]
        self.assertEqual(self.run_everything(), f"froom-queue: job {job}: its merge is queued for lab1\n")
        self.assert_merged(f"merged-{job}", 14)
        self.assertEqual((self.folder / f"merged-{job}").stat().st_mode & 0o777, 0o700)
        self.assertEqual(self.merges_after(job, "%T %u %P %a %Z"), [f"COMPLETED lab1 other physics {self.folder}"])
        self.assertEqual([self.merges_after(other) for other in others], [[], [], []])

    def test_a_comment_and_a_folder_stay_text(self):
        self.folder = self.new_folder("a 'b' \"c\" $(touch ran) `id`\n;", "lab2")
        output = "'$(touch${IFS}ran)\";`id`"
        self.submit(f"cp -r {self.runs[0]} run", f"--comment=froom run\n-o {output}\t-n 2", user="lab2")
        self.run_everything()
        self.assert_merged(output, 40, "lab2")
        self.assertEqual(list(self.lab.rglob("ran")), [])

    def test_a_requeued_job_and_an_array_merge_once(self):
        array = self.submit(f"cp -r {self.runs[0]} task-$SLURM_ARRAY_TASK_ID", "--array=1-3", "--comment=froom task-*")
        job = self.submit(f"[[ $SLURM_RESTART_COUNT ]] || {{ touch began; sleep 100; }}\ncp -r {self.runs[1]} again",
                          "--comment=froom again")
        self.wait_until((self.folder / "began").exists)
        self.requeue(job)
        self.wait_until(lambda: job in self.records())
        self.call("froom-queue", user="root")
        self.assertEqual(self.merges_after(job), ["PENDING"])
        self.restart(job)
        self.run_everything()
        self.assert_merged(f"merged-{job}", 30)
        self.assert_merged(f"merged-{array}", 120)
        self.assertEqual(self.merges_after(job) + self.merges_after(array), ["COMPLETED", "COMPLETED"])

    def test_a_job_that_is_requeued_after_its_merge_is_merged_again(self):
        job = self.submit(f"mkdir -p runs; cp -r {self.runs[0]} runs/${{SLURM_RESTART_COUNT:-0}}",
                          "--comment=froom runs")
        self.run_everything()
        self.assert_merged(f"merged-{job}", 40)
        self.requeue(job)
        self.restart(job)
        self.run_everything()
        self.assert_merged(f"merged-{job}", 80)
        self.call("touch", f"{QUEUE}/{job}", user="slurm")
        self.run_everything()
        self.assertEqual(self.merges_after(job), ["COMPLETED", "COMPLETED"])

    def test_a_merge_never_triggers_another(self):
        job = self.submit("true", f"--comment=froom {self.runs[0]} --sbatch=--comment=froom --sbatch=--job-name=x")
        self.wait_for_all_jobs()
        self.run_queue()
        [merge] = self.merges_after(job, "%i")
        self.assertEqual(self.run_everything(), f"froom-queue: job {merge}: it is a merge itself\n")

    def test_refuses_root_and_tells_an_owner_about_a_wrong_comment(self):
        roots = self.submit("true", "--comment=froom", user="root")
        wrong = self.submit("true", "--comment=froom --no-such-option")
        self.assertIn(f"job {roots}: nothing is merged as root", self.run_everything())
        self.assertEqual(self.merges_after(roots) + self.merges_after(wrong), [])
        self.assertIn("--no-such-option", (self.folder / f"froom-{wrong}.err").read_text())

    def test_forged_and_linked_records_run_nothing(self):
        unasked = self.submit("true", "--hold")
        asked = [self.submit("true", "--hold", "--comment=froom") for _ in range(3)]
        self.call("touch", f"{QUEUE}/{unasked}", status=1)
        self.call("sh", "-ec", f"cd {QUEUE}; touch {unasked} 999999 {self.lab}/log/target; echo uid=0 >{asked[0]};"
                  f"ln -s {self.lab}/log/target {asked[1]}; touch kept; ln kept {asked[2]}", user="slurm")
        said = self.call("froom-queue", user="root").stderr
        self.assertIn(f"job {unasked}: its comment does not ask", said)
        self.assertIn("job 999999: the controller no longer knows it", said)
        self.assertEqual(said.count("is not a record"), 3)
        self.assertEqual([self.merges_after(job) for job in [unasked, *asked]], [[]] * 4)
        self.assertEqual(self.records(), ["kept"])
        self.assertTrue((self.lab / "log/target").exists())
        self.call("scancel", unasked, *asked)
        self.call("rm", f"{QUEUE}/kept", user="root")

    def test_refuses_a_queue_that_others_can_write(self):
        self.call("chmod", "1777", QUEUE, user="root")
        self.assertIn("chmod 700", self.call("froom-queue", user="root", status=1).stderr)

    def test_the_epilog_succeeds_without_a_queue(self):
        self.call("env", "-i", "SLURM_JOB_ID=1", "SLURM_JOB_COMMENT=froom", "FROOM_QUEUE=missing",
                  self.prefix / "share/froom-mpi/slurm/froom-epilog")
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    main()
