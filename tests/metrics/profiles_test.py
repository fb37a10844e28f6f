"""Slurm profiles built with h5py, and files that sysstat 12.6, dstat 0.7.4 and ADIOS2 2.12 wrote (in samples/).

dstat needs its three uses of `types` replaced before it writes CSV under Python 3."""

import gzip
import tempfile
import unittest
from pathlib import Path

import h5py
import numpy
import otf2
from archive import metric_values
from harness import froom

SAMPLES = Path(__file__).parent / "samples"
START = 1_800_000_000


def table(rows, **columns):
    return numpy.array(rows, dtype=[("ElapsedTime", "<u8"), ("EpochTime", "<u8"), *columns.items()])


class Profiles(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.out = self.folder / "out"

    def write_run(self, hosts):
        """One MPI rank for each host named, for four seconds."""
        with otf2.writer.open(str(self.folder / "run"), timer_resolution=1000) as trace:
            define = trace.definitions
            root = define.system_tree_node("cluster", class_name="machine")
            locations = []
            for rank, host in enumerate(hosts):
                node = define.system_tree_node(host, class_name="node", parent=root)
                writer = trace.event_writer("main", group=define.location_group(f"Rank {rank}",
                                                                                system_tree_parent=node))
                writer.enter(0, define.region("main"))
                writer.leave(4000, define.region("main"))
                locations.append(writer._location)
            define.group("world", group_type=otf2.GroupType.COMM_LOCATIONS, paradigm=otf2.Paradigm.MPI,
                         members=locations)
        return self.folder / "run"

    def write_node_file(self, node, task):
        path = self.folder / f"7_0_{node}.h5"
        with h5py.File(path, "w") as file:
            file[f"{node}/Tasks/{task}"] = table([(1, START + 1, 100 + task, 0.5), (3, START + 3, 200, 0.25)],
                                                 RSS="<u8", CPUTime="<f8")
            file[f"{node}/Energy"] = table([(2, START + 2, 300, -4, b"ok")], NodePower=">u4", Drift="<i2", Note="S2")
        return path

    def test_tasks_land_on_ranks_and_other_tables_on_nodes(self):
        files = [word for task, node in enumerate(["n1", "n2"]) for word in
                 ("--metrics", self.write_node_file(node, task))]
        done = froom("merge", self.write_run(["n1", "n2"]), "--origin", f"run={START}", *files, "-o", self.out, ranks=2)
        self.assertIn("columns that hold no numbers", done.stderr)
        self.assertEqual([value[1:8] for value in metric_values(self.out) if value.host == "n2"], [
            ("Rank 1", "step 0 task 1", "RSS", "KiB", "ABSOLUTE_POINT", 1, 101),
            ("Rank 1", "step 0 task 1", "CPUTime", "s", "ACCUMULATED_LAST", 1, 0.5),
            ("7_0_n2: n2 metrics", "step 0 Energy", "NodePower", "W", "ABSOLUTE_POINT", 2, 300),
            ("7_0_n2: n2 metrics", "step 0 Energy", "Drift", "", "ABSOLUTE_POINT", 2, -4),
            ("Rank 1", "step 0 task 1", "RSS", "KiB", "ABSOLUTE_POINT", 3, 200),
            ("Rank 1", "step 0 task 1", "CPUTime", "s", "ACCUMULATED_LAST", 3, 0.25)])

    def test_a_special_step_is_known_by_its_number_and_is_no_rank(self):
        step = self.write_node_file("n1", 0)
        extern = step.with_name("7_4294967292_n1.h5")
        extern.write_bytes(step.read_bytes())
        froom("merge", self.write_run(["n1"]), "--origin", f"run={START}", "--metrics", step, "--metrics", extern,
              "-o", self.out)
        self.assertEqual({value[1:3] for value in metric_values(self.out) if value.name == "RSS"},
                         {("Rank 0", "step 0 task 0"), ("7_4294967292_n1: n1 metrics", "step extern task 0")})

    def convert_table(self, name, rows, *flags, **columns):
        with h5py.File(self.folder / "job.h5", "w") as file:
            file[f"n1/{name}"] = table([(at, START + at, *row) for at, row in enumerate(rows)], **columns)
        done = froom("merge", self.folder / "job.h5", "-o", self.out, "--force", *flags)
        return done.stderr, metric_values(self.out)

    def test_file_system_columns_that_never_fall_may_be_totals(self):
        for sizes, flags, warns, mode in [([0, 100, 100], [], True, "LAST"), ([0, 100, 0], [], False, "LAST"),
                                          ([0, 0, 0], [], False, "LAST"),
                                          ([0, 100, 100], ["--filesystem-totals"], False, "START")]:
            messages, values = self.convert_table("Filesystem", [(size,) for size in sizes], *flags, ReadMB="<f8")
            self.assertEqual(("--filesystem-totals" in messages, values[0].mode), (warns, "ACCUMULATED_" + mode))

    def test_both_network_plugins_give_packets_and_mebibytes(self):
        for plugin, row in [("ofed", (2048, 3.0)), ("sysfs", (3 * 2**20, 2048 / 2**16))]:
            messages, values = self.convert_table("Network", [row], PacketsIn="<u8", InMB="<f8")
            self.assertEqual([(value.name, value.value) for value in values], [("PacketsIn", 2048), ("InMB", 3)])
            self.assertEqual("sysfs" in messages, plugin == "sysfs")

    def test_a_compressed_profile_converts_alone(self):
        path = self.write_node_file("n1", 0)
        path.write_bytes(gzip.compress(path.read_bytes()))
        froom("merge", path, "-o", self.out)
        self.assertEqual([(value.seconds, value.value) for value in metric_values(self.out) if value.name == "RSS"],
                         [(0, 100), (2, 200)])

    def test_damaged_and_foreign_hdf5_files_are_refused(self):
        path = self.write_node_file("n1", 0)
        path.write_bytes(path.read_bytes()[:1000])
        self.assertRegex(froom("merge", path, "-o", self.out, status=1).stderr, r"^[^\n]*7_0_n1.h5 is a damaged")
        with h5py.File(path, "w") as file:
            file["mesh/pressure"] = [1.0, 2.0]
        self.assertIn("no Slurm job profile", froom("merge", path, "-o", self.out, status=1).stderr)
        with h5py.File(path, "w") as file:
            file.create_dataset("n1/Energy", (2**40,), table([], Power="<u8").dtype, chunks=(16,))
        self.assertIn("damaged", froom("merge", path, "-o", self.out, status=1).stderr)
        self.assertFalse(self.out.exists())

    def test_adios_totals_stand_at_the_end_of_their_ranks(self):
        froom("merge", self.write_run(["n1", "n2"]), "--metrics", SAMPLES / "adios_bp5.json", "-o", self.out,
              "--strict")
        values = metric_values(self.out)
        self.assertEqual({(value.seconds, value.mode) for value in values}, {(4, "ACCUMULATED_START")})
        self.assertEqual([(value.process, value.unit, value.value) for value in values
                          if value.name == "ADIOS2 ES_mus"], [("Rank 0", "us", 23635), ("Rank 1", "us", 23637)])
        self.assertIn(("Rank 0", "ADIOS2 transport_0.wbytes", "B", 48000),
                      [(value.process, value.name, value.unit, value.value) for value in values])

    def test_adios_ranks_of_another_count_are_kept_apart(self):
        froom("merge", self.write_run(["n1"] * 3), "--metrics", SAMPLES / "adios_bp4.json", "-o", self.out)
        self.assertEqual([(value.process, value.value) for value in metric_values(self.out)
                          if value.name == "ADIOS2 bytes"],
                         [("adios_bp4: ADIOS2 rank 0", 24499), ("adios_bp4: ADIOS2 rank 1", 24426)])

    def test_a_cut_adios_profile_can_be_salvaged(self):
        path = self.folder / "profiling.json"
        path.write_text((SAMPLES / "adios_bp4.json").read_text()[:-40])
        self.assertIn("--salvage", froom("merge", path, "-o", self.out, status=1).stderr)
        froom("merge", path, "-o", self.out, "--salvage", status=3)
        self.assertEqual({value.location for value in metric_values(self.out)}, {"ADIOS2 rank 0"})

    def test_a_cut_compressed_csv_keeps_its_whole_rows(self):
        path = self.folder / "load.csv.gz"
        text = "time,n\n" + "".join(f"{START + second},{second}\n" for second in range(2000))
        path.write_bytes(gzip.compress(text.encode())[:4000])
        self.assertIn("--salvage", froom("merge", path, "-o", self.out, status=1).stderr)
        froom("merge", path, "-o", self.out, "--salvage", status=3)
        kept = [value.value for value in metric_values(self.out)]
        self.assertGreater(len(kept), 100)
        self.assertEqual(kept, list(range(len(kept))))

    def test_sadf_gives_devices_units_and_modes(self):
        froom("merge", SAMPLES / "sadf.csv", "-o", self.out, "--strict")
        first = {value[2:6]: value.value for value in metric_values(self.out) if value.seconds == 0}
        self.assertEqual(first["CPU all", "%user", "%", "ABSOLUTE_LAST"], 26.87)
        self.assertEqual(first["metrics", "kbmemfree", "KiB", "ABSOLUTE_POINT"], 22962436)
        self.assertEqual(first["IFACE lo", "rxkB/s", "KiB/s", "ABSOLUTE_LAST"], 0)
        self.assertEqual(first["INTR sum", "intr/s", "1/s", "ABSOLUTE_LAST"], 1019.8)

    def test_dstat_may_append_a_second_run(self):
        froom("merge", SAMPLES / "dstat.csv", "-o", self.out, "--timezone", "UTC")
        values = metric_values(self.out)
        self.assertEqual((len(values), {value.host for value in values}), (6 * 17, {"vm"}))
        user = [(value.seconds, value.value) for value in values if value.name == "total cpu usage:usr"]
        self.assertEqual(user, [(0, 51.732), (1, 48.241), (2, 47.761), (3, 48.241), (3, 51.731), (4, 46.766)])


if __name__ == "__main__":
    unittest.main()
