"""Every public event log converts to a sound archive with the counts that SOURCES.tsv gives."""

import csv
import json
import re
import tempfile
from collections import Counter
from pathlib import Path

import otf2
from harness import froom, shared

DATA = shared() / "data"


def convert(*inputs: Path) -> tuple[Counter, list[int], str]:
    """The events by type and the calls by region description; the times of all events; the messages."""
    counts: Counter = Counter()
    times = []
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "out"
        said = froom("merge", *inputs, "-o", output).stderr
        froom("verify", output)
        with otf2.reader.open(str(output / "traces.otf2")) as trace:
            for _, event in trace.events:
                counts[type(event).__name__] += 1
                # SOURCES.tsv takes no times from Spark's SQL events.
                if not (isinstance(event, otf2.events.ParameterString) and event.string.startswith("SQL")):
                    times.append(event.time)
                if isinstance(event, otf2.events.Enter):
                    counts[event.region.description] += 1
    assert counts["Enter"] == counts["Leave"] and counts["MpiSend"] == counts["MpiRecv"], counts
    return counts, times, said


def reported(said: str, text: str) -> int:
    found = re.search(re.escape(text) + r".*: ([\d,]+) in ", said)
    return int(found[1].replace(",", "")) if found else 0


def nanoseconds(text: str, digits: int) -> int:
    whole, _, fraction = text.partition(".")
    return int(whole + fraction.ljust(digits, "0")[:digits])


def agree(name: str, **pairs: tuple[int, int]) -> None:
    for what, (found, true) in pairs.items():
        assert found == true, f"{name}: {what} is {found}, not {true}"
    print(f"{name}: {len(pairs)} figures agree")


def check_chrome(name: str, true: dict) -> None:
    counts, times, said = convert(DATA / name)
    agree(name,
          slices=(counts["Enter"], true["ph"]["X"]),
          instants=(counts["ParameterString"], true["ph"].get("i", 0)),
          flows=(counts["MpiSend"], true.get("flow_pairs", 0)),
          lone_starts=(reported(said, "flow starts without"), true.get("flow_start_only", 0)),
          lone_ends=(reported(said, "flow ends without"), true.get("flow_end_only", 0)),
          overlaps=(reported(said, "slices on an extra lane") > 0, true["X_partly_overlapping_an_earlier_X"] > 0),
          first=(min(times), nanoseconds(true["first_ts_us"], 3)),
          last=(max(times), nanoseconds(true["last_end_us"], 3)))


def check_spark(name: str, true: dict) -> None:
    counts, times, said = convert(DATA / name)
    agree(name,
          jobs=(counts["Spark job"], true["JobStart"]),
          stages=(counts["Spark stage"], true["StageSubmitted"]),
          tasks=(counts["Spark task"], true["tasks"]),
          ended_twice=(reported(said, "ends of a task that had ended"), true["ended_twice"]),
          never_ended=(reported(said, "tasks that never end"), true["never_ended"]),
          metrics=(counts["Metric"] >= true["TaskEnd"] - true["TaskEnd_without_metrics"], True),
          first=(min(times), true["first_ms"] * 10**6),
          last=(max(times), true["last_ms"] * 10**6))


def check_paje(name: str, true: dict) -> None:
    counts, times, said = convert(DATA / name)
    records = Counter(true["records"])
    agree(name,
          states=(counts["Enter"], records["SetState"] + records["PushState"]),
          open_states=(reported(said, "states still open"), true["states_open_at_end"]),
          values=(counts["Metric"], records["SetVariable"] + records["AddVariable"] + records["SubVariable"]),
          events=(counts["ParameterString"], records["NewEvent"]),
          links=(counts["MpiSend"], true["link_pairs"]),
          last=(max(times), nanoseconds(true["last"], 6 if "starpu" in name else 9)))


def main() -> None:
    checks = {"chrome": check_chrome, "spark": check_spark, "paje": check_paje}
    with open(DATA / "SOURCES.tsv", encoding="utf-8") as table:
        # The parts of a rolling log stand for their folder.
        samples = {"/".join(row["file"].split("/")[:2]): json.loads(row["contents"])
                   for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
                   if row["file"].split("/")[0] in checks}
    assert {name.split("/")[0] for name in samples} == set(checks)
    for name, true in samples.items():
        checks[name.split("/")[0]](name, true)

    # The two ranks use the same ids for their GPUs and spans.
    ranks = [f"chrome/kineto_rank{rank}.json.gz" for rank in (0, 1)]
    counts, _, _ = convert(*(DATA / name for name in ranks))
    agree("both ranks", slices=(counts["Enter"], sum(samples[name]["ph"]["X"] for name in ranks)))


main()
