"""Runs each operator on the public archives. `verify` must find a result no worse than a plain merge of its inputs,
and python3-otf2 must read it: its first events, or with --all the whole."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import otf2

from harness import froom, shared

OPERATORS = {
    "cut": ["--from", "20%", "--to", "70%"],
    "select": ["--drop-locations", "*/*[ #]1", "--drop-locations", "*/*/* 2"],
    "filter": ["--drop-regions", "*a*e*", "--min-duration", "5us", "--drop-records", "io"],
    "rename": ["--rename", "regions:[0-9]+=N", "--rename", "hosts:^=site-", "--rename", "locations:thread=lane"],
    "anonymize": ["--anonymize"],
    "connect": ["--connect", "*[Ss]end*=*[Rr]ecv*", "--connect", "*e=*n"],
}
# Python reads some 100,000 events a second.
MOST_EVENTS_READ = sys.maxsize if "--all" in sys.argv else 3000


def oddities(archive: Path) -> dict[str, int]:
    said = froom("verify", archive).stderr
    return {text: int(count) for text, count in re.findall(r"warning: (.*): (\d+), first", said)}


def read(archive: Path) -> set[str]:
    """Returns the strings."""
    with otf2.reader.open(str(archive / "traces.otf2")) as trace:
        small = [location for location in trace.definitions.locations if location.number_of_events <= MOST_EVENTS_READ]
        for count, _ in enumerate(trace.events(small) if small else []):
            if count == MOST_EVENTS_READ:
                break
        return {string.name for string in trace.definitions.strings}


def check(inputs: list[Path], folder: Path, ranks: int) -> None:
    def merge(name: str, flags: list[str]) -> Path:
        shutil.rmtree(folder / name, ignore_errors=True)
        froom("merge", *inputs, "-o", folder / name, "--no-sync", *flags, ranks=ranks)
        return folder / name

    before = oddities(merge("plain", []))
    for name, flags in OPERATORS.items():
        result = merge(name, flags)
        for text, count in oddities(result).items():
            assert count <= before.get(text, 0), f"{name} on {inputs}: {count} {text}"
        if inputs[0].name.startswith("every-record"):  # python3-otf2 3.0 cannot read their InterComm
            command = ["otf2-print", "--silent", "-Werror", result / "traces.otf2"]
            subprocess.run(command, check=True, capture_output=True)
            continue
        strings = read(result)
        if name == "anonymize":
            assert not [text for text in strings if re.search(r"/home/|\.(c|cpp|f90)\b", text)], f"paths in {inputs}"


def main() -> None:
    archives = sorted((shared() / "data" / "otf2").iterdir())
    with tempfile.TemporaryDirectory() as folder:
        for archive in archives:
            check([archive], Path(folder), 0)
    print(f"{len(OPERATORS)} operators on {len(archives)} archives")


main()
