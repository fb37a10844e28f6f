"""Writes simulated MPI runs as OTF2 archives: a stencil solver that is disturbed once, and a reduction over a tree.

The picture in the README is the report of their merge:

    python3 tests/report/example_runs.py DIR
    froom-mpi merge DIR/solver DIR/analysis --align raw -o merged --report report.html
"""

import math
import random
import sys
from pathlib import Path

import otf2
from otf2.enums import GroupType, MetricMode, Paradigm, Type

MS = 1_000_000


class Run:
    """MPI ranks, each with its own clock in nanoseconds, which its calls advance."""

    def __init__(self, trace: otf2.writer.Writer, ranks: int, start: float) -> None:
        self.definitions = trace.definitions
        machine = self.definitions.system_tree_node("cluster", class_name="machine")
        locations = []
        for rank in range(ranks):
            host = self.definitions.system_tree_node(f"node{rank // 16:03}", class_name="node", parent=machine)
            process = self.definitions.location_group(f"MPI Rank {rank}", system_tree_parent=host)
            locations.append(self.definitions.location("Master thread", group=process))
        self.writers = [trace.event_writer_from_location(location) for location in locations]
        self.definitions.group("", group_type=GroupType.COMM_LOCATIONS, paradigm=Paradigm.MPI, members=locations)
        group = self.definitions.group("", group_type=GroupType.COMM_GROUP, paradigm=Paradigm.MPI, members=locations)
        self.world = self.definitions.comm("MPI_COMM_WORLD", group=group)
        self.power = self.definitions.metric("node power", unit="W", value_type=Type.DOUBLE,
                                             metric_mode=MetricMode.ABSOLUTE_LAST)
        self.ranks = range(ranks)
        self.now = [int(start)] * ranks
        self.random = random.Random(ranks)
        self.regions: dict[str, otf2.definitions.Region] = {}

    def call(self, rank: int, name: str, length: float, receivers: tuple[int, ...] = (), size: int = 0) -> None:
        if name not in self.regions:
            paradigm = Paradigm.MPI if name.startswith("MPI_") else Paradigm.COMPILER
            self.regions[name] = self.definitions.region(name, paradigm=paradigm)
        self.writers[rank].enter(self.now[rank], self.regions[name])
        for receiver in receivers:
            self.writers[rank].mpi_send(self.now[rank], receiver, self.world, 0, size)
        self.now[rank] += int(length)
        self.writers[rank].leave(self.now[rank], self.regions[name])

    def work(self, rank: int, name: str, length: float) -> None:
        self.call(rank, name, length * self.random.uniform(0.96, 1.04))

    def wait(self, rank: int, name: str, until: int) -> None:
        self.call(rank, name, max(until - self.now[rank], 0) + MS / 50)

    def meet(self, name: str) -> None:
        last = max(self.now)
        for rank in self.ranks:
            self.wait(rank, name, last)

    def draw_power(self, watts: float) -> None:
        for rank in self.ranks[::16]:
            self.writers[rank].metric(self.now[rank], self.power, watts * self.random.uniform(0.94, 1.06))


def write_solver(folder: Path, ranks: int, steps: int, kernel: str = "smooth") -> None:
    """A periodic 2-D stencil. One rank stalls for some steps, and later all write a checkpoint."""
    width = math.isqrt(ranks)
    height = ranks // width
    step = 4000 * MS / steps

    def neighbours(rank: int) -> tuple[int, ...]:
        y, x = divmod(rank, width)
        return tuple({(y + dy) % height * width + (x + dx) % width
                      for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))} - {rank})

    with otf2.writer.open(str(folder), timer_resolution=1000 * MS, chunk_size_events=256 * 1024) as trace:
        run = Run(trace, ranks, 0)
        run.draw_power(140)
        for rank in run.ranks:
            run.work(rank, "MPI_Init", 120 * MS)
            run.work(rank, "read_mesh", (250 + 200 * rank / ranks) * MS)
        run.meet("MPI_Barrier")
        run.draw_power(170)
        for number in range(steps):
            stalls = 0.3 <= number / steps < 0.35
            for rank in run.ranks:
                load = 0.62 + 0.2 * math.sin(math.pi * (rank + 0.5) / ranks)
                run.work(rank, kernel, step * load * (3 if stalls and rank * 16 // ranks == 8 else 1))
                run.call(rank, "MPI_Isend", MS / 50, neighbours(rank), 64_000 * (1 + rank % width))
                run.work(rank, "residual", step * 0.15)
            run.meet("MPI_Allreduce")
            run.draw_power(225 if stalls else 340)
            if number == steps * 7 // 10:
                for rank in run.ranks:
                    run.work(rank, "write_checkpoint", (220 + 40 * (rank * 4 // ranks)) * MS)
                run.meet("MPI_Barrier")
                run.draw_power(160)
        run.meet("MPI_Finalize")


def write_analysis(folder: Path, ranks: int) -> None:
    """Starts while the solver runs, and sums its results over a binomial tree."""
    with otf2.writer.open(str(folder), timer_resolution=1000 * MS, chunk_size_events=256 * 1024) as trace:
        run = Run(trace, ranks, 4150 * MS)
        for rank in run.ranks:
            run.work(rank, "MPI_Init", 120 * MS)
            run.work(rank, "load_fields", 500 * MS)
        for _ in range(100):
            for rank in run.ranks:
                run.work(rank, "fft", (12 + 5 * (rank % 4 == 0)) * MS)
                run.call(rank, "MPI_Isend", MS / 50, (rank & (rank - 1),) if rank else (), 4096)
            run.meet("MPI_Barrier")
        run.work(0, "render", 400 * MS)
        run.meet("MPI_Finalize")


if __name__ == "__main__":
    write_solver(Path(sys.argv[1]) / "solver", ranks=48, steps=1600)
    write_analysis(Path(sys.argv[1]) / "analysis", ranks=16)
