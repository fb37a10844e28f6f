"""MPI runs as lists of calls: simulated or recorded, and written as archives like Score-P's."""

import os
import subprocess
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import _otf2 as otf2

from harness import MPI_SETTINGS

HERE = Path(__file__).resolve().parent


@dataclass
class Call:
    """Its records are tuples as recorder.c writes them, with a communicator as (copy, members...)."""

    name: str
    entered: int
    left: int
    records: list = field(default_factory=list)


class Rank:
    """Simulates one rank. Each call takes 1 us, and follows the one before it at once."""

    def __init__(self, rank, size):
        self.rank, self.world, self.calls, self.now, self.open = rank, (0, *range(size)), [], 0, []

    def work(self, microseconds):
        self.now += 1000 * microseconds

    def call(self, name, *records):
        self.calls.append(Call(name if name.islower() else "MPI_" + name, self.now, self.now + 1000, list(records)))
        self.work(1)

    def send(self, to, size=8, tag=0):
        self.call("Send", ("send", to, self.world, tag, size, 0))

    def recv(self, sender, size=8, tag=0):
        self.call("Recv", ("recv", sender, self.world, tag, size, 0))

    def isend(self, to, size=8, tag=0):
        self.open.append(("sent", len(self.calls)))
        self.call("Isend", ("isend", to, self.world, tag, size, len(self.calls)))

    def irecv(self, sender, size=8, tag=0):
        self.open.append(("irecv", sender, self.world, tag, size, len(self.calls)))
        self.call("Irecv", ("post", len(self.calls)))

    def wait(self, name="Waitall"):
        self.call(name, *self.open)
        self.open = []

    def collective(self, name, size=8, root=-1):
        self.call(name, ("collective", self.world, root, size * len(self.world[1:]), size * len(self.world[1:])))


def simulate(size, program):
    ranks = [Rank(rank, size) for rank in range(size)]
    for rank in ranks:
        program(rank)
    return [rank.calls for rank in ranks]


def compile_c(source, target, *flags):
    subprocess.run(["mpicc", "-std=gnu99", "-Wall", "-Wextra", "-Werror", *flags, source, "-o", target], check=True)
    return target


def build_recorder(folder):
    return compile_c(HERE / "recorder.c", folder / "recorder.so", "-O1", "-shared", "-fPIC")


def launch(size, command, folder, settings=None):
    """Runs an MPI program in a folder, and returns what it prints."""
    launcher = [os.environ["FROOM_MPIEXEC"], "-n", str(size)]
    done = subprocess.run([*launcher, *map(str, command)], cwd=folder, env=MPI_SETTINGS | dict(os.environ)
                          | (settings or {}),
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def record(size, command, folder, recorder, settings=None):
    """Runs a program under recorder.c, and returns the calls of each rank."""
    launch(size, ["env", f"LD_PRELOAD={recorder}", *command], folder, settings)
    comm_field = {"send": 2, "isend": 2, "recv": 2, "irecv": 2, "collective": 1}
    run = []
    for rank in range(size):
        calls, comms, copies = [], [], Counter()
        for line in (folder / f"calls.{rank}").read_text().splitlines():
            word, *numbers = line.split()
            row = [word, *map(int, numbers)]
            if word == "comm":
                comms.append((copies[line], *row[1:]))
                copies[line] += 1
            elif word.startswith("MPI_"):
                calls.append(Call(*row[:3]))
            else:
                if word in comm_field:
                    row[comm_field[word]] = comms[row[comm_field[word]]]
                calls[-1].records.append(tuple(row))
        run.append(calls)
    return run


def write_record(writer, call, row, comms):
    word, *values = (comms.setdefault(value, len(comms)) if isinstance(value, tuple) else value for value in row)
    if word == "collective":
        otf2.EvtWriter_MpiCollectiveBegin(writer, None, call.entered)
        otf2.EvtWriter_MpiCollectiveEnd(writer, None, call.left,
                                        getattr(otf2, "COLLECTIVE_OP_" + call.name[4:].upper()),
                                        values[0], values[1] % 2**32, *values[2:4])
        return
    name, count = {"send": ("Send", 4), "isend": ("Isend", 5), "post": ("IrecvRequest", 1), "recv": ("Recv", 4),
                   "irecv": ("Irecv", 5), "sent": ("IsendComplete", 1), "cancelled": ("RequestCancelled", 1)}[word]
    time = call.entered if word in ("send", "isend", "post") else call.left
    getattr(otf2, "EvtWriter_Mpi" + name)(writer, None, time, *values[:count])


def write_archive(path, run):
    archive = otf2.Archive_Open(str(path), "traces", otf2.FILEMODE_WRITE, 1 << 18, 1 << 18, otf2.SUBSTRATE_POSIX,
                                otf2.COMPRESSION_NONE)
    flush = otf2.FlushCallbacks(pre_flush=lambda *_: otf2.FLUSH, post_flush=None)
    otf2.Archive_SetFlushCallbacks(archive, flush, None)
    otf2.Archive_SetSerialCollectiveCallbacks(archive)
    otf2.Archive_OpenEvtFiles(archive)
    otf2.Archive_OpenDefFiles(archive)
    regions, comms, counts, strings = {}, {(0, *range(len(run))): 0}, [], {}
    for rank, calls in enumerate(run):
        writer = otf2.Archive_GetEvtWriter(archive, rank)
        for call in calls:
            otf2.EvtWriter_Enter(writer, None, call.entered, regions.setdefault(call.name, len(regions)))
            for row in call.records:
                write_record(writer, call, row, comms)
            otf2.EvtWriter_Leave(writer, None, call.left, regions[call.name])
        counts.append(otf2.EvtWriter_GetNumberOfEvents(writer))
        otf2.Archive_CloseEvtWriter(archive, writer)
        otf2.Archive_CloseDefWriter(archive, otf2.Archive_GetDefWriter(archive, rank))
    otf2.Archive_CloseEvtFiles(archive)
    otf2.Archive_CloseDefFiles(archive)
    defs = otf2.Archive_GetGlobalDefWriter(archive)

    def text(value):
        if value not in strings:
            otf2.GlobalDefWriter_WriteString(defs, strings.setdefault(value, len(strings)), value)
        return strings[value]

    first, last = min(calls[0].entered for calls in run), max(calls[-1].left for calls in run)
    otf2.GlobalDefWriter_WriteClockProperties(defs, 10**9, first, last - first, otf2.UNDEFINED_TIMESTAMP)
    otf2.GlobalDefWriter_WriteSystemTreeNode(defs, 0, text("host"), text("node"), otf2.UNDEFINED_SYSTEM_TREE_NODE)
    for rank in range(len(run)):
        otf2.GlobalDefWriter_WriteLocationGroup(defs, rank, text(f"MPI Rank {rank}"),
                                                otf2.LOCATION_GROUP_TYPE_PROCESS, 0,
                                                otf2.UNDEFINED_LOCATION_GROUP)
    for rank, count in enumerate(counts):
        otf2.GlobalDefWriter_WriteLocation(defs, rank, text("Master thread"), otf2.LOCATION_TYPE_CPU_THREAD, count,
                                           rank)
    for name, region in regions.items():
        paradigm = otf2.PARADIGM_MPI if name.startswith("MPI_") else otf2.PARADIGM_USER
        otf2.GlobalDefWriter_WriteRegion(defs, region, text(name), text(name), text(""), otf2.REGION_ROLE_FUNCTION,
                                         paradigm,
                                         otf2.REGION_FLAG_NONE, text(""), 0, 0)
    groups = [(otf2.GROUP_TYPE_COMM_LOCATIONS, range(len(run))),
              *((otf2.GROUP_TYPE_COMM_GROUP, comm[1:]) for comm in comms)]
    for group, (kind, members) in enumerate(groups):
        otf2.GlobalDefWriter_WriteGroup(defs, group, text(""), kind, otf2.PARADIGM_MPI, otf2.GROUP_FLAG_NONE,
                                        list(members))
    for comm in comms.values():
        otf2.GlobalDefWriter_WriteComm(defs, comm, text("" if comm else "MPI_COMM_WORLD"), comm + 1,
                                       otf2.UNDEFINED_COMM,
                                       otf2.COMM_FLAG_NONE)
    otf2.Archive_Close(archive)
    return path
