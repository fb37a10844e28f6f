"""The exported files as other tools read them, from a run whose calls fill several chunks."""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path

import h5py
import otf2
import pandas as pd
from otf2.enums import GroupType, Paradigm

from harness import froom

DOCS = Path(__file__).parents[2] / "docs/export.md"
STEPS = [34_000, 0, 300, 1]  # by rank
ORIGIN = 2**55


def write_run(folder):
    """Each rank sends 10 messages to the next, then calls `step` from `main`, and `größe` from `step`."""
    with otf2.writer.open(str(folder), timer_resolution=10**9) as trace:
        define = trace.definitions
        host = define.system_tree_node("n01", class_name="node")
        locations = [define.location("Master thread", group=define.location_group(f"Rank {r}", system_tree_parent=host))
                     for r in range(len(STEPS))]
        define.group("", group_type=GroupType.COMM_LOCATIONS, paradigm=Paradigm.MPI, members=locations)
        world = define.comm("world", define.group("all", group_type=GroupType.COMM_GROUP, paradigm=Paradigm.MPI,
                                                  members=locations))
        main, step, leaf = (define.region(name) for name in ("main", "step", "größe"))
        power = define.metric("power", unit="W")
        for rank, location in enumerate(locations):
            events = trace.event_writer_from_location(location)
            events.enter(ORIGIN, main)
            for at in range(10):
                events.mpi_send(ORIGIN + at, (rank + 1) % len(STEPS), world, at % 3, 100 * rank + at)
            for at in range(10):
                events.mpi_recv(ORIGIN + 20 + at, (rank - 1) % len(STEPS), world, at % 3, 0)
            events.metric(ORIGIN + 50, power, rank + 0.5)
            for at in range(1, STEPS[rank] + 1):
                events.enter(ORIGIN + 100 * at, step)
                events.enter(ORIGIN + 100 * at, leaf)
                events.leave(ORIGIN + 100 * at + (30 if at % 2 else 70), leaf)
                events.leave(ORIGIN + 100 * at + 70, step)
            events.leave(ORIGIN + 10**7, main)


def expected_calls():
    for rank, steps in enumerate(STEPS):
        where = f"Rank {rank} / Master thread"
        yield 0, 10**7, 0, "main", where
        for at in range(1, steps + 1):
            yield 100 * at, 100 * at + 70, 1, "step", where
            yield 100 * at, 100 * at + (30 if at % 2 else 70), 2, "größe", where


def fields_of(message):
    """The numbers and values of a protobuf message's fields."""
    def varint():
        nonlocal at
        value = shift = 0
        while shift == 0 or message[at - 1] > 127:
            value, shift, at = value | (message[at] & 127) << shift, shift + 7, at + 1
        return value

    at = 0
    while at < len(message):
        number, kind = divmod(varint(), 8)
        value = 8 if kind == 1 else varint()
        if kind != 0:
            value, at = message[at:at + value], at + value
        yield number, value


class Formats(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        write_run(cls.folder / "run")
        for name in ("run.h5", "run.json", "run.json.gz", "run.pftrace"):
            cls.export(name)
        cls.export("run.csv", "--tables", "calls")

    @classmethod
    def export(cls, name, *options, source="run", **how):
        froom("export", cls.folder / source, "-o", cls.folder / name, "--no-sync", "--strict", *options, **how)
        return cls.folder / name

    def assert_calls(self, csv):
        calls = pd.read_csv(csv)[["start_ns", "end_ns", "depth", "region_name", "location_name"]]
        self.assertTrue(list(calls.itertuples(index=False, name=None)) == list(expected_calls()), "the calls differ")

    def test_csv_holds_every_call(self):
        self.assert_calls(self.folder / "run.csv")

    def test_hdf5_holds_the_same_numbers_as_csv(self):
        with h5py.File(self.folder / "run.h5") as file:
            for table in ("calls", "messages", "samples", "profile", "matrix", "locations"):
                csv = pd.read_csv(self.export("table.csv", "--tables", table))
                for name, column in file[table].items():
                    values = (column.asstr() if column.dtype == object else column)[:].tolist()
                    heading = name + ("_ns" if column.attrs.get("units") == "ns" else "")
                    self.assertTrue(values == csv[heading].tolist(), f"{table}/{name} differs")
            self.assertEqual(file["messages/bytes"][:].tolist(), [100 * r + at for r in range(4) for at in range(10)])
            self.assertEqual(file["locations/mpi_rank"][:].tolist(), [0, 1, 2, 3])

    def test_hdf5_describes_itself_as_the_docs_do(self):
        documented = {name: re.findall(r"`(\w+)`", columns)
                      for name, columns in re.findall(r"^\| `(\w+)` \| each .* \| (.*) \|$", DOCS.read_text(), re.M)}
        with h5py.File(self.export("all.h5", "--tables", ",".join(documented))) as file:
            self.assertEqual({name: list(table) for name, table in file.items()}, documented)
        with h5py.File(self.folder / "run.h5") as file:
            self.assertLessEqual(set(file), set(documented))
            attributes = [file.attrs[name] for name in ("format", "schema_version", "ticks_per_second", "origin_ticks")]
            self.assertEqual(attributes, ["froom-mpi export", 1, 10**9, ORIGIN])
            start = file["calls/start"]
            self.assertEqual((start.chunks, start.compression, start.attrs["units"]), ((32768,), "gzip", "ns"))
            self.assertEqual(file[file["calls/region"].attrs["references"]], file["regions/id"])

    def test_the_docs_and_the_help_name_every_table(self):
        refusal = froom("export", self.folder / "run", "-o", "run.h5", "--tables", "none", status=2).stderr
        offered = set(re.findall(r"\w+", refusal.partition("Choose from:")[2].partition(".")[0]))
        self.assertEqual(offered, set(re.findall(r"^\| `(\w+)` \| each ", DOCS.read_text(), re.M)))
        self.assertLessEqual(offered, set(re.findall(r"\w+", froom("export", "--help").stdout)))

    def test_the_five_lines_in_the_docs_run(self):
        lines = re.search(r"```python\n(.*?)```", DOCS.read_text(), re.S)[1]
        self.assertEqual(len(lines.splitlines()), 5)
        shown = subprocess.run([sys.executable, "-c", lines], cwd=self.folder, capture_output=True, encoding="utf-8",
                               check=True).stdout
        self.assertRegex(shown, r"main +0\.037599\ngröße +0\.001715\nstep +0\.000686\n")

    def test_tables_picks_among_them(self):
        with h5py.File(self.export("some.h5", "--tables", "matrix,regions", "--tables", "profile")) as file:
            self.assertEqual(set(file), {"matrix", "regions", "profile"})

    def test_gzip_is_one_member_that_holds_the_json(self):
        plain = (self.folder / "run.json").read_bytes()
        self.assertTrue(zlib.decompress((self.folder / "run.json.gz").read_bytes(), wbits=31) == plain)
        phases = pd.Series(event["ph"] for event in json.loads(plain)["traceEvents"]).value_counts().to_dict()
        self.assertEqual(phases, {"X": 4 + 2 * sum(STEPS), "i": 80, "s": 40, "f": 40, "C": 4, "M": 12})

    def test_perfettos_protobuf_holds_every_call_in_30_bytes(self):
        trace = (self.folder / "run.pftrace").read_bytes()
        calls, open_calls, now = [], [], 0
        for _, packet in fields_of(trace):
            packet = dict(fields_of(packet))
            event = dict(fields_of(packet.get(11, b"")))
            if 59 in packet:  # a location's defaults
                now, names = 0, {}
            interned = dict(fields_of(packet.get(12, b"")))
            if 2 in interned:
                names.update([tuple(value for _, value in fields_of(interned[2]))])
            now += packet.get(8, 0)
            if event.get(9) == 1:
                calls.append([now, None, len(open_calls), names[event[10]].decode()])
                open_calls.append(calls[-1])
            elif event.get(9) == 2:
                open_calls.pop()[1] = now
        self.assertTrue(calls == [list(call[:4]) for call in expected_calls()], "the calls differ")
        self.assertLessEqual(len(trace), 30 * len(calls))

    def test_an_earlier_timeline_is_replaced_without_force(self):
        for name in ("again.pftrace", "again.pftrace.gz"):
            first = self.export(name, "--tables", "samples").stat().st_size
            self.assertGreater(self.export(name, "--tables", "samples,messages").stat().st_size, first)

    def test_the_chrome_trace_reads_back_as_the_same_calls(self):
        froom("merge", self.folder / "run.json.gz", "-o", self.folder / "back", "--no-sync", "--strict")
        self.assert_calls(self.export("back.csv", "--tables", "calls", source="back"))
        columns = ["sender_name", "receiver_name", "send_time_ns", "receive_time_ns", "bytes"]
        before, after = (pd.read_csv(self.export("flows.csv", "--tables", "messages", source=source))[columns]
                         for source in ("run", "back"))
        self.assertEqual(after.values.tolist(), before.values.tolist())

    def test_bytes_are_the_same_on_any_number_of_ranks(self):
        for name, ranks, *options in (("run.h5", 2), ("run.h5", 5), ("run.json.gz", 3), ("run.pftrace", 3),
                                      ("run.csv", 2, "--tables", "calls")):
            with self.subTest(name=name, ranks=ranks):
                parallel = self.export("parallel-" + name, *options, ranks=ranks)
                self.assertTrue(parallel.read_bytes() == (self.folder / name).read_bytes(), "the bytes differ")

    def test_a_failed_write_names_its_cause_and_leaves_nothing(self):
        # A small table makes HDF5 fail only as it closes the file.
        for name, table, limit in (("cut.h5", "messages", 100), ("cut.h5", "regions", 3000), ("cut.h5", "calls", 9000),
                                   ("cut.csv", "calls", 3000), ("cut.json.gz", "calls", 3000),
                                   ("cut.pftrace", "calls", 3000)):
            with self.subTest(name=name, table=table):
                done = subprocess.run(
                    [os.environ["FROOM"], "export", self.folder / "run", "-o", self.folder / name, "--tables", table],
                    preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
                    capture_output=True, text=True, check=False)
                self.assertEqual(done.returncode, 1, done.stderr)
                self.assertIn("File too large", done.stderr)
                self.assertEqual(list(self.folder.glob("*cut*")), [])


if __name__ == "__main__":
    unittest.main()
