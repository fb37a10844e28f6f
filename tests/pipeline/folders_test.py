"""A folder is an input, whatever logs are in it, and nothing in it is passed over in silence."""

import json
import os
import shutil
import unittest
from pathlib import Path
from unittest import mock

from harness import files_of, froom
from jobs import EPOCH_US, JobCase, write_log

EPOCH_MS = EPOCH_US // 1000


def spark_events(application: str) -> list[str]:
    """One job of 130 ms."""
    return [json.dumps({"Event": f"SparkListener{kind}", **members}) + "\n" for kind, members in (
        ("ApplicationStart", {"App Name": application, "App ID": application, "Timestamp": EPOCH_MS}),
        ("JobStart", {"Job ID": 0, "Submission Time": EPOCH_MS + 10, "Stage IDs": []}),
        ("JobEnd", {"Job ID": 0, "Completion Time": EPOCH_MS + 140, "Job Result": {"Result": "JobSucceeded"}}),
        ("ApplicationEnd", {"Timestamp": EPOCH_MS + 150}))]


def write_files(folder: str, files: dict[str, str]) -> None:
    os.makedirs(folder, exist_ok=True)
    for name, text in files.items():
        Path(folder, name).write_text(text)


def write_archive(folder: str) -> None:
    """One that another tool seems to have written."""
    froom("merge", "a.json", "-o", folder, "--no-sync")
    anchor = Path(folder, "traces.otf2")
    anchor.write_bytes(anchor.read_bytes().replace(b"froom-mpi", b"some tool"))


class Folders(JobCase):
    def test_logs_are_told_from_the_other_files_of_a_job(self):
        write_log("job/profiler/rank10.json", "step")
        write_log("job/profiler/rank2.json", "step")
        write_log("job/.cache/old.json", "step")
        write_files("job", {"config.json": '{"lr": 0.1}', "slurm-1.out": "hello\n", "scores.csv": "name,loss\na,1\n",
                            "power.csv": "time,watts\n1750000000,1\n1750000001,2\n"})
        froom("export", "a.json", "-o", "job/earlier.json")
        self.assertEqual(list(self.starts("job")), ["power", "rank2", "rank10"])
        said = froom("merge", "job", "-o", "on-three", "--no-sync", "--threads", 3).stderr
        self.assertIn("job stands for 3 logs: power.csv, profiler/rank2.json, profiler/rank10.json", said)
        self.assertIn("read only if named: config.json, earlier.json, scores.csv, slurm-1.out", said)
        self.assertEqual(files_of(Path("on-three")), files_of(Path("out")))

    def test_a_log_that_is_named_too_is_read_once(self):
        write_log("job/x.json", "step")
        write_log("job/y.json", "step")
        self.assertEqual(list(self.starts("job", "mine=job/y.json")), ["x", "mine"])

    def test_a_folder_without_logs_is_refused_with_what_it_holds(self):
        write_files("job", {"notes.txt": "hello\n"})
        self.assertRegex(froom("merge", "job", "-o", "out", status=1).stderr, "no log .*notes.txt")

    def test_archives_keep_a_folder_to_themselves_and_its_logs_are_mentioned(self):
        write_archive("job/run")
        for path in "job/above.json", "job/run/beside.json", "job/run/profiler/below.json":
            write_log(path, "step")
        write_archive("job/run/nested")
        self.assertEqual(list(self.starts("job")), ["run"])
        self.assertIn("3 other logs in it: job/above.json, job/run/beside.json, job/run/profiler/below.json. To",
                      froom("merge", "job", "--dry-run").stderr)
        self.assertEqual(list(self.starts("job/run", "job/run/profiler")), ["run", "below"])

    def test_each_spark_application_is_one_input_in_however_many_parts(self):
        start, job_start, job_end, end = spark_events("app")
        write_files("logs", {"app-1": start + job_start + job_end + end, "eventlog": start + job_start + job_end + end})
        write_files("logs/rolled", {"events_9_app": start + job_start, "events_10_app": job_end + end,
                                    "appstatus_app": "", "notes": ""})
        self.assertEqual(list(self.starts("logs")), ["app-1", "eventlog", "rolled"])
        rolled = froom("export", "app-1=logs/rolled", "-o", "/dev/stdout")
        self.assertEqual(rolled.stdout, froom("export", "logs/app-1", "-o", "/dev/stdout").stdout)
        self.assertIn("read only if named: notes\n", rolled.stderr)

    def test_an_archive_costs_few_calls_of_a_slow_file_system(self):
        write_archive("one")
        slowed = {"LD_PRELOAD": f"{os.environ['FROOM_BUILD']}/lib/libfroom-slow-files.so", "SLOW_FOLDER": os.getcwd()}
        calls = []
        for count in 4, 14:
            for at in range(count):
                shutil.copytree("one", f"job{count}/{at}")
            with mock.patch.dict(os.environ, slowed):
                said = froom("merge", f"job{count}", "-o", f"out{count}", "--no-sync", "--threads", 2).stderr
            calls.append(int(said.split("slow calls: ")[1]))
        self.assertIn((calls[1] - calls[0]) // 10, range(8, 20))

    def test_too_many_inputs_are_refused_before_any_is_looked_at(self):
        Path("list").write_text("absent\n" * 1_000_001)
        refusal = froom("merge", "--inputs-from", "list", "-o", "out", status=1)
        self.assertIn("more than 1,000,000 inputs", refusal.stderr)


if __name__ == "__main__":
    unittest.main()
