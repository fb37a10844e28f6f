"""export -o skeleton.c: the skeletons are compiled, run and recorded again."""

import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import froom
from programs import HERE, build_recorder, compile_c, launch, record, simulate, write_archive


def traffic(run):
    """For each rank, its calls that send or take part in a collective, with their peers, tags and sizes."""
    return [[(call.name, row[:5]) for call in calls
             for row in call.records if row[0] in ("send", "isend", "collective")]
            for calls in run]


def names(run):
    return [[call.name for at, call in enumerate(calls) if call.name != "MPI_Test" or calls[at - 1].name != call.name]
            for calls in run]


class Skeleton(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        cls.recorder = build_recorder(cls.folder)
        cls.workout = compile_c(HERE / "workout.c", cls.folder / "workout")

    def archive(self, run):
        return write_archive(Path(tempfile.mkdtemp(dir=self.folder)) / "run", run)

    def skeleton(self, archive, *options):
        froom("export", archive, "-o", self.folder / "skeleton.c", *options, "--force")
        return compile_c(self.folder / "skeleton.c", self.folder / "skeleton", "-std=c99", "-pedantic")

    def refusal(self, run, *options):
        stderr = froom("export", self.archive(run), "-o", self.folder / "refused.c", *options, status=1).stderr
        self.assertFalse((self.folder / "refused.c").exists())
        return stderr

    def test_makes_the_same_calls_with_the_same_sizes(self):
        original = record(3, [self.workout], self.folder, self.recorder)
        archive = self.archive(original)
        again = record(3, [self.skeleton(archive, "--threads", 1)], self.folder, self.recorder)
        self.assertEqual(traffic(again), traffic(original))
        self.assertEqual(names(again), names(original))
        froom("export", archive, "-o", self.folder / "parallel.c", ranks=2)
        self.assertEqual((self.folder / "parallel.c").read_bytes(), (self.folder / "skeleton.c").read_bytes())

        short = record(3, [self.skeleton(archive, "--shorten", 10)], self.folder, self.recorder)
        self.assertEqual([calls.count("MPI_Waitall") for calls in names(short)], [4, 4, 4])

    @unittest.skipUnless(shutil.which("eztrace"), "needs EZTrace")
    def test_infers_what_eztrace_leaves_out(self):
        modules = subprocess.run(["eztrace_avail"], capture_output=True, text=True, check=True).stdout
        tracer = ["eztrace", "-t", "openmpi" if re.search(r"\bopenmpi\b", modules) else "mpi", "-o"]
        launch(3, [*tracer, "plain", self.workout, "plain"], self.folder)
        again = record(3, [self.skeleton(self.folder / "plain")], self.folder, self.recorder)
        self.assertEqual(traffic(again), traffic(record(3, [self.workout, "plain"], self.folder, self.recorder)))

        launch(3, [*tracer, "all", self.workout], self.folder)
        self.assertRegex(froom("export", self.folder / "all", "-o", self.folder / "all.c", status=1).stderr,
                         r"MPI_Sendrecv, call \d+ of rank 0, has no record")

    def test_computes_for_the_recorded_time_and_scales_only_the_loop(self):
        def program(me):
            me.call("Init")
            me.work(200_000)
            for _ in range(1000):
                me.work(10_000)
                me.collective("Allreduce")
            me.call("Finalize")
        printed = launch(1, [self.skeleton(self.archive(simulate(1, program)), "--shorten", 100)], self.folder)
        predicted, elapsed, recorded = map(float, re.findall(r"([\d.]+) s\b", printed))
        self.assertEqual(recorded, 10.201)
        # Lower bounds hold on a machine of any load.
        self.assertGreaterEqual(elapsed, 0.3)
        self.assertGreaterEqual(predicted, 10.2)
        self.assertLessEqual(predicted, elapsed + 99.01 * (elapsed - 0.2))

    def test_keeps_names_as_text(self):
        def program(me):
            me.call("Odd_*/#error\\")
            me.collective("Barrier")
        archive = self.archive(simulate(1, program))
        self.assertIn("predicted",
                      launch(1, [self.skeleton(archive.rename(archive.with_name('a*\\\n#error "@x@??')))], self.folder))

    def test_refuses_what_could_hang(self):
        self.assertIn("MPI_Recv, call 1 of rank 0, waits for a message",
                      self.refusal(simulate(2, lambda me: me.recv(1 - me.rank))))
        self.assertIn("never receives", self.refusal(simulate(2, lambda me: me.send(1 - me.rank))))
        self.assertIn("but differ", self.refusal(simulate(2, lambda me: me.collective("Bcast", root=me.rank))))

        def uncertain(me):
            for _ in range(2):
                if me.rank == 0:
                    me.call("Irecv", ("post", 1))
                    me.call("Wait")
            me.call("Wtime") if me.rank == 0 else me.send(0)
        self.assertIn("the sends leave open", self.refusal(simulate(3, uncertain)))

    def test_does_not_shorten_a_loop_whose_iterations_overlap(self):
        def program(me):
            for step in range(20):
                me.send(1, tag=step) if me.rank == 0 else None
                me.collective("Barrier")
                me.recv(0, tag=step - 1) if me.rank == 1 and step != 0 else None
            me.recv(0, tag=19) if me.rank == 1 else me.call("Wtime")
        self.assertIn("cannot be shortened", self.refusal(simulate(2, program), "--shorten", 5))


if __name__ == "__main__":
    unittest.main()
