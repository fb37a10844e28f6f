"""TAU's own traces, per thread and merged."""

import struct
import tempfile
import unittest
from pathlib import Path

from harness import files_of, froom
from ranks import Ranks

START = 1_700_000_000_000_000
SECRET = "do-not-copy"
EVENTS = [('TRACER 0 "EV_INIT" none', "init"),
          ('TAU_DEFAULT 0 "int main(int, char **) C [{/src/a.c} {10,1}-{20,1}] " EntryExit', "main"),
          ('MPI 0 "MPI_Send()  " EntryExit', "MPI_Send"), ('MPI 0 "MPI_Recv()  " EntryExit', "MPI_Recv"),
          ('MPI 0 "MPI_Allreduce()  " EntryExit', "MPI_Allreduce"),
          ('TAU_USER 0 "BP5Writer::EndStep " EntryExit', "adios"),
          ('TAUEVENT 0 "Message size for all-reduce" TriggerValue', "size"),
          ('TAUEVENT 1 "PAPI_TOT_INS" TriggerValue', "papi"),
          ('TAUEVENT 0 "Hostname | n07" TriggerValue', "host"),
          (f'TAUEVENT 0 "Command Line | ./a "{SECRET}"" TriggerValue', "command"),
          (f'TAUEVENT 0 "Note | first\n{SECRET}" TriggerValue', "note"),
          ('TAU_MESSAGE -7 "MESSAGE_SEND" par', "send"), ('TAU_MESSAGE -8 "MESSAGE_RECV" par', "receive")]
PEER, TAG, LENGTH = 0x102, 0x1234, 0x2345678


def message(peer):
    return (LENGTH & 0xFFFF | LENGTH >> 16 << 32 | (TAG & 0xFF) << 16 | TAG >> 8 << 48
            | (peer & 0xFF) << 24 | peer >> 8 << 56)


def trigger(name, value, time):
    return [(name, 0, time), (name, value, time), (name, 0, time)]


def program(call, event, peer, begin):
    return [("init", 3, 0), ("main", 1, 0), ("papi", 0, 0), (call, 1, begin), (event, message(peer), 50),
            (call, -1, 50), ("MPI_Allreduce", 1, 50), *trigger("size", 8, 50), ("MPI_Allreduce", -1, 60),
            ("size", 0, 65), ("papi", 7, 70), ("main", -1, 90), *trigger("host", 1, 90),
            *trigger("command", 1, 90), *trigger("note", 1, 90)]


THREADS = {(0, 0): program("MPI_Send", "send", PEER, 40), (PEER, 0): program("MPI_Recv", "receive", 0, 10),
           (0, 2): [("init", 3, 5), ("adios", 1, 5), ("adios", -1, 25)]}


class Tau(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.run_folder = self.folder / "run"
        self.run_folder.mkdir()
        self.merges = 0

    def write(self, trace, types, threads, first_id, order="<", events=EVENTS):
        ids = {name: first_id + at for at, (_, name) in enumerate(events)}
        (self.run_folder / types).write_text(f"{len(events)} dynamic_trace_events\n# FunctionId Group Tag\n"
                                             + "".join(f"{ids[name]} {line}\n" for line, name in events))
        records = sorted(((ids[name], *thread, value, START + time) for thread in threads
                          for name, value, time in THREADS[thread]), key=lambda record: record[4])
        (self.run_folder / trace).write_bytes(b"".join(struct.pack(order + "iHHqQ", *record) for record in records))
        return self.run_folder / trace

    def write_threads(self):
        return [self.write(f"tautrace.{node}.0.{thread}.trc", f"events.{node}.edf", [(node, thread)], node)
                for node, thread in THREADS]

    def merge(self, *arguments):
        self.merges += 1
        merged = Ranks(self.folder / f"out{self.merges}", *arguments)
        self.assertFalse(any(SECRET.encode() in content for content in files_of(merged.output).values()))
        return merged

    def check(self, merged):
        self.assertNotIn("warning", merged.said + merged.verdict)
        self.assertEqual(merged.communicators(), {"MPI_COMM_WORLD": [0, PEER]})
        self.assertEqual(len(merged.definitions.locations), 3)
        self.assertEqual({group.system_tree_parent.name for group in merged.definitions.location_groups}, {"n07"})
        run = next(iter(merged.events))[0]
        (call, sent), = merged.of_kind("MpiSend", run, 0)
        self.assertEqual((call, sent.receiver, sent.msg_tag, sent.msg_length), ("MPI_Send", 1, TAG, LENGTH))
        self.assertEqual([(call, event.sender) for call, event in merged.of_kind("MpiRecv", run, PEER)],
                         [("MPI_Recv", 0)])
        self.assertEqual([(call, event.size_sent) for call, event in merged.of_kind("MpiCollectiveEnd", run, PEER)],
                         [("MPI_Allreduce", 8)])
        self.assertEqual([(event.member.name[:4], event.value) for _, event in merged.of_kind("Metric", run, 0)],
                         [("PAPI", 0), ("Mess", 8), ("Mess", 0), ("PAPI", 7)])
        main, = (region for region in merged.definitions.regions if "main" in region.name)
        self.assertEqual((main.name, main.source_file, main.begin_line_number, main.end_line_number),
                         ("int main(int, char **) C", "/src/a.c", 10, 20))

    def test_a_folder_and_any_list_of_its_files_are_one_run(self):
        files = self.write_threads()
        self.check(self.merge(*files))
        self.check(self.merge(*sorted(self.run_folder.iterdir())))
        self.write("tau.trc", "tau.edf", THREADS, 1)
        whole = self.merge(self.run_folder)
        self.check(whole)
        froom("merge", self.run_folder, "-o", self.folder / "parallel", ranks=2)
        self.assertEqual(files_of(self.folder / "parallel"), files_of(whole.output))

    def test_a_merged_trace_is_read_in_either_byte_order(self):
        for order in "<>":
            self.check(self.merge(self.write("app.trc", "tau.edf", THREADS, 1, order)))

    def test_the_timers_of_adios2_are_io(self):
        froom("export", *self.write_threads(), "--tables", "regions", "-o", self.folder / "regions.csv")
        self.assertRegex((self.folder / "regions.csv").read_text(), r"BP5Writer::EndStep.*,io\b")

    def test_collectives_stay_plain_calls_where_there_may_be_other_communicators(self):
        merged = self.merge(self.write("tau.trc", "tau.edf", THREADS, 1,
                                       events=[*EVENTS, ('MPI 0 "MPI_Comm_split()" EntryExit', "split")]))
        self.assertEqual(merged.counts["MpiCollectiveEnd"], 0)
        self.assertRegex(merged.said, "collectives kept as plain calls.*: 2 in tau")

    def test_damage_is_named_and_can_be_salvaged(self):
        path = self.write("tau.trc", "tau.edf", [(0, 2)], 1)
        sound = path.read_bytes()
        for content, cause in [(sound[:-5], "ends inside record 3"), (sound + bytes(24), "record 4 (byte 72)"),
                               (sound + sound[24:47] + b"\x01", "years from the others")]:
            path.write_bytes(content)
            self.assertIn(cause, froom("merge", path, "-o", self.folder / "out", "--force", status=1).stderr)
            froom("merge", path, "-o", self.folder / "out", "--force", "--salvage", status=3)
            froom("verify", self.folder / "out")
        self.assertIn("name the .trc",
                      froom("merge", path.with_suffix(".edf"), "-o", self.folder / "x", status=1).stderr)
        path.with_suffix(".edf").unlink()
        self.assertIn("tau.edf, which names its events", froom("merge", path, "-o", self.folder / "x", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
