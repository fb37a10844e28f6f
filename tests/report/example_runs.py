"""Writes simulated MPI runs as OTF2 archives: a stencil solver that is disturbed once, and a reduction over a tree."""

import math
import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import otf2
from otf2.enums import CollectiveOp, GroupType, MetricMode, Paradigm, Type

MS = 1_000_000


class Run:
    """MPI ranks, each with its own clock in nanoseconds, which its calls advance."""

    def __init__(self, trace: otf2.writer.Writer, ranks: int, start: float, per_host: int) -> None:
        self.trace = trace
        self.definitions = trace.definitions
        machine = self.definitions.system_tree_node("cluster", class_name="machine")
        locations = []
        for rank in range(ranks):
            host = self.definitions.system_tree_node(f"node{rank // per_host:03}", class_name="node", parent=machine)
            process = self.definitions.location_group(f"MPI Rank {rank}", system_tree_parent=host)
            locations.append(self.definitions.location("Master thread", group=process))
        self.locations = locations
        self.writers = [trace.event_writer_from_location(location) for location in locations]
        self.definitions.group("", group_type=GroupType.COMM_LOCATIONS, paradigm=Paradigm.MPI, members=locations)
        group = self.definitions.group("", group_type=GroupType.COMM_GROUP, paradigm=Paradigm.MPI, members=locations)
        self.world = self.definitions.comm("MPI_COMM_WORLD", group=group)
        self.power = self.definitions.metric("node power", unit="W", value_type=Type.DOUBLE,
                                             metric_mode=MetricMode.ABSOLUTE_LAST)
        self.ranks = range(ranks)
        self.per_host = per_host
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

    def allreduce(self) -> None:
        """Unlike `meet`, it records the collective operation."""
        end = max(self.now) + MS // 50
        region = self.definitions.region("MPI_Allreduce", paradigm=Paradigm.MPI)
        for writer, now in zip(self.writers, self.now):
            writer.enter(now, region)
            writer.mpi_collective_begin(now)
            writer.mpi_collective_end(end, CollectiveOp.ALLREDUCE, self.world, 0, 8, 8)
            writer.leave(end, region)
        self.now = [end] * len(self.now)

    def draw_power(self, watts: float) -> None:
        for rank in self.ranks[::self.per_host]:
            self.writers[rank].metric(self.now[rank], self.power, watts * self.random.uniform(0.94, 1.06))


@contextmanager
def recording(folder: Path, ranks: int, start: float = 0, per_host: int = 16) -> Iterator[Run]:
    with otf2.writer.open(str(folder), timer_resolution=1000 * MS, chunk_size_events=256 * 1024) as trace:
        yield Run(trace, ranks, start, per_host)


def write_solver(folder: Path, ranks: int, steps: int, kernel: str = "smooth", per_host: int = 16) -> None:
    """A periodic 2-D stencil. One rank stalls for some steps, and later all write a checkpoint."""
    width = math.isqrt(ranks)
    height = ranks // width
    step = 4000 * MS / steps

    def neighbours(rank: int) -> tuple[int, ...]:
        y, x = divmod(rank, width)
        return tuple({(y + dy) % height * width + (x + dx) % width
                      for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1))} - {rank})

    with recording(folder, ranks, per_host=per_host) as run:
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
    with recording(folder, ranks, 4150 * MS) as run:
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


def write_cluster(path: Path, hosts: int, per_host: int, slow_host: int) -> None:
    """A Pajé trace of 128 s, in which all work 60% of the time, but one host all the time from 80 to 84 s."""
    definitions = {"PajeDefineContainerType": "Name Type", "PajeDefineStateType": "Name Type",
                   "PajeCreateContainer": "Time Name Type Container", "PajeSetState": "Time Container Type Value"}
    lines = []
    for number, (name, fields) in enumerate(definitions.items()):
        lines += [f"%EventDef {name} {number}",
                  *(f"% {field} {'date' if field == 'Time' else 'string'}" for field in fields.split()), "%EndEventDef"]
    lines += ["0 node 0", "0 process node", "1 state process"]
    noise = random.Random(1)
    for host in range(hosts):
        lines.append(f"2 0 n{host:03} node 0")
        for rank in range(host * per_host, (host + 1) * per_host):
            lines.append(f"2 0 p{rank} process n{host:03}")
    for second in range(0, 128, 4):
        lines += (f"3 {second} p{rank} state solve" for rank in range(hosts * per_host))
        ends = sorted((second + noise.uniform(2.2, 2.6), rank) for rank in range(hosts * per_host)
                      if second != 80 or rank // per_host != slow_host)
        lines += (f"3 {end:.3f} p{rank} state MPI_Wait" for end, rank in ends)
    path.write_text("\n".join([*lines, "3 128 p0 state solve", ""]))
