"""An archive as its ranks: what each does, and with whom."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import otf2
from harness import froom


class Ranks:
    """Merges inputs, demands a sound archive, and reads it."""

    def __init__(self, output: Path, *arguments: object) -> None:
        self.output = output
        self.said = froom("merge", *arguments, "-o", output, "--no-sync").stderr
        self.verdict = froom("verify", output).stdout
        self.counts: Counter[str] = Counter()
        # By run and rank: the enclosing call's name, and the event.
        self.events: dict[tuple[Any, Any], list[tuple[str, Any]]] = defaultdict(list)
        with otf2.reader.open(str(output / "traces.otf2")) as trace:
            self.definitions = trace.definitions
            self.properties: dict[Any, dict[str, Any]] = defaultdict(dict)
            for row in trace.definitions.location_properties:
                self.properties[row.location][row.name] = row.value
            stacks: dict[Any, list[str]] = defaultdict(list)
            for location, event in trace.events:
                kind = type(event).__name__
                self.counts[kind] += 1
                if kind == "Enter":
                    stacks[location].append(event.region.name)
                    self.counts[event.region.description] += 1
                self.events[self.standing(location)].append(((stacks[location] or [""])[-1], event))
                if kind == "Leave":
                    stacks[location].pop()

    def standing(self, location: Any) -> tuple[Any, Any]:
        return self.properties[location].get("FROOM::RUN_NAME"), self.properties[location].get("FROOM::RANK")

    def of_kind(self, kind: str, run: Any, rank: int) -> list[tuple[str, Any]]:
        return [entry for entry in self.events[run, rank] if type(entry[1]).__name__ == kind]

    def communicators(self) -> dict[str, list[int]]:
        return {comm.name: [self.standing(member)[1] for member in comm.group.members]
                for comm in self.definitions.comms if not comm.name.endswith("flows")}
