"""Both timeline formats in Perfetto's own importer: no error, and all calls, messages and samples of the tables.

All samples go into one trace, since the importer takes seconds to start. Paths as arguments are checked one by one.
"""

import gzip
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import h5py
import numpy as np

from harness import SKIPPED, froom, shared

DATA = shared() / "data"
FORMATS = ("run.pftrace", "run.json.gz")
# The few largest would only add time.
SAMPLES = [path for pattern in ("otf2/*", "otf2-3.2/*", "chrome/*", "paje/*", "spark/truncated", "runs/stencil-before",
                                "pytorch/*", "cases/clock-message", "awkward/suspended-tasks")
           for path in sorted(DATA.glob(pattern))
           if not path.name.startswith(("lo2s", "casita-openacc", "fastotf2", "kineto_ns", "kineto_b200"))]
ERRORS = "select name, value from stats where value > 0 and severity != 'info'"
MARK = "(dur = 0 and category = 'message')"


def query(trace, *statements):
    """The rows of each statement. A cell is a word, so texts are asked for in hex."""
    numbered = [f"select {at} as statement, * from ({statement})" for at, statement in enumerate(statements)]
    lines = subprocess.run([shared() / "tools/perfetto-query", trace, *numbered], stdout=subprocess.PIPE,
                           stderr=subprocess.DEVNULL, text=True, check=True).stdout.splitlines()
    rows = [[] for _ in statements]
    for line in lines:
        statement, *cells = (cell.rpartition("=")[2] for cell in line.split())
        rows[int(statement)].append(tuple(cells))
    return rows


def numbers(rows):
    return Counter(tuple(map(int, row)) for row in rows)


def check_against_tables(inputs, scratch):
    for name in ("run.h5", *FORMATS):
        froom("export", *inputs, "-o", scratch / name, "--align", "start", "--no-sync")
    with h5py.File(scratch / "run.h5") as file:
        names = [name.hex().upper() for name in file["regions/name"][:]] + [""]
        calls, messages = ({column: values[:].tolist() for column, values in file[table].items()}
                           for table in ("calls", "messages"))
        times, values = file["samples/time"][:], file["samples/value"][:]
    expected_calls = Counter((names[region], start, end - start)
                             for region, start, end in zip(calls["region"], calls["start"], calls["end"]))
    expected_arrows = Counter((sent, max(sent, received))
                              for sent, received in zip(messages["send_time"], messages["receive_time"]))
    for name in FORMATS:
        errors, slices, arrows, backwards, counters = query(
            scratch / name, ERRORS, f"select hex(name), ts, dur from slice where not {MARK}",
            "select a.ts, b.ts from flow join slice a on a.id = slice_out join slice b on b.id = slice_in",
            "select a.ts from flow join slice a on a.id = slice_out where a.name = 'receive' and a.dur = 0",
            "select ts, value from counter")
        where = f"{name} of {inputs}"
        assert not errors, (where, errors)
        slices = Counter((text, int(start), int(length)) for text, start, length in slices)
        wanted = Counter()
        for (text, start, length), count in expected_calls.items():
            # This release of the importer multiplies JSON's microseconds by 1000, and cuts off what is left.
            wanted[text, start, int(length / 1000 * 1000) if ".json" in name else length] += count
        assert not wanted - slices, (where, list(wanted - slices)[:5])
        assert all(length == 0 for _, _, length in slices - wanted), where
        assert numbers(arrows) == expected_arrows and not backwards, where
        kept = np.isfinite(values) | name.endswith(".pftrace")
        assert Counter((int(time), float(value)) for time, value in counters) == Counter(
            zip(times[kept].tolist(), values[kept].tolist())), where


def check_arguments_and_categories(scratch):
    source = DATA / "chrome/kineto_b200.json.gz"
    events = [event for event in json.load(gzip.open(source))["traceEvents"] if event["ph"] == "X"]
    for name in FORMATS:
        froom("export", source, "-o", scratch / name, "--no-sync")
        errors, categories, streams, launches = query(
            scratch / name, ERRORS, "select category, count(*) from slice where dur > 0 group by 1",
            "select int_value, count(*) from slice join args using (arg_set_id) "
            "where category = 'kernel' and key in ('args.stream', 'debug.stream') group by 1",
            "select count(*), sum(a.category like 'cuda_%' and b.category = 'kernel') as tied from flow "
            "join slice a on a.id = slice_out join slice b on b.id = slice_in "
            "where b.ts in (select ts from slice where category = 'kernel')")
        assert not errors, errors
        assert {text: int(count) for text, count in categories} == Counter(
            event["cat"] for event in events if event["dur"] > 0), name
        kernels = [event for event in events if event["cat"] == "kernel"]
        assert {int(stream): int(count) for stream, count in streams} == Counter(
            kernel["args"]["stream"] for kernel in kernels), name
        # 38 kernels and a launch lie on extra lanes, so their arrows meet an instant beside them.
        assert numbers(launches) == {(len(kernels), len(kernels) - 39): 1}, (name, launches)


if not (shutil.which("node") and shutil.which("micromamba")):
    print("skipped: Perfetto's importer needs node and micromamba")
    sys.exit(SKIPPED)
with tempfile.TemporaryDirectory() as folder:
    for sample in sys.argv[1:]:
        check_against_tables([sample], Path(folder))
    if not sys.argv[1:]:
        check_against_tables(SAMPLES, Path(folder))
        check_arguments_and_categories(Path(folder))
