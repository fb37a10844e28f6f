"""Real metric files convert with the counts that SOURCES.tsv gives, and merge with real traces."""

import csv
import json
import tempfile
import unittest
from datetime import datetime
from pathlib import Path

import h5py
from archive import metric_values
from harness import froom, shared

DATA = shared() / "data"
JOB = DATA / "slurm/job25"


def true_counts(name):
    with open(DATA / "SOURCES.tsv", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return next(json.loads(row["contents"]) for row in rows if row["file"] == name)


class RealMetrics(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def merge(self, *arguments, ranks=0):
        out = self.folder / "out"
        self.messages = froom("merge", *arguments, "-o", out, "--force", "--timezone", "UTC", ranks=ranks).stderr
        return metric_values(out)

    def convert_csv(self, name, *options):
        values = self.merge(DATA / name, *options)
        truth = true_counts(name)
        first, last = (datetime.fromisoformat(truth[end].replace("/", "-")) for end in ("first", "last"))
        self.assertAlmostEqual(values[-1].seconds, (last - first).total_seconds())
        return values, truth

    def test_tables_keep_every_row_and_time(self):
        for name, columns, options in [
                ("csv/nvsmi_units.csv", 5, []),
                ("csv/nvsmi_4gpu.csv", 2, ["--columns", "time,load [%],memory [MiB]", "--interleave", 4]),
                ("csv/nvsmi_4gpu_cpu.csv", 1, ["--columns", "time,load [%]"])]:
            values, truth = self.convert_csv(name, *options)
            self.assertEqual(len(values), truth["data_rows"] * columns)
            self.assertEqual(len({value.seconds for value in values}), truth["distinct_times"])
            self.assertNotIn("warning", self.messages)

    def test_sadf_keeps_every_row_but_its_remarks(self):
        values, truth = self.convert_csv("csv/sadf.csv")
        self.assertEqual(len({value.seconds for value in values}), truth["distinct_times"])
        rows = expected = keys = 0
        for cells in csv.reader((DATA / "csv/sadf.csv").read_text().splitlines(), delimiter=";"):
            if cells[0].startswith("#"):
                # Devices have a column in capitals, USB devices five, and a battery's status is a word.
                keys = {"manufact": 5, "BAT": 2}.get(cells[3], int(cells[3].isupper()))
            elif cells[1] != "-1":
                rows += 1
                expected += len(cells) - 3 - keys
        self.assertEqual((rows, len(values)), (truth["data_rows"], expected))
        self.assertIn("records of sadf, skipped: 3", self.messages)

    def test_profiles_keep_every_value(self):
        for path in [JOB / "job_25.h5", JOB / "nodes/25_0_n1.h5", DATA / "slurm/profile_no_samples.h5"]:
            expected = []
            with h5py.File(path) as file:
                file.visititems(lambda _, item: expected.extend(
                    (name, value) for name in item.dtype.names[2:] for value in item[name])
                    if isinstance(item, h5py.Dataset) else None)
            self.assertEqual(sorted((value.name, value.value) for value in self.merge(path)), sorted(expected))

    def test_monitoring_data_keeps_every_series_and_value(self):
        for name, series, count in [("clustercockpit-fritz", 529, 2645), ("prometheus-up.json", 9, 6839)]:
            values = self.merge(DATA / "monitoring" / name, "--strict")
            self.assertEqual((len({(one.host, one.location, one.name) for one in values}), len(values)),
                             (series, count))

    def test_the_step_in_memory_stands_where_the_program_made_it(self):
        node_files = [word for path in sorted(JOB.glob("nodes/*.h5")) for word in ("--metrics", path)]
        for files in [["--metrics", JOB / "job_25.h5"], node_files]:
            values = self.merge(JOB / "trace", "--origin", "trace=1798198645.347", *files, ranks=2)
            for rank in range(4):
                rss = [value for value in values if value.process == f"P#{rank}" and value.name == "RSS"]
                step = next(value for value in rss if value.value > rss[0].value + 60 * 1024)
                self.assertAlmostEqual(step.seconds, 4, delta=2)

    def test_two_kineto_ranks_a_run_and_a_table_merge_in_one_command(self):
        ranks = [DATA / f"chrome/kineto_rank{rank}.json.gz" for rank in (0, 1)]
        origins = [word for label in ("a", "b", "run") for word in ("--origin", f"{label}=2025-06-13T00:28:00Z")]
        values = self.merge(f"a={ranks[0]}", f"b={ranks[1]}", f"run={JOB / 'trace'}", *origins,
                            "--metrics", f"gpu01={DATA / 'csv/nvsmi_units.csv'}", ranks=2)
        # The run lasts 12.4 s, and the table has a row each second.
        self.assertEqual(sum(value.host == "gpu01" and value.name == "memory.used" for value in values), 13)


if __name__ == "__main__":
    unittest.main()
