"""Other people's readers find the right peers in a merge of two MPI runs."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

import otf2

from harness import froom

RUNS = {"a": 2, "b": 3}
ROUTES = sorted((f"{label}: Rank {rank}", f"{label}: Rank {(rank + 1) % size}")
                for label, size in RUNS.items() for rank in range(size))


def write_ring(folder, size):
    """Each rank sends to the next, on a communicator that numbers the ranks backwards."""
    with otf2.writer.open(str(folder), timer_resolution=1000) as trace:
        new = trace.definitions
        node = new.system_tree_node("n01")
        threads = [new.location("Master thread", group=new.location_group(f"Rank {rank}", system_tree_parent=node))
                   for rank in range(size)]
        new.group("", group_type=otf2.GroupType.COMM_LOCATIONS, paradigm=otf2.Paradigm.MPI, members=threads)
        comm = new.comm("backwards", new.group("", group_type=otf2.GroupType.COMM_GROUP, paradigm=otf2.Paradigm.MPI,
                                               members=threads[::-1]))
        main = new.region("main")
        for rank, thread in enumerate(threads):
            writer = trace.event_writer_from_location(thread)
            writer.enter(0, main)
            writer.mpi_send(100 + 100 * rank, size - 1 - (rank + 1) % size, comm, 0, 8)
            writer.mpi_recv(600 + 100 * rank, size - 1 - (rank - 1) % size, comm, 0, 8)
            writer.leave(1000, main)


def check_python_reader(anchor, joined):
    sent, received = [], []
    with otf2.reader.open(str(anchor)) as trace:
        for location, event in trace.events:
            if not hasattr(event, "msg_tag"):
                continue
            own, members = location.group.name, event.communicator.group.members
            if isinstance(event, otf2.events.MpiSend):
                sent.append((own, members[event.receiver].group.name))
            else:
                received.append((members[event.sender].group.name, own))
            original = f"{own[0]}: backwards"
            attributes = {key.name: value.name for key, value in (event.attributes or {}).items()}
            assert (event.communicator.name, attributes) == (
                ("All ranks", {"FROOM::COMMUNICATOR": original}) if joined else (original, {}))
    assert sorted(sent) == sorted(received) == ROUTES, (sent, received)


def vite_arrows(anchor, picture):
    """The processes at the two ends of each arrow, which are level with their names."""
    subprocess.run(["vite", "-f", anchor, "-e", picture], env=os.environ | {"QT_QPA_PLATFORM": "offscreen"},
                   capture_output=True, check=True)
    drawing = picture.read_text()
    rows = dict(re.findall(r'y="([\d.]+)"[^>]*>(\w: Rank \d)', drawing))
    return sorted((rows[start], rows[end]) for start, end in re.findall(r'<line .*?y1="(.*?)".*?y2="(.*?)"', drawing))


with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    for label, size in RUNS.items():
        write_ring(scratch / label, size)
    for world in ("apart", "joined"):
        froom("merge", scratch / "a", scratch / "b", "-o", scratch / world, "--world", world, "--align", "start")
        check_python_reader(scratch / world / "traces.otf2", world == "joined")
    assert vite_arrows(scratch / "joined" / "traces.otf2", scratch / "joined.svg") == ROUTES
