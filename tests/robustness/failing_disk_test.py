"""When the file system fails, a merge ends with one error and leaves nothing that looks like an archive."""

import errno
import itertools
import os
import subprocess
import unittest
from pathlib import Path

from faults import MergeCase, first_of_each_kind

ERRORS = {"create": errno.EDQUOT, "mkdir": errno.EDQUOT, "write": errno.ENOSPC, "close": errno.EIO, "sync": errno.EIO,
          "rename": errno.ENOSPC}


def needed(calls):
    """Those that the archive depends on: the lock file holds no data, and after the last rename all is in place."""
    last = max((call.number for call in calls if call.name == "rename"), default=len(calls))
    return [call for call in calls[:last + 1]
            if call.name in ERRORS and not (call.name == "close" and call.path.endswith("lock"))]


class FailingDisk(MergeCase):
    def fail_at(self, call, *flags, **where):
        status, messages = self.finish(self.start(*flags, at=call.number, errno=ERRORS[call.name], **where))
        self.assert_one_error(status, messages, str(self.parent))
        return messages

    def test_each_call_that_writes_fails_in_turn(self):
        calls = needed(self.calls())
        written = {Path(call.path).name for call in calls if call.name == "close"}
        self.assertLessEqual({"traces.otf2", "traces.def", "scorep.cfg", "0.def", "0.evt", "3.evt"}, written)
        for call in calls:
            with self.subTest(call):
                self.clear()
                messages = self.fail_at(call)
                self.assert_only(None)
                self.assertIn(os.strerror(ERRORS[call.name]), messages)

    def test_a_failure_keeps_the_archive_that_force_would_replace(self):
        self.make_old_archive()
        for call in first_of_each_kind(needed(self.calls("--force"))):
            with self.subTest(call):
                old = self.make_old_archive()
                self.fail_at(call, "--force")
                self.assert_only(old)

    def test_a_failure_leaves_an_empty_target_empty(self):
        self.target.mkdir()
        for call in first_of_each_kind(needed(self.calls())):
            with self.subTest(call):
                self.clear()
                self.target.mkdir()
                self.fail_at(call)
                self.assert_only({})

    def test_a_failure_on_one_rank_ends_all(self):
        places = (0, "close", "traces.otf2"), (1, "write", ".evt")
        for workers, (rank, name, file) in itertools.product(({"ranks": 3}, {"threads": 2}), places):
            with self.subTest(workers, rank=rank):
                self.clear()
                call = next(call for call in self.calls(**workers, rank=rank)
                            if call.name == name and call.path.endswith(file))
                self.clear()
                self.assertIn(file, self.fail_at(call, **workers, rank=rank))
                self.assert_only(None)

    def test_a_failed_read_is_not_salvaged_as_damage(self):
        flags = "--salvage", "--reader", "libotf2"
        calls = [call for call in self.calls(*flags) if call.name in ("open", "read") and "/run1/" in call.path
                 and not Path(call.path).name.startswith("1.")]
        self.assertEqual({Path(call.path).name for call in calls},
                         {"traces.otf2", "traces.def", "traces.marker", "0.def", "0.evt"})
        for call in calls:
            with self.subTest(call):
                self.clear()
                ended = self.finish(self.start(*flags, at=call.number, errno=errno.EIO))
                self.assert_one_error(*ended, str(self.inputs / "run1"), os.strerror(errno.EIO))
                self.assert_only(None)

    def test_the_file_size_limit_is_an_error_and_no_signal(self):
        sizes = {name: len(data) for name, data in self.whole.items()}
        self.assertEqual(max(sizes, key=sizes.get), "traces.def")
        for limit in 0, sizes["traces/0.evt"] - 1, sizes["traces.def"] - 1:
            with self.subTest(limit):
                self.clear()
                ended = self.finish(self.start(wrapper=("prlimit", f"--fsize={limit}")))
                self.assert_one_error(*ended, str(self.parent), os.strerror(errno.EFBIG))
                self.assert_only(None)

    def test_an_export_or_a_report_that_does_not_fit_leaves_no_file(self):
        for command, name in ("export", "x.h5"), ("export", "x.csv"), ("export", "x.json.gz"), ("report", "x.html"):
            with self.subTest(name):
                done = subprocess.run(["prlimit", "--fsize=500", os.environ["FROOM"], command, self.inputs / "run0",
                                       "-o", self.parent / name, "--threads", "1"],
                                      capture_output=True, text=True, check=False)
                self.assert_one_error(done.returncode, done.stderr, name, os.strerror(errno.EFBIG))
                self.assert_only(None)

    def test_a_read_only_place_is_refused(self):
        # Root may write anywhere, until it gives that up.
        wrapper = ("setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override") if os.getuid() == 0 else ()
        for folder, left in (self.parent, None), (self.target, {}):
            with self.subTest(folder):
                folder.mkdir(exist_ok=True)
                folder.chmod(0o555)
                ended = self.finish(self.start(wrapper=wrapper))
                folder.chmod(0o755)
                self.assert_one_error(*ended, str(folder), os.strerror(errno.EACCES))
                self.assert_only(left)

    def test_all_data_is_synced_at_once_before_the_archive_appears(self):
        calls = self.calls()
        steps = [call.name for call in calls if call.name in ("write", "sync", "rename")]
        self.assertEqual(steps[steps.index("sync"):][:2], ["sync", "rename"])
        self.assertNotIn("write", steps[steps.index("sync"):])
        self.assertLessEqual(steps.count("sync"), 2)
        self.clear()
        self.assertNotIn("sync", [call.name for call in self.calls("--no-sync")])


if __name__ == "__main__":
    unittest.main()
