"""froom-mpi loops, merge --iterations and the table of iterations, on simulated runs."""

import csv
import itertools
import json
import random
import tempfile
import unittest
from pathlib import Path

from expansion import assert_lossless, main_loop, model_of, printed_calls
from harness import froom
from programs import simulate, write_archive


def stencil(side, periodic, steps=6, numbering=None, master=False):
    points = list(itertools.product(range(side), repeat=3))
    rank_at = dict(zip(points, numbering or range(len(points))))

    def program(me):
        here = next(point for point in points if rank_at[point] == me.rank)
        ways = [tuple(at + step * (axis == moved) for axis, at in enumerate(here)) for moved in (2, 1, 0)
                for step in (-1, 1)]
        near = [rank_at.get(tuple(at % side for at in way) if periodic else way) for way in ways]
        for step in range(steps):
            me.work(100)
            for post in (me.irecv, me.isend):
                for peer in near:
                    if peer is not None:
                        post(peer, size=1000 + step, tag=step)
            me.wait()
            me.collective("Allreduce")
            for other in range(1, len(points)) if master and me.rank == 0 else ():
                me.recv(other)
            if master and me.rank != 0:
                me.send(0)

    return simulate(len(points), program)


def shift(me, size=8):
    count = len(me.world) - 1
    me.irecv((me.rank - 1) % count, size)
    me.isend((me.rank + 1) % count, size)
    me.wait()


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def archive(self, run):
        return write_archive(Path(tempfile.mkdtemp(dir=self.folder)) / "run", run)

    def lossless_model(self, run):
        self.latest = self.archive(run)
        model = model_of(self.latest)
        assert_lossless(self, self.latest, model)
        return model


class Loops(Case):
    def test_names_peers_by_direction_whatever_the_numbering(self):
        model = self.lossless_model(stencil(4, True, numbering=random.Random(1).sample(range(64), 64)))
        self.assertEqual(model["topology"]["name"], "4 x 4 x 4 torus")
        loop = main_loop(model)
        self.assertEqual(loop["repeat"], 6)
        self.assertEqual([len(node["cases"]) for node in loop["body"]], [1, 1, 1, 1])
        self.assertEqual({target["to"] for target in loop["body"][1]["cases"][0]["targets"]},
                         {axis + step for axis in "xyz" for step in ("-1", "+1")})
        self.assertEqual([(node["bytes"]["min"], node["bytes"]["max"]) for node in loop["body"] if "bytes" in node],
                         [(1000, 1005), (1000, 1005), (8, 8)])

    def test_has_one_size_for_any_number_of_ranks_with_boundaries_and_a_master(self):
        for side in (3, 5):
            model = self.lossless_model(stencil(side, False, master=True))
            self.assertEqual(model["topology"]["name"], f"{side} x {side} x {side} grid")
            self.assertEqual(len(model["body"]), 1)
            self.assertEqual([len(node["cases"]) for node in model["body"][0]["body"][:4]], [1, 1, 1, 1])
            self.assertLessEqual(len(froom("loops", self.latest).stdout.split("\n\n")[0].splitlines()), 9)

    def test_finds_the_steps_where_something_happens_every_nth(self):
        extras = {"after": lambda step: (0, step % 10 == 9, 0), "before": lambda step: (step % 10 == 0, 0, 0),
                  "two periods": lambda step: (0, step % 7 == 0, step % 25 == 3)}
        for name, extra in extras.items():
            def program(me):
                me.collective("Bcast", root=0)
                for step in range(103):
                    before, within, after = extra(step)
                    me.work(50)
                    for _ in range(before):
                        me.collective("Barrier")
                    shift(me)
                    for _ in range(within):
                        me.collective("Reduce", root=0)
                    me.collective("Allreduce")
                    for _ in range(after):
                        me.collective("Gather", root=0)
            with self.subTest(name):
                self.assertEqual(main_loop(self.lossless_model(simulate(3, program)))["repeat"], 103)

    def test_keeps_a_solver_within_its_step(self):
        def program(me):
            for _ in range(12):
                me.work(500)
                shift(me)
                for _ in range(20):
                    me.work(50)
                    me.collective("Allreduce")
        loop = main_loop(self.lossless_model(simulate(3, program)))
        self.assertEqual((loop["repeat"], loop["body"][-1]["repeat"]), (12, 20))

    def test_is_not_broken_by_polls_or_by_the_order_in_which_a_master_hears_its_workers(self):
        chance = random.Random(2)

        def program(me):
            for _ in range(40):
                me.irecv((me.rank - 1) % 6)
                me.isend((me.rank + 1) % 6)
                for _ in range(chance.randrange(4)):
                    me.call("Test")
                me.wait("Test")
                for worker in chance.sample(range(1, 6), 5) if me.rank == 0 else ():
                    me.recv(worker)
                if me.rank != 0:
                    me.send(0)
        model = self.lossless_model(simulate(6, program))
        self.assertEqual([(node["repeat"], node["ranks"]) for node in model["body"]], [(40, "0-5")])

    def test_is_lossless_for_any_nest_on_any_number_of_ranks(self):
        def nest(chance, depth):
            return [(chance.randrange(1, 13), chance.choice((1, 1, 6)), nest(chance, depth - 1))
                    if depth and chance.random() < 0.4
                    else (chance.randrange(5), chance.randrange(5), chance.getrandbits(5) | chance.choice((0, 31)))
                    for _ in range(chance.randrange(1, 5))]

        def play(me, items, iteration=0):
            for first, second, third in items:
                if isinstance(third, list):
                    for number in range(first if iteration % second == 0 else 0):
                        play(me, third, number)
                elif third >> me.rank & 1:
                    [me.send, me.recv, me.isend, lambda peer: me.collective("Bcast", root=peer),
                     lambda _: me.wait()][first](second if first % 2 else (me.rank + second) % 5)

        for seed in range(25):
            items = [(4, 0, 31), *nest(random.Random(seed), 2), (8 + seed, 1, nest(random.Random(-seed), 1))]
            with self.subTest(seed):
                model = self.lossless_model(simulate(5, lambda me: play(me, items)))
                self.assertEqual(model_of(self.latest, "--threads", 1 + 2 * (seed % 2)), model)

    def test_summarises_a_run_without_regularity(self):
        chance = random.Random(3)
        names = ("Barrier", "Allreduce", "Alltoall", "Allgather", "Scan")
        archive = self.archive(simulate(2, lambda me: [me.collective(chance.choice(names)) for _ in range(3000)]))
        text = froom("loops", archive).stdout
        self.assertIn("6,000 calls", text)
        self.assertLess(len(text.splitlines()), 20)

    def test_takes_other_regions_and_names_the_slowest_iteration(self):
        def program(me):
            for step in range(9):
                me.work(900 if step == 3 else 100)
                me.call("solve")
        archive = self.archive(simulate(2, program))
        self.assertIn("--regions", froom("loops", archive).stdout)
        loop = main_loop(model_of(archive, "--regions", "sol*"))
        self.assertEqual((loop["repeat"], loop["slowest"]), (9, {"iteration": 4, "seconds": 901e-6}))

    def test_finds_a_pattern_exactly_or_nearly(self):
        def program(me):
            for step in range(10):
                me.irecv(1 - me.rank)
                me.isend(1 - me.rank)
                if step == 4:
                    me.collective("Barrier")
                me.wait()
        archive = self.archive(simulate(2, program))
        exact = json.loads(froom("loops", archive, "--json", "--find", "irecv MPI_Isend Wait*").stdout)
        self.assertEqual(exact["find"]["count"], 18)
        self.assertEqual(exact["patterns"][0], {"calls": ["MPI_Irecv", "MPI_Isend", "MPI_Waitall"], "count": 18})
        near = json.loads(froom("loops", archive, "--json", "--find", "Irecv,Isend,Waitall", "--differences",
                                1).stdout)["find"]
        self.assertEqual(near["count"], 20)
        self.assertEqual([(one["rank"], one["call"], one["start"]) for one in near["matches"] if one["differences"]],
                         [(0, 13, 12e-6), (1, 13, 12e-6)])
        self.assertIn("anything matches",
                      froom("loops", archive, "--find", "Irecv", "--differences", 1, status=2).stderr)


class Iterations(Case):
    def setUp(self):
        super().setUp()

        def program(me):
            me.work(5000 * me.rank)  # no window of time holds the same iterations of all ranks
            me.collective("Bcast", root=0)
            for step in range(20):
                shift(me, size=step + 1)
                me.work(97)
                me.collective("Allreduce")
        self.run_path = self.archive(simulate(3, program))

    def table(self, archive, name):
        froom("export", archive, "-o", self.folder / "table.csv", "--tables", name, "--force")
        with open(self.folder / "table.csv") as file:
            return list(csv.DictReader(file))

    def test_lists_each_iteration_of_each_rank(self):
        self.assertEqual([[int(row[name]) for name in ("rank", "iteration", "start_ns", "end_ns")]
                          for row in self.table(self.run_path, "iterations")],
                         [[rank, step + 1, *(1000 * (5000 * rank + 1 + 101 * edge) for edge in (step, step + 1))]
                          for rank in range(3) for step in range(20)])

    def test_cuts_every_rank_to_the_same_iterations(self):
        for text, sizes in (("10-12", [10, 11, 12]), ("1", [1]), ("19-", [19, 20])):
            cut = self.folder / text
            froom("merge", self.run_path, "--iterations", text, "-o", cut)
            self.assertIn(f" {3 * len(sizes)} messages", froom("verify", cut).stdout)
            self.assertEqual([[call[0] for call in calls] for calls in printed_calls(cut).values()],
                             3 * [len(sizes) * ["mpi_irecv", "mpi_isend", "mpi_waitall", "mpi_allreduce"]])
            self.assertEqual(sorted(int(row["bytes"]) for row in self.table(cut, "messages")), sorted(3 * sizes))

    def test_refuses_iterations_that_the_loop_lacks(self):
        cut = ("merge", self.run_path, "-o", self.folder / "cut", "--iterations")
        self.assertIn("has 20 iterations", froom(*cut, "19-21", status=1).stderr)
        for wrong in ("0-3", "5-4", "x"):
            self.assertIn("count from 1", froom(*cut, wrong, status=2).stderr)
        self.assertIn("either", froom(*cut, "3", "--from", "1ms", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
