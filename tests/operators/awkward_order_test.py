"""Tasks that pause, requests that move between threads, and a tracer that records no completions."""

import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import froom, shared

DATA = shared() / "data"


class AwkwardOrder(unittest.TestCase):
    def merged(self, name: str, *flags: str, sound: bool = True) -> list[tuple[str, int, str]]:
        """The type, the time since the input's start and the fields of each event."""
        def events(archive: Path) -> list[tuple[str, int, str]]:
            text = subprocess.run(["otf2-print", *archive.glob("*.otf2")], capture_output=True, text=True).stdout
            return [(kind, int(time), rest) for kind, time, rest in re.findall(r"(?m)^(\w+) +\d+ +(\d+) +(.*)", text)]

        with tempfile.TemporaryDirectory() as folder:
            froom("merge", DATA / name, "-o", f"{folder}/out", "--no-sync", *flags)
            froom("verify", f"{folder}/out", *["--strict"] * sound)
            start = events(DATA / name)[0][1] if sound else 0
            return [(kind, time - start, rest) for kind, time, rest in events(Path(folder, "out"))]

    def mpi(self, name: str, *flags: str) -> list[tuple[str, int]]:
        return [(kind, time) for kind, time, _ in self.merged(f"awkward/{name}", *flags) if kind.startswith("MPI")]

    def test_a_cut_leaves_each_enter_of_a_suspended_task_with_its_leave(self) -> None:
        def calls(*flags: str) -> list[tuple[str, int, str]]:
            events = self.merged("awkward/suspended-tasks", *flags)
            return [(kind, time, rest.split('"')[1][-1]) for kind, time, rest in events if "omp task" in rest]

        self.assertEqual(len(calls()), 4)
        self.assertEqual(calls("--from", "50ns"), [("ENTER", 50, "B"), ("LEAVE", 90, "B")])
        self.assertEqual(calls("--to", "60ns")[2:], [("LEAVE", 40, "A"), ("LEAVE", 60, "B")])
        self.assertEqual(calls("--to", "30ns")[2:], [("LEAVE", 13, "B"), ("LEAVE", 30, "A")])
        self.assertEqual(calls("--min-duration", "85ns"), [])

    def test_a_request_belongs_to_its_process(self) -> None:
        self.assertEqual(self.mpi("irecv-on-other-thread", "--to", "300ns"),
                         [("MPI_IRECV_REQUEST", 10), ("MPI_SEND", 100), ("MPI_IRECV", 200)])
        self.assertEqual(self.mpi("request-on-other-thread", "--from", "20ns", "--to", "90ns"), [])
        self.assertEqual(self.mpi("request-on-other-thread", "--keep-ranks", "0"), [])
        self.assertEqual(self.mpi("request-on-other-thread", "--from", "8ns", "--to", "50ns"),
                         [("MPI_IRECV_REQUEST", 8), ("MPI_ISEND", 10), ("MPI_IRECV", 40), ("MPI_ISEND_COMPLETE", 50)])

    def test_a_send_goes_with_the_thread_that_receives_it(self) -> None:
        self.assertEqual(self.mpi("receive-on-worker", "--drop-locations", "*/*/worker"), [])

    def test_sends_stay_where_no_receive_is_ever_completed(self) -> None:
        whole = self.merged("runs/stencil-before", sound=False)
        first, length = whole[0][1], whole[-1][1] - whole[0][1]
        sends = [event for event in whole if "SEND" in event[0] and 0.3 <= (event[1] - first) / length <= 0.7]
        cut = self.merged("runs/stencil-before", "--from", "30%", "--to", "70%", sound=False)
        self.assertGreater(len(sends), 100)
        self.assertEqual([event[:2] for event in cut if "SEND" in event[0]], [event[:2] for event in sends])


unittest.main()
