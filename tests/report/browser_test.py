"""The report of simulated runs in Chromium: what it says is true, and it can be used by pointer, keyboard and touch."""

import json
import re
import unittest

import otf2
from example_runs import MS, recording, write_analysis, write_cluster, write_solver
from harness import froom
from pages import InBrowser, is_cool, is_warm
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select

HOSTILE = "</script><img src=x onerror=alert(1)>"


class Page(InBrowser):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.solver = cls.folder / "solver"
        write_solver(cls.solver, ranks=16, steps=60, kernel=HOSTILE, per_host=1)
        write_analysis(cls.folder / "analysis", ranks=4)
        cls.both = cls.report(f"<b>one={cls.solver}", cls.folder / "analysis", "--align", "raw", name="both.html")

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def test_time_outside_mpi_calls_is_work(self):
        with recording(self.folder / "only-mpi", ranks=2) as run:
            for _ in range(3000):
                for rank in run.ranks:
                    run.call(rank, "MPI_Allreduce", 0.08 * MS)
                    run.now[rank] += int(0.92 * MS)
        self.look_at(self.folder / "only-mpi")
        self.assertEqual(self.texts("#activities .legend li"), ["92% work", "8% communication"])
        self.assertGreater(self.share_painted("#timeline .plot", 0.25, is_cool), 0.99)
        self.assertRegex(self.hover("#timeline .plot", 0.5, 0.25), "^work outside recorded calls\n")
        for panel in ("#traffic", "#metrics", "#machine", "#devices", "#anomalies", "#caveats li"):
            self.assertEqual(self.texts(panel), [], panel)

    def test_says_that_runs_share_no_clock_and_that_a_cut_is_one(self):
        log = self.write("log.json", '[{"ph":"X","name":"f","pid":1,"tid":1,"ts":5e6,"dur":1e6}]')
        self.assertIn("share no clock", froom("merge", self.solver, log, "-o", self.folder / "overlaid").stderr)
        self.look_at(self.folder / "overlaid")
        self.assertRegex(self.find("#caveats").text, "^The inputs share no clock[^\n]*$")
        froom("merge", self.solver, "--from", "1s", "--to", "2s", "-o", self.folder / "cut")
        self.look_at(self.folder / "cut")
        self.assertRegex(self.find("#caveats").text, "^This is a cut from a longer trace[^\n]*$")

    def test_each_of_200_runs_is_seen_and_zoomed_into_and_rare_mpi_stays_mpi(self):
        for number in range(200):
            calls = [("solve", 0, 700), (f"MPI_Call{number}", 700, 300)]
            self.write(f"run{number:03}.json", json.dumps({"baseTimeNanoseconds": 17 * 10**17, "traceEvents": [
                {"ph": "X", "name": name, "pid": 1, "tid": 1, "ts": number * 6e7 + start, "dur": length}
                for name, start, length in calls]}))
        self.look_at(*sorted(self.folder.glob("run???.json")))
        self.assertGreater(self.share_painted("#activities .plot", 0.8, is_cool), 0.35)
        self.assertIn("gaps are folded", self.find("#axis-note").text)
        self.find("#trade-off").send_keys(Keys.HOME)
        self.assertRegex(self.hover("#phases .plot", 0.002, 0.5), "^Phase 1: 0 s to 1\\d+ s\n70% solve\n30% other comm")
        self.point("#inputs .plot", 0.5, 150.5 / 200).click().perform()
        self.assertRegex(self.hover("#timeline .plot", 0.5, 0.5), "^solve\nrun15[01]: ")
        self.assertAlmostEqual(self.share_painted("#timeline .plot", 0.5, is_cool), 0.7, delta=0.01)
        self.assertAlmostEqual(self.share_painted("#timeline .plot", 0.5, is_warm), 0.3, delta=0.01)
        self.find("#inputs .plot").send_keys(Keys.HOME)
        self.assertRegex(self.find("#tooltip").text, "^run000\nstarts 2023-11-14 22:13:20 UTC\n")

    def test_names_the_gpu_that_draws_more_and_shows_gaps_and_lone_samples(self):
        def watts(gpu, second):
            return "[N/A]" if gpu == 0 and 3 <= second <= 7 and second != 5 else f"{400 if gpu == 2 else 90 + gpu} W"

        for count in (4, 12):
            self.look_at(self.write("gpus.csv", "timestamp, index, power.draw [W]\n" + "".join(
                f"2025/09/08 14:14:{second:02}.000, {gpu}, {watts(gpu, second)}\n"
                for second in range(11) for gpu in range(count))))
            self.assertRegex(self.hover("#metrics .plot", 0.15, 0.5),
                             "index 2: 400 W\n.* 3: 93 W|highest 400 W: .*index 2")
            self.assertRegex(self.find("#metrics .legend").text, r"index 2(: mean 400 W| is the highest 100%)")
            if count == 4:
                self.assertNotIn(" 90 W", self.hover("#metrics .plot", 0.4, 0.5))
                self.assertIn(" 90 W", self.hover("#metrics .plot", 0.5, 0.5))

    def test_counters_are_rates_with_the_digits_that_their_range_needs(self):
        with otf2.writer.open(str(self.folder / "counters"), timer_resolution=1) as trace:
            process = trace.definitions.location_group("p", system_tree_parent=trace.definitions.system_tree_node("n"))
            writer = trace.event_writer("thread", group=process)
            energy, cycles, fixed = (
                trace.definitions.metric(name, unit=unit, metric_mode=otf2.MetricMode.ACCUMULATED_START)
                for name, unit in [("energy", "J"), ("cycles", "#"), ("fixed", "#")])
            for second in range(11):
                writer.metric(second, energy, 30.0 * second)
                writer.metric(second, cycles, 2.99e9 * second + 1e4 * second**2)
                writer.metric(second, fixed, 42.0)
        self.look_at(self.folder / "counters")
        self.assertEqual(self.texts("#metrics .scale div"), ["30 W", "2.99019 G/s", "2.99001 G/s", "42"])
        self.find("#metrics .link").click()
        self.assertRegex(self.hover("#metrics .plot", 0.55, 0.5), "^energy: 180 J\n")

    def test_an_imbalanced_region_in_17th_place_is_found(self):
        with recording(self.folder / "many-regions", ranks=4) as run:
            for rank in run.ranks:
                for place in range(1, 31):
                    skew = (2.5 if rank == 3 else 0.5) if place == 17 else 1
                    run.call(rank, f"kernel{place}", (100 - place) * MS * skew)
        self.look_at(self.folder / "many-regions")
        self.assertEqual(self.texts("#hotspots .uneven"), ["2.50×"])
        self.find("#sort-imbalance-0").click()
        self.assertEqual(self.texts("#hotspots tbody th")[0], "kernel17")
        self.find("#hotspots .more").click()
        shares = self.texts("#hotspots tbody td:nth-child(4)")
        self.assertEqual((len(shares), sum(round(10 * float(share[:-1])) for share in shares)), (30, 1000))

    def test_one_message_has_no_topology(self):
        with recording(self.folder / "one-message", ranks=2) as run:
            run.call(0, "MPI_Send", MS, (1,), 8)
        self.look_at(self.folder / "one-message")
        self.assertEqual(self.find("#traffic figcaption").text, "1 message, 8 B among 2 ranks")
        self.assertTrue(self.find("#weighting").is_displayed())

    def test_messages_without_sizes_are_not_said_to_be_shaded_by_bytes(self):
        with recording(self.folder / "no-sizes", ranks=2) as run:
            run.call(0, "MPI_Send", MS, (1,), 0)
        self.look_at(self.folder / "no-sizes")
        self.assertEqual(self.texts("#weighting"), [])
        self.assertEqual(self.texts("#traffic .legend li")[0], "0 messages1 message")

    def test_a_kept_rank_has_one_name(self):
        self.look_at(self.solver, "--keep-ranks", "8-15")
        self.assertRegex(self.label("#timeline canvas"), "^MPI Rank 8; ")
        self.assertRegex(self.hover("#traffic canvas", 0.3, 0.14), "^From MPI Rank 8 to MPI Rank 9\n")

    def test_one_slow_node_of_4096_locations_is_its_own_rectangle(self):
        write_cluster(self.folder / "cluster.paje", hosts=128, per_host=32, slow_host=77)
        self.look_at(self.folder / "cluster.paje")
        self.assertRegex(self.texts("#odd-ones li")[0], r"^n077, 8[02]\.0 s to 84\.0 s: works 100% of the time")
        self.find("#odd-ones button").click()
        self.assertRegex(self.hover("#timeline .plot", 0.6, 0.5), "^solve\nn077 ")

    def test_the_machine_folds_in_place_and_follows_the_view(self):
        def places():
            return self.browser.execute_script(
                "return Object.fromEntries([...document.querySelectorAll('.host')].map((host) => [host.textContent,"
                "['cx', 'cy', 'r'].map((name) => Number(host.firstChild.getAttribute(name)))]))")

        self.open(self.report(self.solver))
        before = places()
        self.assertEqual((len(before), len(self.texts("#graph .edge"))), (16, 32))
        self.browser.execute_script("show(0.36, 0.42)")
        stalled = places()
        self.assertEqual(max(stalled, key=lambda name: stalled[name][2]), "node008")
        self.browser.execute_script("show(0, 0.02)")
        self.assertEqual(self.texts("#graph .edge"), [])
        self.browser.execute_script("document.querySelector('.arc').focus()")
        ActionChains(self.browser).send_keys(Keys.ENTER).perform()
        folded = places()
        self.assertEqual(list(folded)[:2], ["node000 – node007", "node008"])
        self.assertEqual(folded["node012"][:2], before["node012"][:2])
        Select(self.find("#sizing")).select_by_visible_text("node power")
        self.assertRegex(self.find("#machine-note").text, r"The largest node has 1\d\d(\.\d+)? W")

    def test_an_anomalous_kernel_is_marked_and_listed(self):
        self.look_at(self.write("kernels.json", json.dumps({"schemaVersion": 1, "traceEvents": [
            {"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 7, "ts": 100 * at, "args": {"stream": 7},
             "dur": 90 if at == 5 else 30 + at % 3} for at in range(20)]})))
        self.assertEqual(self.texts("#anomalies tbody td")[2:], ["90 µs", "31 µs"])
        self.assertAlmostEqual(self.share_painted("#timeline .plot", 0.03, lambda *colour: max(colour) < 60), 90 / 1931,
                               delta=0.003)
        self.find("#anomalies .link").click()
        self.assertIn("anomalous: 90 µs, where 31 µs is expected", self.hover("#timeline .plot", 0.5, 0.5))

    def test_the_verdict_is_analyzes_and_leads_to_the_slow_rank(self):
        with recording(self.folder / "uneven", ranks=4) as run:
            for _ in range(20):
                for rank in run.ranks:
                    run.work(rank, "solve", (30 if rank == 2 else 10) * MS)
                run.allreduce()
        self.look_at(self.folder / "uneven")
        verdict = self.find("#verdict").text.removesuffix(" Show me")
        self.assertRegex(verdict, "caused by solve on rank 2")
        self.assertIn(verdict, " ".join(froom("analyze", self.folder / "uneven").stdout.split()))
        self.assertEqual(self.texts("#efficiency .link"), ["50%"])
        self.assertRegex(self.label("#iterations .plot"), r"^20 iterations, typically (29|30)(\.\d)? ms")
        self.find("#mark-path").click()
        self.find("#blame .link").click()
        self.assertRegex(self.hover("#timeline .plot", 0.5, 2.5 / 4), "(?s)^solve\n.*on the critical path$")
        self.assertNotIn("critical path", self.hover("#timeline .plot", 0.5, 0.5 / 4))

    def test_names_stay_text_and_nothing_is_loaded(self):
        self.open(self.both)
        self.assertIn(HOSTILE, self.find("#legend").text)
        self.assertIn(HOSTILE, self.find("#hotspots").text)
        self.assertIn("<b>one", self.find("#traffic").text)
        self.assertIn(HOSTILE, self.hover("#phases .plot", 0.2, 0.5))
        self.assertEqual(self.browser.execute_script(
            "return [document.images.length, document.scripts.length, performance.getEntriesByType('resource')]"),
            [0, 2, []])

    def test_the_matrix_has_a_key_and_totals(self):
        self.open(self.both)
        self.assertEqual(self.hover("#traffic canvas", 0.22, 0.11).split("\n"), [
            "From MPI Rank 0 to MPI Rank 1", "60 messages, 3.84 MB", "MPI Rank 0 sends 240 messages, 15.4 MB",
            "MPI Rank 1 receives 240 messages, 30.7 MB"])
        self.assertEqual(self.texts("#traffic .legend li")[0], "1.54 MB15.4 MB")
        self.assertEqual(self.texts(".topology"), ["4-D hypercube", "tree (a chain)"])

    def test_short_labels_keep_what_tells_them_apart(self):
        self.look_at(self.write("long.json", json.dumps([
            event for tid in range(12) for event in (
                {"ph": "M", "name": "thread_name", "pid": 1, "tid": tid,
                 "args": {"name": f"pyper:trainer_of_the_model_number{tid}:main_thread_of_the_data_loading_pool"}},
                {"ph": "X", "name": "f", "pid": 1, "tid": tid, "ts": 0, "dur": 5})])))
        labels = self.label("#timeline canvas").split("; ")
        self.assertEqual([re.search(r"number(\d+)", label)[1] for label in labels], [str(tid) for tid in range(12)])
        self.assertTrue(all("…" in label for label in labels), labels)
        self.assertIn("model_number11:main_thread_of_the_data_loading_pool", self.hover("#timeline canvas", 0.5, 0.97))

    def test_zooming_hides_no_rows_without_a_word(self):
        self.open(self.both)
        panels = ["#ruler", *(f"#{name} .plot" for name in "inputs timeline phases activities metrics".split())]
        before = [self.picture(panel) for panel in panels]
        self.point("#timeline .plot", 0.2, 0.1).click_and_hold().move_by_offset(200, 30).release().perform()
        self.assertRegex(self.find("#view-note").text, r"^In more detail: froom-mpi report .* --from [\d.]+s --to")
        for panel, picture in zip(panels, before):
            self.assertTrue(self.picture(panel) != picture, panel)
        self.point("#timeline .plot", 0.2, 0.125).click_and_hold().move_by_offset(100, 100).release().perform()
        self.assertRegex(self.find("#view-note").text, "^Rows 3–8 of 20")
        while self.find("#zoom-in").is_enabled():
            self.find("#zoom-in").click()
        note = self.find("#view-note").text
        self.assertIn("no more detail", note)
        self.report(self.solver, *re.search("--from.*s ", note)[0].split())
        while self.find("#zoom-out").is_enabled():
            self.find("#zoom-out").click()
        self.assertTrue([self.picture(panel) for panel in panels] == before)

    def test_the_controls_agree_with_the_pictures_after_back(self):
        def state():
            return (self.find("#colouring").get_property("value"), self.find("#trade-off").get_property("value"),
                    self.picture("#timeline .plot"), self.picture("#phases .plot"))

        self.open(self.both)
        fresh = state()
        Select(self.find("#colouring")).select_by_value("waiting")
        self.find("#trade-off").send_keys(Keys.HOME)
        chosen = state()
        self.assertTrue(all(one != other for one, other in zip(fresh, chosen)))
        self.browser.get("about:blank")
        self.browser.back()
        self.assertTrue(state() in (fresh, chosen))

    def test_keyboard_and_touch_reach_phases_cells_and_the_legend(self):
        self.open(self.both)
        self.find("#phases .plot").send_keys(Keys.RIGHT)
        self.assertRegex(self.find("#tooltip").text, "^Phase 2: ")
        self.find("#timeline .plot").send_keys(Keys.DOWN)
        self.assertRegex(self.find("#tooltip").text, "^MPI_Init\n<b>one: MPI Rank 1 ")
        before = self.picture("#timeline .plot")
        self.find("#legend button").send_keys(Keys.ENTER)
        self.assertTrue(self.picture("#timeline .plot") != before)
        self.assertEqual(self.texts("canvas:not([aria-label])"), [])

        frame = self.browser.execute_script("return arguments[0].getBoundingClientRect()", self.find("#phases .plot"))
        for kind, points in (("touchStart", [{"x": frame["x"] + 5, "y": frame["y"] + 40}]), ("touchEnd", [])):
            self.browser.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self.assertRegex(self.find("#tooltip").text, "^Phase 1: ")

    def test_a_narrow_window_does_not_scroll_sideways_or_lose_phases(self):
        for width in (360, 760):
            self.set_width(width)
            self.open(self.both)
            self.find("#trade-off").send_keys(Keys.END)
            self.assertLessEqual(self.browser.execute_script("return document.documentElement.scrollWidth"), width)
            opacities = [pixel[3] for pixel in self.colours("#phases .plot", 0.9)]
            self.assertGreater(sum(opacities) / len(opacities), 0.7 * 255)

    def test_many_runs_are_shown_a_few_at_a_time(self):
        self.look_at(*(f"run{n}={self.folder / 'analysis'}" for n in range(8)))
        self.assertIn("all inputs", self.find("#activities").text)
        self.assertNotIn("run7", self.find("#matrices").text)
        self.find("#traffic-pager button:last-child").click()
        self.assertIn("run7", self.find("#matrices").text)

    def test_an_archive_without_events_has_only_its_input(self):
        with recording(self.folder / "empty", ranks=1):
            pass
        self.look_at(self.folder / "empty")
        self.assertEqual(self.texts("h2"), ["Inputs"])


if __name__ == "__main__":
    unittest.main()
