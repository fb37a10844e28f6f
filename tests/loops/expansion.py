"""Each rank's calls as (name, to, from, root, communicator): from a model in JSON, and from otf2-print."""

import itertools
import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from harness import froom

POLLS = re.compile(r"mpi_(test.*|waitsome|im?probe)")


def model_of(*arguments, ranks=0):
    return json.loads(froom("loops", *arguments, "--json", ranks=ranks).stdout)["models"][0]


def main_loop(model):
    return next(node for node in model["body"] if node.get("main"))


def numbers(text):
    found = []
    for first, last, step in re.findall(r"(\d+)(?:-(\d+))?(?::(\d+))?", text):
        found += range(int(first), int(last or first) + 1, int(step or 1))
    return found


def expand(model, rank):
    """Follows docs/loops.md."""
    topology = model["topology"] or {"sides": [], "ranks": ""}
    sides = topology["sides"]
    points = [point[::-1] for point in itertools.product(*(range(side["length"]) for side in reversed(sides)))]
    rank_at = dict(zip(points, numbers(topology["ranks"])))
    here = next((point for point in rank_at if rank_at[point] == rank), None)
    turns = defaultdict(int)

    def holds(ranks):
        if "=" not in ranks:
            return rank in numbers(ranks)
        return here and any(all(at in numbers(part.split("=")[1]) for at, part in zip(here, box.split()))
                            for box in ranks.split(";"))

    def peer(name):
        if name in (None, "unknown") or isinstance(name, int):
            return name
        if name == "self" or name.startswith("rank"):
            return (rank + int(name[4:] or 0)) % (max(numbers(model["ranks"])) + 1)
        steps = dict(re.findall(r"(\w+)([+-]\d+)", name))
        there = [at + int(steps.get(side["axis"], 0)) for at, side in zip(here or (), sides)]
        return rank_at.get(tuple(at % side["length"] if side["periodic"] else at for at, side in zip(there, sides)))

    def calls(node):
        for case in node["cases"]:
            for _ in range(case["count"] if holds(case["ranks"]) else 0):
                target = case["targets"][turns[id(node)] % len(case["targets"])]
                turns[id(node)] += 1
                peers = {key: peer(target[key]) for key in ("to", "from") if key in target}
                if None not in peers.values() or node["edge"] == "no peer":
                    comm = None if set(peers.values()) == {None} else target.get("communicator")
                    yield node["call"].lower(), peers.get("to"), peers.get("from"), target.get("root"), comm

    def walk(body, iteration):
        for node in body:
            if "call" in node:
                yield from calls(node)
            elif holds(node["ranks"]):
                value = next((case["value"] for case in node.get("cases", []) if holds(case["ranks"])),
                             node.get("repeat", node.get("iterations")))
                for number in range(value if "repeat" in node else iteration in numbers(value)):
                    yield from walk(node["body"], number + 1)

    return list(walk(model["body"], 0))


def printed_calls(archive):
    """By rank, for an archive whose ranks' master threads make all MPI calls."""
    anchor = next(Path(archive).rglob("*.otf2"))
    text = subprocess.run(["otf2-print", "-A", anchor], capture_output=True, text=True, check=True).stdout
    world = re.findall(r"<(\d+)>", re.search(r"Type: COMM_LOCATIONS, Paradigm: \"?MPI.*Members?:(.*)", text)[1])
    run, inside, posts = defaultdict(list), defaultdict(int), {}
    for kind, location, rest in re.findall(r"^(ENTER|LEAVE|MPI_\w+|NON_BLOCKING\w+) +(\d+) +\d+ +(.*)", text, re.M):
        if location not in world:
            continue
        calls = run[world.index(location)]
        if name := re.match(r'Region: "(mpi_\w*[^_])_*"', rest, re.I):
            inside[location] += 1 if kind == "ENTER" else -1
            calls += [[name[1].lower(), None, None, None, None]] if kind == "ENTER" and inside[location] == 1 else []
        request = (location, rest.rpartition("Request: ")[2])
        if kind in ("MPI_IRECV_REQUEST", "NON_BLOCKING_COLLECTIVE_REQUEST"):
            posts[request] = calls[-1]
            calls[-1][2] = "unknown" if kind == "MPI_IRECV_REQUEST" else None
        elif kind == "MPI_REQUEST_CANCELLED" and request in posts:
            posts.pop(request)[2] = None
        elif comm := re.search(r"Communicator: .*?<(\d+)>", rest):
            call = posts.pop(request) if kind in ("MPI_IRECV", "NON_BLOCKING_COLLECTIVE_COMPLETE") else calls[-1]
            call[4] = int(comm[1])
            if other := re.search(r"(Receiver|Sender): \d+ \(.*?<(\d+)>", rest):
                call[1 if other[1] == "Receiver" else 2] = world.index(other[2])
            if root := re.search(r"Root: (\d+)", rest):
                call[3] = int(root[1])
    return {rank: [tuple(call) for at, call in enumerate(calls)
                   if not (POLLS.fullmatch(call[0]) and call == calls[at - 1])] for rank, calls in run.items()}


def assert_lossless(test, archive, model):
    """The model numbers communicators in its own way, so theirs only have to correspond."""
    test.assertTrue(model["complete"])
    printed, pairs = printed_calls(archive), set()
    test.assertEqual(sorted(printed), numbers(model["ranks"]))
    for rank, calls in printed.items():
        expanded = expand(model, rank)
        test.assertTrue([call[:4] for call in expanded] == [call[:4] for call in calls], f"rank {rank} of {archive}")
        pairs |= {(ours[4], theirs[4]) for ours, theirs in zip(expanded, calls)}
    test.assertEqual({len({ours for ours, _ in pairs}), len({theirs for _, theirs in pairs})}, {len(pairs)})
