"""The archives that Flink writes for its history server."""

import json
import tempfile
import unittest
from pathlib import Path

import otf2
from harness import files_of, froom

T = 1_800_000_000_000
SECRET = "do-not-copy"


def attempt(number, status, start, end, place, durations):
    return {"subtask": 0, "attempt": number, "status": status, "start-time": T + start, "end-time": T + end, **place,
            "status-duration": dict(zip(["CREATED", "SCHEDULED", "DEPLOYING", "INITIALIZING", "RUNNING"], durations)),
            "metrics": {"read-bytes": 100 + number, "write-records": 5, "accumulated-busy-time": "NaN"}}


ENTRIES = {
    "/jobs/j/jobmanager/config": [{"key": "password", "value": SECRET}],
    "/jobs/j/vertices/v/subtasks/0/attempts/1":
        attempt(1, "CANCELED", 60, 100, {"endpoint": "n2:4000", "taskmanager-id": "b"}, [0, 0, 5, -1, 25]),
    "/jobs/j/vertices/v/subtasks/0/attempts/0":
        attempt(0, "FAILED", 10, 50, {"host": "n1", "taskmanager-id": "a"}, [2, 3, 4, 6, 30]),
    "/jobs/j/exceptions": {"exceptionHistory": {"entries": [
        {"stacktrace": f"java.io.IOException: full\n\tat {SECRET}", "timestamp": T + 51,
         "taskName": "map (1/1) - execution #0"}]}},
    "/jobs/j/checkpoints": {"counts": {"total": 3}, "history": [
        {"id": 3, "trigger_timestamp": T + 30, "latest_ack_timestamp": T + 35, "external_path": SECRET}]},
    "/jobs/j": {"jid": "j", "name": "count", "start-time": T, "end-time": T + 100, "timestamps": {"FAILED": 0},
                "vertices": [{"id": "v", "name": "map", "parallelism": 1, "start-time": T + 60, "end-time": T + 100}]},
}


def archive_of(entries):
    return json.dumps({"archive": [{"path": path, "json": json.dumps(answer)} for path, answer in entries]})


class Flink(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.archive = self.folder / "jobs" / ("0f" * 16)
        self.archive.parent.mkdir()
        self.archive.write_text(archive_of(ENTRIES.items()))
        self.out = self.folder / "out"

    def calls(self, *arguments, status=0):
        """By host: the name, start and end of each call, and the attributes at its end."""
        self.said = froom("merge", *arguments, "-o", self.out, "--force", status=status).stderr
        froom("verify", "--strict", self.out)
        self.assertFalse(any(SECRET.encode() in content for content in files_of(self.out).values()))
        calls, stacks, self.metrics = {}, {}, []
        with otf2.reader.open(str(self.out / "traces.otf2")) as trace:
            for location, event in trace.events:
                time = (event.time - trace.definitions.clock_properties.global_offset) // 1_000_000
                if isinstance(event, otf2.events.Enter):
                    stacks.setdefault(location, []).append(time)
                elif isinstance(event, otf2.events.Leave):
                    calls.setdefault(location.group.system_tree_parent.name[:4], []).append(
                        (event.region.name, stacks[location].pop(), time, *(event.attributes or {}).values()))
                elif isinstance(event, otf2.events.Metric):
                    self.metrics.append(dict(zip((member.name for member in event.metric.members), event.values)))
        return calls

    def test_each_attempt_is_on_its_host_with_its_states_whatever_the_order_of_the_entries(self):
        for entries in (ENTRIES.items(), reversed(ENTRIES.items())):
            self.archive.write_text(archive_of(entries))
            calls = self.calls(self.archive, "--strict")
            self.assertEqual(calls["n1"], [
                ("map: CREATED", 5, 7), ("map: SCHEDULED", 7, 10), ("map: DEPLOYING", 10, 14),
                ("map: INITIALIZING", 14, 20), ("map: RUNNING", 20, 50),
                ("map", 10, 50, "FAILED", "java.io.IOException: full")])
            self.assertEqual(calls["n2"], [("map: DEPLOYING", 60, 65), ("map: RUNNING", 65, 90),
                                           ("map: CANCELING", 90, 100), ("map", 60, 100, "CANCELED")])
            self.assertEqual(sorted(calls["host"]),
                             [("Checkpoint", 30, 35), ("Vertex map", 60, 100), ("count", 0, 100)])
            self.assertEqual(self.metrics, [{"read-bytes": 100 + number, "write-records": 5} for number in (0, 1)])
            self.assertIn("has not kept: 2 in", self.said)

    def test_the_waiting_within_running_is_said(self):
        self.archive.write_text(self.archive.read_text().replace('\\"NaN\\"', '10, \\"accumulated-idle-time\\": 30'))
        self.calls(self.archive)
        self.assertIn('75% of it was idle or back-pressured. The busiest vertex is "map", at 25%', self.said)

    def test_a_folder_of_archives_is_all_its_jobs(self):
        self.archive.with_name("1e" * 16).write_text(self.archive.read_text())
        self.assertEqual(len(self.calls(self.archive.parent)["n2"]), 8)

    def test_damage_is_named_and_can_be_salvaged(self):
        text = self.archive.read_text()
        for damaged, cause in [(text[:text.index("/exceptions")], "--salvage keeps"),
                               (text.replace('\\"history\\":', '\\"history\\"'), "entry 5")]:
            self.archive.write_text(damaged)
            self.assertIn(cause, froom("merge", self.archive, "-o", self.out, "--force", status=1).stderr)
            self.assertEqual(len(self.calls(self.archive, "--salvage", status=3)["n1"]), 6)


if __name__ == "__main__":
    unittest.main()
