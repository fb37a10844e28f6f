"""The analysis of a trace, as the export's tables."""

import tempfile
from collections import defaultdict
from pathlib import Path

import h5py

from harness import froom

TABLES = "locations,regions,callpaths,waits,blame,critical_path,efficiency"


def columns(table: h5py.Group | h5py.Dataset) -> list[dict]:
    names = list(table) if isinstance(table, h5py.Group) else table.dtype.names
    cells = [[cell.decode() if isinstance(cell, bytes) else cell for cell in table[name][:].tolist()] for name in names]
    return [dict(zip(names, row)) for row in zip(*cells)]


class Analysis:
    """Times are nanoseconds. A place is a rank and the number of its thread, and -1 is outside all regions."""

    def __init__(self, *arguments: object, ranks: int = 0) -> None:
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, "tables.h5")
            self.said = froom("export", *arguments, "-o", path, "--tables", TABLES, ranks=ranks).stderr
            with h5py.File(path) as file:
                self.tables = {name: columns(file[name]) for name in TABLES.split(",")}
        self.regions = {row["id"]: row["name"] for row in self.tables["regions"]} | {-1: -1}
        threads: dict = defaultdict(int)
        self.places = {-1: None}
        for row in self.tables["locations"]:
            if row["type"] != "metric":
                self.places[row["id"]] = (row["rank"], threads[row["run"], row["rank"]])
                threads[row["run"], row["rank"]] += 1
        self.efficiency = {(row["run"], row["scope"], row["factor"]): row["value"] for row in self.tables["efficiency"]}

    def sums(self, table: str, *extra: str) -> dict:
        """By region, rank, thread and any further columns."""
        sums: dict = defaultdict(int)
        for row in self.tables[table]:
            place = self.places[row["location"]] or (None, None)
            sums[(self.regions[row["region"]], *place, *(row[name] for name in extra))] += row["time"]
        return dict(sums)

    def total(self, table: str) -> int:
        return sum(row["time"] for row in self.tables[table] if row.get("kind") != "unknown")
