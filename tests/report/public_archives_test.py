"""The report's figures for public archives agree with a count through python3-otf2."""

import subprocess
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import otf2
from harness import froom, shared
from pages import data_of

ARCHIVES = ["pipit-pingpong-papi", "motiv-custom-comm", "motiv-partdiff-hybrid", "casita-mpi-tags",
            "tracer-stencil4d-64"]


def count(anchor):
    """The exclusive seconds by demangled region name, and the number and bytes of the messages."""
    exclusive, stacks, since, traffic = Counter(), defaultdict(list), {}, [0, 0]
    with otf2.reader.open(str(anchor)) as trace:
        for location, event in trace.events:
            if isinstance(event, (otf2.events.MpiSend, otf2.events.MpiIsend)):
                traffic = [traffic[0] + 1, traffic[1] + event.msg_length]
            elif isinstance(event, (otf2.events.Enter, otf2.events.Leave)):
                stack = stacks[location]
                if stack:
                    exclusive[stack[-1]] += (event.time - since[location]) / trace.timer_resolution
                since[location] = event.time
                if isinstance(event, otf2.events.Enter):
                    stack.append(event.region.name)
                elif event.region.name in stack:
                    # TraceR's timers overlap. A Leave also ends the calls inside it.
                    while stack.pop() != event.region.name:
                        pass
    shown = Counter()
    for name, seconds in exclusive.items():
        is_mangled = name.startswith("_Z")
        shown[subprocess.check_output(["c++filt", name], text=True).strip() if is_mangled else name] += seconds
    return shown, traffic


for archive in ARCHIVES:
    folder = shared() / "data" / "otf2" / archive
    with tempfile.TemporaryDirectory() as scratch:
        froom("report", folder, "-o", Path(scratch) / "page.html", "--no-sync")
        data = data_of(Path(scratch) / "page.html")
    expected, messages = count(folder / "traces.otf2")

    listed = {data["regions"][entry[0]][0]: entry[1] for entry in data["hotspots"][0]["top"]}
    in_calls = sum(listed.values()) - listed.pop("work outside recorded calls", 0)
    assert listed.keys() >= expected.keys(), archive
    for name, seconds in listed.items():
        assert abs(seconds - expected[name]) <= 1e-8 * seconds, (archive, name, seconds, expected[name])
    cells = data["traffic"][0]["cells"]
    assert [sum(cells[2::4]), sum(cells[3::4])] == messages, archive
    in_mpi = sum(seconds for name, seconds in expected.items() if name.startswith("MPI_") and name != "MPI_Barrier")
    assert abs(data["activities"][0]["seconds"][1] - in_mpi) <= 1e-8 * in_calls, archive
