"""Holds the analysis against Scalasca's answers, and against what is known of the recorded programs."""

import csv
import json
import unittest
from collections import defaultdict
from pathlib import Path

from harness import froom, shared
from tables import Analysis

DATA = shared() / "data"
KINDS = {"mpi_latesender": "late_sender", "mpi_latereceiver": "late_receiver", "mpi_barrier_wait": "barrier",
         "mpi_wait_nxn": "all_to_all", "mpi_latebroadcast": "late_broadcast", "mpi_earlyreduce": "early_reduce",
         "mpi_earlyscan": "early_scan", "mpi_finalize_wait": "finalize", "omp_ibarrier_wait": "thread_barrier",
         "omp_ebarrier_wait": "thread_barrier"}
# Where docs/analyze.md says that Scalasca is wrong: the right waits in microseconds, apart from MPI_Finalize's.
CORRECTED = {
    "irecv-completed-out-of-order": {"late_sender": 300},
    "waitall-both-ways": {"late_sender": 50, "late_receiver": 250},
    "late-sender-probe": {"late_sender": 200},
}
MORE_THAN_SCALASCA = {("npb-is-4", "MPI_Alltoallv", "all_to_all"), ("sstmacro-mpi", "MPI_Waitall", "late_receiver")}
OTHER_PATH = {*CORRECTED, "alltoallv", "scan", "npb-is-4"}


def answer(path: Path, metrics: dict[str, str]) -> dict:
    sums: dict = defaultdict(float)
    with path.open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["metric"] in metrics:
                region = row["callpath"].rsplit("/", 1)[-1]
                sums[region, int(row["rank"]), int(row["thread"]), metrics[row["metric"]]] += float(row["value"]) * 1e9
    return sums


def answered() -> list[tuple[Path, Path]]:
    cases = [(case, case / "scalasca.tsv") for case in sorted((DATA / "cases").iterdir())]
    runs = [(next(run for run in (DATA / "runs" / tsv.stem, DATA / "otf2" / tsv.stem) if run.exists()), tsv)
            for tsv in sorted((DATA / "scalasca").iterdir())]
    return [(trace, tsv) for trace, tsv in cases + runs if not trace.name.startswith("clock-")]


class Scalasca(unittest.TestCase):
    def check_waits(self, trace: Path, tsv: Path, ours: Analysis) -> None:
        waits = ours.sums("waits", "kind")
        if trace.name in CORRECTED:
            by_kind: dict = defaultdict(int)
            for key, time in waits.items():
                by_kind[key[-1]] += time / 1000
            del by_kind["finalize"]
            return self.assertEqual(by_kind, CORRECTED[trace.name])
        expected = answer(tsv, KINDS)
        if trace.name == "alltoallv":
            expected = {("MPI_Alltoallv" if key[0] == "MPI_Allreduce" else key[0], *key[1:]): time
                        for key, time in answer(DATA / "cases/allreduce/scalasca.tsv", KINDS).items()}
        for key in waits.keys() | expected.keys():
            if (trace.name, key[0], key[-1]) in MORE_THAN_SCALASCA:
                self.assertGreaterEqual(waits.get(key, 0), expected.get(key, 0) - 1, key)
            else:
                self.assertAlmostEqual(waits.get(key, 0), expected.get(key, 0), delta=1, msg=key)

    def test_waits_blame_and_critical_path(self) -> None:
        for trace, tsv in answered():
            with self.subTest(trace.name):
                ours = Analysis(trace)
                self.check_waits(trace, tsv, ours)
                self.assertAlmostEqual(ours.total("blame"), ours.total("waits"),
                                       delta=len(ours.tables["blame"]) + len(ours.tables["waits"]))
                if trace.name not in OTHER_PATH:
                    expected = {key[:-1]: time for key, time in answer(tsv, {"critical_path": ""}).items()}
                    path = {key: time for key, time in ours.sums("critical_path").items() if key[0] != -1}
                    apart = sum(abs(path.get(key, 0) - expected.get(key, 0)) for key in path.keys() | expected.keys())
                    self.assertLessEqual(apart, 0.01 * ours.total("critical_path"))

    def test_blame_is_passed_up_a_pipeline_as_scalasca_passes_it(self) -> None:
        ours = Analysis(DATA / "cases/pipeline")
        expected = defaultdict(float)
        for key, time in answer(DATA / "cases/pipeline/scalasca.tsv",
                                {"delay_latesender": "", "delay_latesender_longterm": ""}).items():
            expected[key[:-1]] += time
        blame = ours.sums("blame")
        self.assertEqual(max(blame, key=blame.get), max(expected, key=expected.get))
        self.assertAlmostEqual(ours.efficiency[0, "run", "transfer"], 1040 / 2000)

    def test_efficiency(self) -> None:
        for trace, expected in {"runs/lulesh-8": (0.9246, 0.0615, 0.0569), "runs/npb-is-4": (0.9430, 0.3551, 0.3348),
                                "otf2/motiv-partdiff-hybrid": (0.9908, 0.8704, 0.8624)}.items():
            efficiency = Analysis(DATA / trace).efficiency
            for factor, value in zip(("load_balance", "communication", "parallel"), expected):
                self.assertAlmostEqual(efficiency[0, "run", factor], value, delta=0.0005, msg=(trace, factor))
            for scope in "run", "main":
                self.assertAlmostEqual(efficiency[0, scope, "serialization"] * efficiency[0, scope, "transfer"],
                                       efficiency[0, scope, "communication"])


class Verdict(unittest.TestCase):
    def verdict(self, *inputs: Path) -> str:
        return json.loads(froom("analyze", *inputs, "--json").stdout)["verdict"]

    def test_names_only_the_slow_rank_of_a_stencil(self) -> None:
        verdict = self.verdict(DATA / "runs/stencil-before")
        self.assertIn("Working on rank 2", verdict)
        self.assertNotRegex(verdict, r"rank [^2]")

    def test_names_the_slow_loader_of_a_pytorch_job(self) -> None:
        verdict = self.verdict(*sorted((DATA / "pytorch/ddp-gloo-4").glob("*.json*")))
        self.assertIn("load_batch on rank 2", verdict)
        self.assertNotRegex(verdict, r"rank [^2]")

    def test_is_the_same_on_any_number_of_ranks(self) -> None:
        for trace in "runs/lulesh-8", "runs/motiv-partdiff-openmp", "runs/stencil-before":
            alone = froom("analyze", DATA / trace, "--json", "--threads", 1).stdout
            self.assertEqual(froom("analyze", DATA / trace, "--json", "--threads", 3).stdout, alone)
        self.assertEqual(froom("analyze", DATA / trace, "--json", ranks=2).stdout, alone)


if __name__ == "__main__":
    unittest.main()
