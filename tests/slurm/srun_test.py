"""Starting froom-mpi on a real Slurm cluster of two nodes."""

import os

from cluster import ClusterTest, main


class Srun(ClusterTest):
    def merge(self, *launcher, output="merged", status=0):
        return self.call(*launcher, "froom-mpi", "merge", *self.runs, "-o", output, status=status)

    def test_merges_across_two_nodes_as_one_process_would(self):
        said = self.merge("srun", f"--mpi={self.mpi}", "-N2", "-n4", "--label")
        self.assert_merged("merged", 70)
        self.assertEqual({line.split(":")[0] for line in (said.stdout + said.stderr).splitlines()}, {"0"})
        self.merge(output="alone")
        self.call("diff", "-r", "-x", "traces.otf2", "merged", "alone")

    def test_plain_srun_with_one_task_just_runs(self):
        self.merge("srun", "-n1")
        self.assert_merged("merged", 70)

    def test_plain_srun_with_more_tasks_names_the_flag_once(self):
        for flags in ([], ["--mpi=pmi2" if self.mpi == "pmix" else "--mpi=pmix"]):
            said = self.merge("srun", "-N2", "-n4", *flags, status=2).stderr.splitlines()
            self.assertEqual([line for line in said if not line.startswith("srun:")], [
                "froom-mpi: error: srun started 4 tasks, but this MPI cannot connect them.",
                f"  Add --mpi={self.mpi} to srun, or use mpirun. `srun --mpi=list` shows what this cluster offers."])
            self.assertEqual(list(self.folder.iterdir()), [])

    def test_refuses_an_output_folder_that_the_nodes_do_not_share(self):
        local = self.lab / "local"
        said = self.merge("srun", f"--mpi={self.mpi}", "-N2", "-n2", output=local / "merged", status=1).stderr
        self.assertEqual(said.count("froom-mpi: error:"), 1)
        self.assertIn(f"{local}/merged is not shared by all nodes", said)
        self.assertEqual(self.call("srun", "-N2", "ls", "-A", local).stdout, "")

    def test_works_alone_when_typed_in_an_interactive_step(self):
        merge = f"froom-mpi merge {' '.join(self.runs)} -o"
        self.call("script", "-qec", f"srun --mpi={self.mpi} -n2 --pty bash --norc", "/dev/null",
                  stdin=f"{merge} typed; said=$({merge} captured); exit\n")
        self.assert_merged("typed", 70)
        self.assert_merged("captured", 70)

    def test_merges_in_a_batch_job_that_was_submitted_from_an_interactive_step(self):
        merge = f"froom-mpi merge {' '.join(self.runs)} -o"
        batch_script = self.prefix / "share/froom-mpi/slurm/merge.sbatch"
        for mpi in ("none", self.mpi):
            (self.folder / "job").write_text(
                f"#!/bin/bash\nsrun --mpi={self.mpi} {merge} step-{mpi}\n{merge} alone-{mpi}\n"
                f"exec {merge} exec-{mpi}\n")
            self.call("script", "-qec", f"srun --mpi={mpi} -n4 --pty bash --norc", "/dev/null",
                      stdin=f"sbatch -n2 job; sbatch {batch_script} {' '.join(self.runs)} -o batch-{mpi}; exit\n")
            self.wait_for_all_jobs()
            for name in ("step", "alone", "exec", "batch"):
                self.assert_merged(f"{name}-{mpi}", 70)

    def test_merges_in_batch_scripts(self):
        merge = f"froom-mpi merge {' '.join(self.runs)} -o"
        self.submit(f"{merge} alone\n{os.environ['FROOM_MPIEXEC']} --bind-to none {merge} mpirun", "-N2", "-n3")
        self.call("sbatch", "-N2", "-n3", self.prefix / "share/froom-mpi/slurm/merge.sbatch", *self.runs, "-o", "batch")
        self.wait_for_all_jobs()
        for name in ("alone", "mpirun", "batch"):
            self.assert_merged(name, 70)


if __name__ == "__main__":
    main()
