"""Paraver's traces, as Extrae writes them."""

import gzip
import tempfile
import unittest
from pathlib import Path

from harness import files_of, froom
from ranks import Ranks

RECORDS, LABELS = (Path(__file__).parent.parent / "fuzz/seeds/paraver/two_applications").read_text().split("@\n")


class Paraver(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.trace = self.folder / "in/app.prv"
        self.trace.parent.mkdir()
        self.trace.write_text(RECORDS)
        self.trace.with_suffix(".pcf").write_text(LABELS)
        self.trace.with_suffix(".row").write_text("LEVEL CPU SIZE 1\n1.n1\n\nLEVEL NODE SIZE 2\nn1\nn2\n")
        self.out = self.folder / "out"

    def test_applications_are_runs_of_ranks_on_their_hosts(self):
        merged = Ranks(self.out, self.trace, "--strict")
        self.assertNotIn("warning", merged.verdict)
        self.assertEqual({group.name: group.system_tree_parent.name for group in merged.definitions.location_groups},
                         {"Application 1: Rank 0": "n1", "Application 1: Rank 1": "n2", "Application 2: Rank 0": "n2"})
        self.assertEqual(merged.communicators(), {
            "Application 1: MPI_COMM_WORLD": [0, 1], "Application 1: Communicator 7": [1, 0],
            "Application 2: MPI_COMM_WORLD": [0], "All applications": [0, 1, 0]})
        self.assertEqual(set(merged.events), {("app.1", 0), ("app.1", 1), ("app.2", 0)})
        self.assertFalse(any(b"do-not-copy" in content for content in files_of(self.out).values()))

    def test_messages_and_roots_reach_the_calls_that_they_belong_to(self):
        merged = Ranks(self.out, self.trace)
        self.assertEqual([(call, event.time, event.receiver, event.communicator.name[-5:], event.msg_length)
                          for call, event in merged.of_kind("MpiSend", "app.1", 0)],
                         [("MPI_Send", 100, 1, "WORLD", 64), ("MPI_Send", 410, 2, "tions", 16),
                          ("solve_the_system", 500, 1, "flows", 0)])
        self.assertEqual([(call, type(event).__name__, event.time) for call, event in merged.events["app.1", 1]
                          if type(event).__name__.startswith("Mpi")],
                         [("MPI_Irecv", "MpiIrecvRequest", 20), ("MPI_Wait", "MpiIrecv", 300),
                          ("MPI_Reduce", "MpiCollectiveBegin", 300), ("MPI_Reduce", "MpiCollectiveEnd", 310)])
        self.assertEqual([call for call, _ in merged.of_kind("MpiRecv", "app.2", 0)], ["MPI_Recv"])
        self.assertEqual([(event.root, event.size_sent, event.size_received) for rank in (0, 1)
                          for _, event in merged.of_kind("MpiCollectiveEnd", "app.1", rank)], [(1, 0, 8), (1, 8, 0)])

    def test_states_phases_counters_and_callers_are_kept(self):
        merged = Ranks(self.out, self.trace)
        entered = {event.region.name: event for _, event in merged.of_kind("Enter", "app.1", 0)}
        self.assertEqual([entered[name].time for name in ("Running", "input", "output", "OpenMP barrier")],
                         [0, 0, 200, 900])
        first_send = next(event for call, event in merged.of_kind("Enter", "app.1", 0) if call == "MPI_Send")
        self.assertEqual({key.name: value for key, value in first_send.attributes.items()},
                         {"Caller at level 1": "main"})
        self.assertEqual([(call, event.member.name, event.value) for run in ("app.1", "app.2")
                          for call, event in merged.of_kind("Metric", run, 0) if event.time > 0],
                         [("solve_the_system", "PAPI_TOT_INS", 6), ("MPI_Recv", "Residual", 17)])

    def test_a_trace_is_the_same_however_it_is_saved_and_named(self):
        froom("merge", self.trace, "-o", self.out)
        expected = {name: content for name, content in files_of(self.out).items() if name.endswith(".evt")}
        self.trace.unlink()
        self.trace.with_suffix(".prv.gz").write_bytes(gzip.compress(RECORDS.strip().replace("\n", "\r\n").encode()))
        for inputs in ([self.trace.parent], sorted(self.trace.parent.iterdir())):
            self.assertNotIn("passed over", froom("merge", *inputs, "-o", self.out, "--force", "--strict").stderr)
            self.assertEqual({name: files_of(self.out)[name] for name in expected}, expected)

    def test_times_without_a_unit_are_microseconds_and_names_may_be_missing(self):
        self.trace.write_text(RECORDS.replace("_ns", ""))
        self.trace.with_suffix(".pcf").unlink()
        merged = Ranks(self.out, self.trace)
        self.assertIn("no .pcf", merged.said)
        self.assertEqual(merged.of_kind("MpiSend", "app.1", 0)[0][1].time, 100_000)

    def test_damage_is_named_and_can_be_salvaged(self):
        for text, cause in [(RECORDS[:RECORDS.index(":16:1") + 2], "ends inside line 19"),
                            (RECORDS.replace("2:2:1:2:1:150", "2:2:1:3:1:150"), "line 13: it names a thread"),
                            (RECORDS.replace(":900:0", ":900:x"), "line 6: one of its fields")]:
            self.trace.write_text(text)
            self.assertIn(cause, froom("merge", self.trace, "-o", self.out, "--force", status=1).stderr)
            froom("merge", self.trace, "-o", self.out, "--force", "--salvage", status=3)
            froom("verify", self.out)
        self.trace.write_text(RECORDS[:RECORDS.index("2:1:1:1:2:950")])
        self.assertIn("may be cut short", froom("merge", self.trace, "-o", self.out, "--force").stderr)


if __name__ == "__main__":
    unittest.main()
