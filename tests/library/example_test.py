"""The example of docs/library.md runs on part of its ranks, through the public interface alone."""

import os
import subprocess
import tempfile
from pathlib import Path

import otf2

from harness import MPI_SETTINGS, froom


def write_run(folder, waits):
    """One process for each wait, which calls MPI_Wait for that many microseconds."""
    with otf2.writer.open(str(folder), timer_resolution=1_000_000) as trace:
        node = trace.definitions.system_tree_node("n01")
        region = trace.definitions.region("MPI_Wait")
        for rank, wait in enumerate(waits):
            process = trace.definitions.location_group(f"Rank {rank}", system_tree_parent=node)
            writer = trace.event_writer("Master thread", group=process)
            writer.enter(100, region)
            writer.leave(100 + wait, region)


def mark_waits(ranks, *arguments):
    program = Path(os.environ["FROOM"]).with_name("mark-waits")
    return subprocess.run([os.environ["FROOM_MPIEXEC"], "-n", str(ranks), program, *arguments], text=True,
                          env=MPI_SETTINGS | dict(os.environ), stdin=subprocess.DEVNULL, capture_output=True)


def files_of(folder):
    return {file.name: file.read_bytes() for file in folder.rglob("*") if file.suffix in (".def", ".evt")}


with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    write_run(scratch / "a", [9, 10])
    write_run(scratch / "b", [500])
    for ranks in (1, 5):
        done = mark_waits(ranks, "10", scratch / f"out{ranks}", scratch / "a", scratch / "b")
        assert done.returncode == 0, done.stderr
    assert files_of(scratch / "out1") == files_of(scratch / "out5")
    froom("verify", scratch / "out5", "--strict")

    with otf2.reader.open(str(scratch / "out5" / "traces.otf2")) as trace:
        start = trace.definitions.clock_properties.global_offset
        marks = sorted((location.group.name, event.time - start) for location, event in trace.events
                       if event.region.name == "long wait")
    assert marks == [("a: Rank 1", 0), ("a: Rank 1", 10), ("b: Rank 0", 0), ("b: Rank 0", 500)], marks

    failed = mark_waits(3, "10", scratch / "never", scratch / "absent")
    assert failed.returncode == 1 and failed.stderr.count("mark-waits: ") == 1, failed.stderr
