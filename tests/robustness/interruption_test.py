"""Signals, killed ranks and rival merges never leave half an archive."""

import os
import shutil
import signal
import unittest

from faults import MergeCase, files_of, first_of_each_kind


def first(calls, name, ending=""):
    return next(call for call in calls if call.name == name and call.path.endswith(ending))


class Interruption(MergeCase):
    def kill_at(self, call, *flags, **fault):
        status, messages = self.finish(self.start(*flags, at=call.number, signal=signal.SIGKILL.value, **fault))
        self.assertEqual(status, -signal.SIGKILL, messages)

    def test_after_a_kill_there_is_no_target_and_the_next_merge_clears_up(self):
        calls = self.calls()
        for call in first_of_each_kind(calls[:first(calls, "rename").number + 1]):
            with self.subTest(call):
                self.clear()
                self.kill_at(call)
                self.assertFalse(self.target.exists())
                self.succeed()
                self.assert_only(self.whole)

    def test_a_kill_under_force_leaves_the_old_archive_or_the_new_or_no_anchor(self):
        self.make_old_archive()
        calls = self.calls("--force")
        moves = [call for call in calls if call.name == "rename"]
        for call in calls[first(calls, "close", "traces.otf2").number:]:
            with self.subTest(call):
                old = self.make_old_archive()
                self.kill_at(call, "--force")
                if moves[0] < call <= moves[-1]:
                    self.assertFalse((self.target / "traces.otf2").exists())
                else:
                    self.assert_target(old if call <= moves[0] else self.whole)
                self.succeed("--force")
                self.assert_only(self.whole)

    def test_an_archive_that_appears_at_the_target_during_a_merge_stays(self):
        for prepare in self.clear, self.make_old_archive:
            with self.subTest(prepare.__name__):
                prepare()
                call = first(self.calls("--force"), "write", "traces.def")
                prepare()
                running = self.pause_at(call, "--force")
                shutil.copytree(self.inputs / "run0", self.target, dirs_exist_ok=True)
                foreign = {name: data for name, data in files_of(self.target).items() if not name.startswith(".")}
                self.assert_one_error(*self.resume(running), "something else was written")
                self.assert_only(foreign)

    def test_a_kill_in_an_empty_target_leaves_no_anchor_and_the_next_merge_clears_up(self):
        self.target.mkdir()
        calls = self.calls()
        moves = [call for call in calls if call.name == "rename"]
        self.assertEqual(moves[-1].path, str(self.target / "traces.otf2"))
        for call in first(calls, "write", ".evt"), *moves:
            with self.subTest(call):
                self.clear()
                self.target.mkdir()
                self.kill_at(call)
                self.assertFalse((self.target / "traces.otf2").exists())
                self.succeed()
                self.assert_only(self.whole)

    def test_a_rank_killed_in_any_phase_keeps_the_old_archive(self):
        phases = {0: [("write", ".evt"), ("write", "traces.def"), ("rename", "")],
                  1: [("open", "traces.def"), ("open", ".evt"), ("write", ".evt")]}
        for rank, places in phases.items():
            self.make_old_archive()
            calls = self.calls("--force", ranks=2, rank=rank)
            for call in (first(calls, *place) for place in places):
                with self.subTest(call, rank=rank):
                    old = self.make_old_archive()
                    killed = self.start("--force", ranks=2, rank=rank, at=call.number, signal=signal.SIGKILL.value)
                    self.assertNotEqual(self.finish(killed)[0], 0)
                    self.assert_target(old)
                    self.succeed("--force")
                    self.assert_only(self.whole)

    def test_a_polite_signal_cleans_up(self):
        calls = self.calls()
        too_late = first(calls, "rename")
        for turn, call in enumerate(first_of_each_kind(calls)):
            number = (signal.SIGINT, signal.SIGTERM)[turn % 2]
            with self.subTest(call, signal=number):
                self.clear()
                status, messages = self.finish(self.start(at=call.number, signal=number.value))
                self.assertEqual(status == 0, call >= too_late, messages)
                self.assert_only(self.whole if call >= too_late else None)

    def test_a_polite_signal_to_one_rank_stops_all(self):
        for place in {"ranks": 3, "rank": 2}, {"threads": 2, "rank": 1}:
            call = first(self.calls(**place), "write", ".evt")
            self.clear()
            self.assert_one_error(*self.finish(self.start(**place, at=call.number, signal=signal.SIGTERM.value)))
            self.assert_only(None)

    def pause_at(self, call, *flags):
        process = self.start(*flags, at=call.number, signal=signal.SIGSTOP.value)
        self.assertTrue(os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1]))
        return process

    def resume(self, process):
        process.send_signal(signal.SIGCONT)
        return self.finish(process)

    def test_a_running_merge_keeps_its_files_and_its_rival_fails(self):
        for flags, empty_target in ([], False), (["--force"], False), ([], True):
            with self.subTest(flags=flags, empty_target=empty_target):
                def prepare():
                    self.clear()
                    if empty_target:
                        self.target.mkdir()

                prepare()
                call = first(self.calls(*flags), "write", "traces.def")
                prepare()
                running = self.pause_at(call, *flags)
                unfinished = files_of(self.parent)
                self.assert_one_error(*self.finish(self.start("--align", "start", *flags)), str(self.target))
                self.assertEqual(files_of(self.parent), unfinished)
                self.assertEqual(self.resume(running)[0], 0)
                self.assert_only(self.whole)

    def test_the_leftovers_of_a_file_are_cleared_only_once_its_writer_is_dead(self):
        flags = "--summary", self.parent / "summary.json"
        call = [call for call in self.calls(*flags) if call.name == "write"][-1]
        self.assertIn("summary.json", call.path)
        self.clear()
        writer = self.pause_at(call, *flags)
        hidden = set(self.parent.glob(".summary.json*"))
        self.assertEqual(len(hidden), 2)
        self.target = self.scratch / "elsewhere"
        self.succeed(*flags)
        self.assertEqual(set(self.parent.glob(".summary.json*")), hidden)
        writer.kill()
        self.finish(writer)
        self.succeed("--force", *flags)
        self.assertEqual(list(self.parent.glob("*summary.json*")), [self.parent / "summary.json"])

    def test_of_two_merges_exactly_one_wins_wherever_the_second_starts(self):
        other = self.make_old_archive()
        self.clear()
        calls = self.calls()
        for call in calls[:first(calls, "create", ".evt").number] + calls[first(calls, "sync").number:]:
            if call.path.startswith(str(self.parent)) or call.number == 0:
                with self.subTest(call):
                    self.clear()
                    paused = self.pause_at(call)
                    rival = self.finish(self.start("--align", "start"))
                    resumed = self.resume(paused)
                    self.assertEqual(sorted([rival[0], resumed[0]]), [0, 1], rival[1] + resumed[1])
                    self.assert_only(self.whole if resumed[0] == 0 else other)


if __name__ == "__main__":
    unittest.main()
