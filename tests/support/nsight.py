"""Writes small exports of Nsight Systems, with the tables and columns of its schema reference."""

import sqlite3
import struct
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from typing import Any

EPOCH = 1_790_000_000 * 10**9
NCCL_SCHEMAS = {1: [("NCCL communicator ID", 18, None), ("No. of ranks", 5, 8), ("Rank", 5, 12)],
                2: [("NCCL communicator ID", 18, None), ("Message size [bytes]", 22, 8), ("Root", 5, 16)]}


class Export:
    """Rows belong to the process `pid`, which may be changed between them."""

    def __init__(self, pid: int = 100, host: str = "n01", epoch: int = EPOCH, environment: str = "") -> None:
        self.pid = pid
        self.tables: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self.strings: dict[str, int] = {}
        self.add("TARGET_INFO_SESSION_START_TIME", utcEpochNs=epoch)
        self.add("TARGET_INFO_SYSTEM_ENV", name="Hostname", value=host)
        self.add("TARGET_INFO_SYSTEM_ENV", name="DeviceEnvironment", value=f"TOKEN=secret;{environment}")
        for schema, entries in NCCL_SCHEMAS.items():
            for index, (name, code, offset) in enumerate(entries):
                self.add("NVTX_PAYLOAD_SCHEMA_ENTRIES", domainId=1, schemaId=schema, idx=index, type=code, name=name,
                         offset=offset)

    def add(self, table: str, **row: Any) -> None:
        self.tables[table].append(row)

    def text(self, value: str) -> int:
        return self.strings.setdefault(value, len(self.strings))

    def thread(self, offset: int = 0) -> int:
        return 1 << 48 | self.pid << 24 | self.pid + offset

    def call(self, name: str, start: int, end: int, table: str = "CUPTI_ACTIVITY_KIND_RUNTIME", thread: int = 0,
             **more: Any) -> None:
        self.add(table, start=start, end=end, globalTid=self.thread(thread), nameId=self.text(name), **more)

    def work(self, kind: str, start: int, end: int, **more: Any) -> None:
        self.add(f"CUPTI_ACTIVITY_KIND_{kind}", start=start, end=end, globalPid=self.thread() >> 24 << 24,
                 **{"deviceId": 0, "streamId": 7} | more)

    def kernel(self, name: str, start: int, end: int, launch: int | None = None, **more: Any) -> None:
        number = len(self.tables["CUPTI_ACTIVITY_KIND_KERNEL"]) + 1
        self.work("KERNEL", start, end, demangledName=self.text(name), correlationId=number, **more)
        if launch is not None:
            self.call("cudaLaunchKernel_v7000", launch, launch + 100, correlationId=number)

    def nvtx(self, name: str, start: int, end: int | None, kind: int = 59, **more: Any) -> None:
        self.add("NVTX_EVENTS", start=start, end=end, eventType=kind, text=name, globalTid=self.thread(), **more)

    def nccl(self, name: str, start: int, *values: int) -> None:
        schema, layout = (1, "<Qii") if name.startswith("ncclComm") else (2, "<QQi")
        payload = struct.pack(layout, *values)
        self.nvtx(name, start, start + 500, domainId=1,
                  binaryData=struct.pack("<4Q", 1, schema, len(payload), 32) + payload)

    def mpi(self, table: str, name: str, start: int, end: int, **more: Any) -> None:
        self.add(f"MPI_{table}_EVENTS", start=start, end=end, globalTid=self.thread(), textId=self.text(name), **more)

    def write(self, path: Path) -> Path:
        path.parent.mkdir(exist_ok=True)
        with closing(sqlite3.connect(path)) as database, database:
            database.executescript("PRAGMA synchronous = OFF; PRAGMA page_size = 512")
            database.execute("CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT NOT NULL)")
            database.executemany("INSERT INTO StringIds (value, id) VALUES (?, ?)", self.strings.items())
            for table, rows in self.tables.items():
                columns = list(dict.fromkeys(key for row in rows for key in row))
                database.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
                database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})",
                                     [[row.get(column) for column in columns] for row in rows])
        return path
