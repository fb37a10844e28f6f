"""ClusterCockpit's job archives and Prometheus' answers, in the forms that their versions and clients save."""

import gzip
import json
import tempfile
import unittest
from pathlib import Path

from archive import metric_values
from harness import files_of, froom

START = 1_800_000_000
SECRET = "do-not-copy"


def scope(unit, *series, timestep=60):
    return {"unit": unit, "timestep": timestep, "series": [{"hostname": "n1", **one} for one in series]}


JOB = {
    "power": {"node": scope({"base": "W"}, {"id": "0", "data": [100, None, 300.5]}),
              "socket": scope({"base": "W"}, {"id": 1, "data": [50]}, {"id": 1, "data": [60]})},
    "clock": {"core": scope({"base": "Hz", "prefix": "M"}, {"id": "7", "data": [800, 900]}, timestep=30)},
    "filesystems": [{"name": "home", "type": "nfs", "open": {"node": scope("1/s", {"data": [4]})}}],
}
JOB_VALUES = [("n1", "core 7", "clock", "MHz", 0, 800), ("n1", "core 7", "clock", "MHz", 30, 900),
              ("n1", "home", "open", "1/s", 0, 4),
              ("n1", "metrics", "power", "W", 0, 100), ("n1", "metrics", "power", "W", 120, 300.5),
              ("n1", "socket 1", "power", "W", 0, 50), ("n1", "socket 1 (2)", "power", "W", 0, 60)]


def series(name, values, **labels):
    return {"metric": {"__name__": name, **labels}, "values": [[START + at, text] for at, text in values]}


RESULT = [series("node_cpu_seconds_total", [(0, "1"), (15, "2"), (30, "3"), (75, "4")], instance="n1:9100", job="node",
                 cpu="0", mode="idle"),
          series("DCGM_FI_DEV_POWER_USAGE", [(0.5, "61.5"), (1.5, "NaN"), (2.5, "7e1")], Hostname="n2", gpu="1"),
          series("job_rss_bytes", [(0, "5")], instance="n2", user=SECRET + "-1"),
          series("job_rss_bytes", [(0, "6")], instance="n2", user=SECRET + "-2")]
RESULT_VALUES = [*(("n1", "cpu 0", "node_cpu_seconds_total{mode=idle}", "s", at, value)
                   for at, value in [(0, 1), (15, 2), (30, 3), (75, 4)]),
                 ("n2", "(2)", "job_rss_bytes", "B", 0, 6),
                 ("n2", "gpu 1", "DCGM_FI_DEV_POWER_USAGE", "W", 0.5, 61.5),
                 ("n2", "gpu 1", "DCGM_FI_DEV_POWER_USAGE", "W", 2.5, 70),
                 ("n2", "metrics", "job_rss_bytes", "B", 0, 5)]


class Monitoring(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"

    def merge(self, *arguments, status=0):
        self.messages = froom("merge", *arguments, "-o", self.out, "--force", status=status).stderr
        self.assertFalse(any(SECRET.encode() in content for content in files_of(self.out).values()))
        self.values = metric_values(self.out)
        return sorted((one.host, one.location, one.name, one.unit, one.seconds, one.value) for one in self.values)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if name.endswith(".gz") else text.encode())
        return path

    def write_job(self, text):
        self.write("job/meta.json", json.dumps({"user": SECRET, "startTime": START, "metaData": {"jobScript": SECRET}}))
        return self.write("job/data.json.gz", text)

    def test_a_job_is_read_from_its_folder_or_its_data_in_any_order_of_members(self):
        self.assertEqual(self.merge(self.write_job(json.dumps(JOB)).parent, "--strict"), JOB_VALUES)
        self.assertEqual([one.value for one in self.values if one.after_gap], [300.5])
        self.assertEqual(self.merge(self.write_job(json.dumps(JOB, sort_keys=True, indent=1))), JOB_VALUES)

    def test_the_metrics_of_a_node_are_interleaved_whatever_their_steps_and_lengths(self):
        shapes = {"a": (60, 5000), "b": (60, 9), "c": (45, 30), "d": (600, 7), "e": (60, 0), "f": (7, 300)}
        job = {name: {"node": scope("W", {"data": [at / 4 for at in range(count)]}, timestep=step)}
               for name, (step, count) in shapes.items()}
        self.merge(self.write_job(json.dumps(job)), "--strict")
        self.assertEqual([(one.seconds, one.name, one.value) for one in self.values],
                         sorted((at * step, name, at / 4) for name, (step, count) in shapes.items()
                                for at in range(count)))

    def test_data_without_its_meta_file_has_no_date(self):
        self.assertEqual(self.merge(self.write("data.json", json.dumps(JOB))), JOB_VALUES)
        self.assertIn("no meta.json", self.messages)

    def test_every_form_of_an_answer_gives_the_same_series(self):
        answer = {"status": "success", "data": {"resultType": "matrix", "result": RESULT}}
        for text in [json.dumps(answer), json.dumps(answer, sort_keys=True, indent=2), json.dumps(RESULT),
                     json.dumps({"data": {"result": [dict(reversed(one.items())) for one in RESULT]}}),
                     "\n".join(json.dumps(dict(reversed(one.items()))) for one in RESULT)]:
            self.assertEqual(self.merge(self.write("answer.json", text), "--strict"), RESULT_VALUES)
        self.assertEqual([one.value for one in self.values if one.after_gap], [70, 4])
        self.assertEqual({one.mode for one in self.values if one.host == "n1"}, {"ACCUMULATED_START"})

    def test_both_land_on_the_hosts_and_the_time_of_a_trace(self):
        trace = self.write("run.csv", f"time,host,x\n{START + 20},n1.example.org,1\n{START + 80},n1.example.org,2\n")
        values = self.merge(trace, "--metrics", f"{self.write_job(json.dumps(JOB)).parent}/",
                            "--metrics", self.write("answer.json", json.dumps(RESULT)))
        self.assertEqual({one[0] for one in values}, {"n1.example.org"})
        self.assertEqual([one[4:] for one in values], [(10, 900), (10, 3), (55, 4), (0, 1), (60, 2)])

    def test_the_first_line_of_sysstat_gives_the_host_and_the_day(self):
        text = "Linux 6.1.0 (n1) \t{} \t_x86_64_\t(8 CPU)\n\n23:59:58  CPU  x\n23:59:59  all  1\n00:00:01  all  2\n"
        self.assertEqual(self.merge(self.write("a.txt", text.format("01/15/27")), "--timezone", "+01:00"),
                         [("n1", "CPU all", "x", "", 0, 1), ("n1", "CPU all", "x", "", 2, 2)])
        self.assertIn("2027-01-15T22:59:59Z", froom("info", self.out).stdout)
        self.assertRegex(froom("merge", self.write("a.txt", text.format("01/02/2027")), "-o", self.folder / "x",
                               status=1).stderr, "01/02/2027 .* is ambiguous")

    def test_a_table_in_markdown_keeps_its_names(self):
        table = self.write("a.md", f"| time | power [W] |\n|:---|---:|\n| {START} | 61.5 |\n")
        self.assertEqual(self.merge(table), [("a", "metrics", "power", "W", 0, 61.5)])

    def test_a_cut_file_is_refused_or_salvaged(self):
        for path, kept in [(self.write_job(json.dumps(JOB).split("900")[0]), [800, 100, 300.5, 50, 60]),
                           (self.write("answer.json", json.dumps(RESULT).split('"3"')[0]), [1, 2])]:
            self.assertIn("--salvage", froom("merge", path, "-o", self.out, "--force", status=1).stderr)
            self.assertEqual([one[5] for one in self.merge(path, "--salvage", status=3)], kept)

    def test_an_answer_without_values_says_why(self):
        for answer, cause in [({"status": "error", "errorType": "bad_data", "error": "bad step"}, "failed: 'bad step'"),
                              ({"status": "success", "data": {"resultType": "matrix", "result": []}}, "without any")]:
            self.assertIn(cause, froom("merge", self.write("a.json", json.dumps(answer)), "-o", self.out,
                                       status=1).stderr)


if __name__ == "__main__":
    unittest.main()
