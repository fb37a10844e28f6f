"""The exported tables of real archives against a count that shares no code with froom-mpi."""

import re
import subprocess
import tempfile
import unittest
from collections import Counter, defaultdict
from pathlib import Path

import h5py
import otf2
from otf2 import events

from harness import froom, shared

ARCHIVES = sorted((shared() / "data/otf2").glob("*/*.otf2"))
# python3-otf2 stops at their definitions, so otf2-print counts them.
PRINTED = ("eztrace-", "every-record-")


def rows(file, table, *columns):
    group = file[table]
    return list(zip(*((group[c].asstr() if group[c].dtype == object else group[c])[:].tolist() for c in columns)))


def peer_of(location, communicator, rank):
    is_self = communicator.group.group_type == otf2.GroupType.COMM_SELF
    return (location if is_self else communicator.location(rank))._ref


class Count:
    """Regions go by name, since python3-otf2 and the export number them differently."""

    def __init__(self, anchor):
        self.calls = defaultdict(list)
        self.sends, self.receives, self.samples = defaultdict(list), Counter(), Counter()
        stacks, last = defaultdict(list), {}
        self.origin = None
        with otf2.reader.open(str(anchor)) as trace:
            self.rate = trace.timer_resolution
            for location, event in trace.events:
                here = location._ref
                self.origin = event.time if self.origin is None else self.origin
                last[here] = event.time
                if isinstance(event, events.Metric):
                    self.samples[here] += len(event.values)
                elif isinstance(event, (events.Enter, events.CallingContextEnter)):
                    region = event.region if isinstance(event, events.Enter) else event.calling_context.region
                    call = dict(region=region, start=event.time, around=[c["region"] for c in stacks[here]], inner=[])
                    if stacks[here]:
                        stacks[here][-1]["inner"].append(call)
                    stacks[here].append(call)
                    self.calls[here].append(call)
                elif isinstance(event, (events.Leave, events.CallingContextLeave)):
                    self.leave(stacks[here], event)
                elif isinstance(event, (events.MpiSend, events.MpiIsend)):
                    peer = peer_of(location, event.communicator, event.receiver)
                    self.sends[here, peer, event.communicator._ref, event.msg_tag].append(event.msg_length)
                elif isinstance(event, (events.MpiRecv, events.MpiIrecv)):
                    peer = peer_of(location, event.communicator, event.sender)
                    self.receives[peer, here, event.communicator._ref, event.msg_tag] += 1
        for here, stack in stacks.items():
            for call in stack:
                call["end"] = last[here]

    @staticmethod
    def leave(stack, event):
        region = event.region if isinstance(event, events.Leave) else event.calling_context.region
        while any(call["region"] is region for call in reversed(stack)):
            stack[-1]["end"] = event.time
            if stack.pop()["region"] is region:
                break

    def ns(self, ticks):
        return ticks * 10**9 // self.rate

    def call_rows(self):
        return {here: [(self.ns(c["start"] - self.origin), self.ns(c["end"] - self.origin), len(c["around"]),
                        c["region"].name) for c in calls] for here, calls in self.calls.items()}

    def profile_rows(self):
        totals = defaultdict(lambda: [0, 0, 0])
        for here, calls in self.calls.items():
            for call in calls:
                length = call["end"] - call["start"]
                row = totals[here, call["region"]]
                row[0] += 1
                row[1] += 0 if any(region is call["region"] for region in call["around"]) else length
                row[2] += length - sum(inner["end"] - inner["start"] for inner in call["inner"])
        return sorted((here, region.name, visits, self.ns(inclusive), self.ns(exclusive))
                      for (here, region), (visits, inclusive, exclusive) in totals.items())

    def matrix_rows(self):
        cells = defaultdict(lambda: [0, 0, 0])
        for channel, lengths in self.sends.items():
            for at, amount in enumerate((len(lengths), sum(lengths), min(len(lengths), self.receives[channel]))):
                cells[channel[:2]][at] += amount
        return sorted((*pair, *amounts) for pair, amounts in cells.items())

    def message_rows(self):
        return sorted((sender, receiver, tag, length) for (sender, receiver, comm, tag), lengths in self.sends.items()
                      for length in lengths[:self.receives[sender, receiver, comm, tag]])


class RealArchives(unittest.TestCase):
    def each(self, printed, check):
        anchors = [anchor for anchor in ARCHIVES if anchor.parent.name.startswith(PRINTED) == printed]
        self.assertTrue(anchors)
        for anchor in anchors:
            with self.subTest(anchor.parent.name), tempfile.TemporaryDirectory() as scratch:
                froom("export", anchor, "-o", Path(scratch, "run.h5"), "--no-sync")
                with h5py.File(Path(scratch, "run.h5")) as file:
                    check(anchor, file)

    def check_against_python(self, anchor, file):
        count = Count(anchor)
        names = dict(rows(file, "regions", "id", "name"))
        profile = rows(file, "profile", "location", "region", "visits", "inclusive", "exclusive")
        self.assertEqual(sorted((here, names[region], *rest) for here, region, *rest in profile), count.profile_rows())
        calls = defaultdict(list)
        for here, start, end, depth, region in rows(file, "calls", "location", "start", "end", "depth", "region"):
            calls[here].append((start, end, depth, names[region]))
        self.assertTrue(calls == count.call_rows(), "the calls differ")
        self.assertEqual(sorted(rows(file, "matrix", "sender", "receiver", "messages", "bytes", "matched")),
                         count.matrix_rows())
        self.assertEqual(sorted(rows(file, "messages", "sender", "receiver", "tag", "bytes")), count.message_rows())
        self.assertEqual(Counter(file["samples/location"][:].tolist()), count.samples)

    def check_against_print(self, anchor, file):
        text = subprocess.run(["otf2-print", anchor], capture_output=True, errors="replace", check=True).stdout
        visits = Counter()
        for here, count in rows(file, "profile", "location", "visits"):
            visits[here] += count
        self.assertEqual(visits, Counter(map(int, re.findall(r"^(?:CALLING_CONTEXT_)?ENTER +(\d+)", text, re.M))))
        if anchor.parent.name.startswith("eztrace-"):
            sends = re.findall(r"^MPI_I?SEND +(\d+) .*Receiver: \d+ \(.*? <(\d+)>\).*Length: (\d+)", text, re.M)
            cells = defaultdict(list)
            for sender, receiver, length in sends:
                cells[int(sender), int(receiver)].append(int(length))
            self.assertEqual(sorted(rows(file, "matrix", "sender", "receiver", "messages", "bytes")),
                             sorted((*pair, len(lengths), sum(lengths)) for pair, lengths in cells.items()))

    def test_tables_agree_with_python3_otf2(self):
        self.each(False, self.check_against_python)

    def test_visits_and_sends_agree_with_otf2_print(self):
        self.each(True, self.check_against_print)

    def test_gpus_have_their_true_idle_shares(self):
        for name, percent in dict(rank0=55.2, rank1=52.9, b200=86.3, ns=1.6).items():
            with self.subTest(name), tempfile.TemporaryDirectory() as scratch:
                froom("export", shared() / f"data/chrome/kineto_{name}.json.gz", "-o", Path(scratch, "run.h5"),
                      "--tables", "devices", "--no-sync")
                with h5py.File(Path(scratch, "run.h5")) as file:
                    idle = [round(100 - 100 * busy / span, 1) for span, busy in rows(file, "devices", "span", "busy")]
                self.assertEqual(idle, [percent])


if __name__ == "__main__":
    unittest.main()
