"""--repair-clocks between two logs that --connect ties together."""

import csv
import json
import random
import tempfile
from pathlib import Path

from harness import froom

ROUNDS = 200


def call(name: str, start: float, end: float, key: int) -> dict[str, object]:
    return {"ph": "X", "pid": 1, "tid": 1, "name": name, "ts": start, "dur": end - start, "args": {"id": key}}


def server_time(true: float) -> float:
    """Half a second ahead, and 80 ppm fast."""
    return 500_000 + true * (1 + 80e-6)


def main() -> None:
    latency = random.Random(1).uniform
    client, server = [], []
    for at in range(ROUNDS):
        now = 10_000 * (at + 1)
        client += [call("put", now, now + 5, at), call("get", now + 10, now + 200 + latency(10, 20), ROUNDS + at)]
        server += [call("get", server_time(now - 50), server_time(now + latency(10, 20)), at),
                   call("put", server_time(now + 200), server_time(now + 205), ROUNDS + at)]
    with tempfile.TemporaryDirectory() as scratch:
        logs = [Path(scratch, "client.json"), Path(scratch, "server.json")]
        for path, events in zip(logs, (client, server)):
            path.write_text(json.dumps(events))
        flags = ("--align", "raw", "--connect", "put=get", "--connect-key", "id")
        assert f"get: {ROUNDS} messages" in froom("merge", *logs, *flags, "--dry-run").stderr
        table = Path(scratch, "messages.csv")
        said = froom("export", *logs, *flags, "--repair-clocks", "--tables", "messages", "-o", table).stderr
        assert "ppm" in said and "delayed" not in said, said
        with table.open() as rows:
            taken = [int(row["receive_time_ns"]) - int(row["send_time_ns"]) for row in csv.DictReader(rows)]
        assert len(taken) == 2 * ROUNDS
        assert 9_000 < min(taken) and max(taken) < 21_000, (min(taken), max(taken))


main()
