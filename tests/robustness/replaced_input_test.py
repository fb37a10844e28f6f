"""Another run that takes the place of an input during a merge never gives a mixture of both."""

import json
import os
import shutil
import signal
import unittest

from faults import MergeCase, first_of_each_kind


def chrome_trace(name):
    return json.dumps({"traceEvents": [{"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": 1, "dur": 5}]})


class ReplacedInput(MergeCase):
    def pause_at(self, call, change, *flags):
        self.clear()
        process = self.start(*flags, at=call.number, signal=signal.SIGSTOP.value)
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        change()
        process.send_signal(signal.SIGCONT)
        return self.finish(process)

    def calls_on(self, path, *flags):
        self.clear()
        return [call for call in self.calls(*flags) if call.path.startswith(str(path))]

    def test_an_archive_that_is_replaced_at_any_point_fails_the_merge(self):
        self.generate(self.scratch / "other", "--events=0.0002")
        run, aside, other = self.inputs / "run1", self.scratch / "aside", self.scratch / "other" / "run0"

        def exchange():
            run.rename(aside)
            other.rename(run)
            aside.rename(other)

        for flags in [], ["--salvage"], ["--link-events"], ["--reader", "libotf2"]:
            opens = [call for call in self.calls_on(run, *flags) if call.name == "open"]
            anchor = max(call for call in opens if call.path.endswith(".otf2"))
            for call in {*first_of_each_kind([call for call in opens if call > anchor]), opens[-1]}:
                with self.subTest(call, flags=flags):
                    outcome = self.pause_at(call, exchange, *flags)
                    exchange()
                    self.assert_one_error(*outcome, str(run), "changed while it was being read")
                    self.assert_only(None)

    def test_a_log_may_grow_but_not_be_replaced_or_rewritten(self):
        series = "time,value\n1779098823,4\n1779098824,6\n"
        for name, text, other, flag in (("log.json", chrome_trace("a"), chrome_trace("longer"), ["--align", "start"]),
                                        ("power.csv", series, series.replace(",4", ",44"),
                                         ["--origin", "run0=1779098823", "--origin", "run1=1779098823", "--metrics"])):
            path = self.scratch / "files" / name
            flags = [*flag, path]

            def replace():
                (self.scratch / "new").write_text(text)
                shutil.move(self.scratch / "new", path)

            for change, fails in ((replace, True), (lambda: path.write_text(other), True),
                                  (lambda: path.write_text(text + "\n"), False)):
                with self.subTest(name, fails=fails):
                    path.write_text(text)
                    status, messages = self.pause_at(self.calls_on(path, *flags)[-1], change, *flags)
                    if fails:
                        self.assert_one_error(status, messages, f"the input {path} changed")
                    else:
                        self.assertEqual(status, 0, messages)


if __name__ == "__main__":
    unittest.main()
