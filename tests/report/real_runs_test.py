"""The report of public traces in Chromium tells what is true of them."""

import re
import unittest

from harness import shared
from pages import InBrowser, is_cool, is_warm
from selenium.webdriver import Keys

DATA = shared() / "data"


class RealRuns(InBrowser):
    def test_a_mostly_idle_gpu_looks_idle_and_annotations_are_no_hot_spots(self):
        self.look_at(DATA / "chrome/kineto_b200.json.gz")
        self.assertRegex(self.label("#devices .plot"), r"^[^;]*: 14% busy$")
        self.assertLess(self.share_painted("#timeline .plot", self.row_named("Stream 7"), is_cool), 0.3)
        self.assertNotRegex(" ".join(self.texts("#hotspots tbody th")), "PyTorch Profiler|ProfilerStep")
        self.assertEqual(self.texts("#traffic"), [])

    def test_a_devices_share_is_never_shortened_and_says_if_it_is_of_a_moment(self):
        for width in 400, 760:
            self.set_width(width)
            self.look_at(DATA / "nsys/nsysai-h100-2gpu.sqlite.gz")
            self.assertEqual(re.findall(r": (\d+)%", self.label("#devices canvas")), ["99", "99"])
        self.look_at(DATA / "chrome/rocprof.json.gz")
        self.assertRegex(self.label("#devices .plot"), r"GPU 0: 100% of \d+ µs")

    def test_a_thread_of_rocprof_counts_once(self):
        self.look_at(DATA / "chrome/rocprof.json.gz")
        self.assertRegex(self.find("#verdict").text, "99% of the critical path is hipMemcpyHtoD")
        self.assertRegex(self.label("#activities .plot"), "9[89]% communication")

    def test_unknown_hosts_make_no_machine_and_cpp_is_demangled(self):
        self.look_at(DATA / "tau/wave2d-12")
        self.assertEqual(self.texts("#machine"), [])
        self.assertIn("12 locations, ", self.hover("#inputs .plot", 0.5, 0.5))
        self.assertIn("caused by Grid::doOneIteration()", self.find("#verdict").text)
        self.assertEqual(self.texts("#hotspots tbody th")[0], "Grid::doOneIteration()")

    def test_the_one_target_that_is_down_is_named(self):
        self.look_at(DATA / "monitoring/prometheus-up.json")
        self.assertRegex(self.find("#metrics .legend").text, "is the lowest")

    def test_a_host_that_waits_for_its_gpu_does_not_work(self):
        self.look_at(DATA / "otf2/fastotf2-hip-mi300")
        self.assertGreater(self.share_painted("#timeline .plot", self.row_named("Process"), is_warm), 0.5)
        line = self.texts("#hotspots tbody th").index("hipEventSynchronize") + 1
        self.assertIn("\nsynchronisation; ", self.hover(f"#hotspots tbody tr:nth-child({line}) td", 0.5, 0.5))

    def test_runs_far_apart_are_both_seen(self):
        for inputs in (("otf2/pipit-pingpong", "otf2/pipit-pingpong-papi"),
                       ("spark/dynalloc.zstd", "spark/eventlog_v2_local-1623876083964")):
            self.look_at(*(DATA / name for name in inputs))
            widths = [self.share_painted("#inputs .plot", y, lambda *colour: max(colour) < 120) for y in (0.08, 0.58)]
            self.assertGreater(min(widths), 0.12, inputs)
            fold = self.browser.execute_script("return (pieces[1].from + pieces[1].to) / 2")
            self.assertRegex(self.hover("#phases .plot", fold, 0.5), "^A gap of .*, folded")
        self.assertRegex(self.hover("#inputs .plot", 0.5, 0.25), "\nstarts 2024-10-03 14:33:12.605 UTC\n")

    def test_the_verdict_leads_to_the_slow_rank_whatever_the_clocks(self):
        self.look_at(DATA / "runs/stencil-before")
        self.assertRegex(self.find("#verdict").text, "caused by .* on rank 2")
        self.assertIn("--repair-clocks", self.find("#cause").text)
        self.find("#mark-path").click()
        self.find("#verdict button").click()
        # The stretch that the link leads to is the middle third.
        cells = [self.hover("#timeline .plot", at / 100, 2.5 / 6) for at in range(35, 66, 3)]
        at_work = [cell for cell in cells if re.search("(?s)\nwork, .*\non the critical path$", cell)]
        self.assertGreaterEqual(len(at_work), 9, cells)

    def test_the_iterations_of_the_main_loop_are_shown(self):
        self.look_at(DATA / "runs/stencil-before")
        self.assertRegex(self.label("#iterations .plot"), r"^60 iterations, typically 1[23](\.\d)? ms")
        self.find("#iterations .plot").send_keys(Keys.END)
        self.assertRegex(self.find("#tooltip").text, "^Iteration 60: ")
        before = self.picture("#timeline .plot")
        self.find("#mark-iterations").click()
        self.assertTrue(self.picture("#timeline .plot") != before)

    def test_two_runs_of_one_code_are_compared(self):
        self.look_at(DATA / "runs/stencil-before", DATA / "runs/stencil-after", "--align", "start")
        self.assertRegex(self.find("#comparison-note").text, r"^stencil-after takes 29% less time than")
        self.assertRegex(self.texts("#changed-regions tbody td")[2], r"^−3\d\d ms")
        self.look_at(DATA / "runs/stencil-before", DATA / "otf2/pipit-pingpong")
        self.assertEqual(self.texts("#comparison"), [])

    def test_the_files_of_a_job_are_one_run_with_its_ranks_in_order(self):
        self.look_at(DATA / "pytorch/ddp-gloo-4")
        self.assertEqual(re.findall(r"Rank (\d)", self.label("#timeline canvas")), list("000111222333"))
        self.assertIn("A main thread that sleeps meanwhile", self.find("#cause").text)

    def test_a_hosts_total_is_not_one_of_its_cores(self):
        self.look_at(DATA / "monitoring/clustercockpit-fritz")
        self.assertRegex(self.find("#metrics").text, "(?s)\nflops_any\nmean of 72\n.*\nflops_any\nf0720\n")

    def test_rapl_is_a_power(self):
        self.look_at(DATA / "otf2/lo2s-firestarter")
        self.assertEqual(self.texts("#metrics .scale div")[:2], ["174.7 W", "44.7 W"])

    def test_threads_that_are_pinned_late_are_not_uneven(self):
        self.look_at(DATA / "otf2/lo2s-firestarter")
        self.assertEqual(self.texts("#hotspots .uneven"), [])
        self.assertEqual(len(self.texts("#hotspots tbody th")), 14)

    def test_the_last_sample_is_drawn(self):
        self.look_at(DATA / "otf2/skylake-power-papi")
        for button in self.browser.find_elements("css selector", "#metrics .more"):
            button.click()
        self.find("#metrics .plot[aria-label^='Set Bits in value']").send_keys(Keys.END)
        self.assertRegex(self.find("#tooltip").text, "^Set Bits in value: 64")

    def test_a_worker_counts_once_and_only_while_it_exists(self):
        self.look_at(DATA / "paje/starpu_sample.trace")
        self.assertEqual(self.label("#timeline canvas"), "CPU0; CPU1; CPU2; CPU3")
        self.look_at(DATA / "spark/dynalloc.zstd")
        self.assertRegex(self.hover("#timeline .plot", 0.05, self.row_named("Executor 7")), "^Not there at this time")


if __name__ == "__main__":
    unittest.main()
