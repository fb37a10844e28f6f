"""The figures behind the report, its slide, and the table of anomalies."""

import csv
import json
import random
import unittest
from xml.etree import ElementTree

import numpy
import otf2
from example_runs import MS, recording, write_cluster, write_solver
from harness import froom
from pages import Reports, data_of

DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_"


def cells_of(data, row):
    """The region, its share and the share of waiting in each column, in percent."""
    def number(text):
        return sum(DIGITS.index(digit) * 64**place for place, digit in enumerate(reversed(text)))

    packed, numbers = data["timeline"][row][-1], []
    while packed:
        repeats = packed[0] == "*"
        numbers += numbers[-1:] * number(packed[1:4]) if repeats else [number(packed[:3])]
        packed = packed[3 + repeats:]
    return [(data["regions"][cell // 441][0], cell // 21 % 21 * 5, cell % 21 * 5) for cell in numbers]


class Figures(Reports):
    def test_a_cell_shows_the_largest_region_of_the_largest_activity(self):
        with recording(self.folder / "cells", ranks=1) as run:
            for name, length in (("a", 25), ("MPI_Wait", 40), ("b", 20), ("c", 15), ("rest", 8191 * 100)):
                run.call(0, name, length)
        cells = cells_of(data_of(self.report(self.folder / "cells")), 0)
        self.assertEqual(cells, [("a", 25, 40)] + 8191 * [("rest", 100, 0)])

    def test_a_sample_stands_for_the_time_before_it(self):
        with recording(self.folder / "samples", ranks=1) as run:
            timer = run.definitions.interrupt_generator("timer", period=1)
            for time, name in ((0, "a"), (100, "b"), (400, "a")):
                context = run.definitions.calling_context(run.definitions.region(name), None, None)
                run.writers[0].calling_context_sample(time, context, 1, timer)
        names = [cell[0] for cell in cells_of(data_of(self.report(self.folder / "samples")), 0)]
        self.assertEqual(names, 2048 * ["b"] + 6144 * ["a"])

    def test_phases_set_apart_a_stall_of_one_rank(self):
        with recording(self.folder / "stall", ranks=8) as run:
            for rank in run.ranks:
                for step in range(512):
                    work = 10 if rank == 5 and 180 <= step < 200 else run.random.randrange(380, 420)
                    run.call(rank, "solve", work)
                    run.call(rank, "MPI_Wait", 500 - work)
        phases = data_of(self.report(self.folder / "stall"))["phases"]
        self.assertEqual(phases["levels"][phases["suggested"]]["ends"], [90, 100, 256])

    def test_the_sends_of_all_threads_count_for_their_rank(self):
        with recording(self.folder / "threads", ranks=4) as run:
            run.call(0, "MPI_Send", MS, (1, 1, 77), 60)
            run.call(1, "MPI_Send", MS, (2,), 8)
            thread = run.definitions.location("Worker", group=run.locations[1].group)
            run.trace.event_writer_from_location(thread).mpi_send(5, 2, run.world, 0, 8)
        matrix, = data_of(self.report(self.folder / "threads"))["traffic"]
        self.assertEqual((matrix["cells"], matrix["elsewhere"], matrix["topology"]),
                         ([0, 1, 2, 120, 1, 2, 2, 16], 1, ["tree (a chain)"]))

    def test_page_and_slide_have_the_same_bytes_on_any_number_of_ranks(self):
        write_solver(self.folder / "solver", ranks=12, steps=30, per_host=1)
        write_cluster(self.folder / "cluster.paje", hosts=33, per_host=32, slow_host=3)
        inputs = (self.folder / "solver", self.folder / "cluster.paje", self.write_kernels("bytes", range(1, 60))[0])
        for name in ("same.html", "same.svg"):
            alone = self.report(*inputs, "--threads", "1", name=name).read_bytes()
            froom("report", *inputs, "-o", self.folder / name, "--no-sync", ranks=3)
            self.assertTrue((self.folder / name).read_bytes() == alone, name)

    def test_the_slide_is_a_picture_in_which_names_stay_text(self):
        write_solver(self.folder / "slide", ranks=4, steps=30, kernel="<script>&\x01")
        picture = ElementTree.parse(self.report(self.folder / "slide", "--title", "A < B", name="slide.svg"))
        self.assertEqual({node.tag.split("}")[1] for node in picture.iter()},
                         {"svg", "desc", "title", "rect", "text", "path"})
        self.assertLessEqual({"A < B", "slide", "MPI Rank 3", "<script>& ", "node power"},
                             {node.text for node in picture.iter()})
        self.assertEqual(data_of(self.report(self.folder / "slide", "--title", "A < B"))["title"], "A < B")

    def write_kernels(self, name, sizes):
        """Each takes 10 µs for each block of its grid, give or take 5%, but every 20th three times that."""
        noise = random.Random(3)
        lengths = [round(10 * size * noise.uniform(0.95, 1.05) * (3 if at % 20 == 2 else 1), 3)
                   for at, size in enumerate(sizes)]
        (self.folder / f"{name}.json").write_text(json.dumps({"schemaVersion": 1, "traceEvents": [
            {"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 7, "ts": 10_000 * at, "dur": length,
             "args": {"stream": 7, "grid": [size, 1, 1]}} for at, (size, length) in enumerate(zip(sizes, lengths))]}))
        return self.folder / f"{name}.json", numpy.array(lengths) * 1000

    def anomalies(self, trace):
        froom("export", trace, "--tables", "anomalies", "-o", self.folder / "anomalies.csv", "--no-sync")
        with open(self.folder / "anomalies.csv", encoding="utf-8") as file:
            return [{key.removesuffix("_ns"): value for key, value in row.items()} for row in csv.DictReader(file)]

    def test_anomalies_lie_beyond_the_fence_of_their_kind(self):
        trace, lengths = self.write_kernels("even", 50 * [8])
        first, median, third = numpy.percentile(lengths, [25, 50, 75])
        found = self.anomalies(trace)
        self.assertEqual([int(row["start"]) // 10**7 for row in found],
                         list(numpy.flatnonzero(lengths > third + 1.5 * (third - first))))
        self.assertAlmostEqual(int(found[0]["expected"]), median, delta=1)

    def test_anomalies_are_judged_against_their_size(self):
        found = self.anomalies(self.write_kernels("sized", [*range(1, 58), 500])[0])
        self.assertEqual([int(row["start"]) // 10**7 for row in found], [2, 22, 42])
        self.assertAlmostEqual(int(found[1]["expected"]) / 230_000, 1, delta=0.03)

    def test_an_openmp_task_is_not_charged_for_those_that_run_inside_it(self):
        with recording(self.folder / "tasks", ranks=1) as run:
            run.regions = {name: run.definitions.region(name, region_role=otf2.RegionRole.TASK) for name in "ab"}
            for length in (10, 11, 10, 11, 50, 10, 11):
                run.call(0, "a", length)
            run.writers[0].enter(run.now[0], run.regions["a"])
            run.call(0, "b", 900)
            run.writers[0].leave(run.now[0] + 10, run.regions["a"])
        self.assertEqual([(row["start"], row["end"]) for row in self.anomalies(self.folder / "tasks")], [("42", "92")])


if __name__ == "__main__":
    unittest.main()
