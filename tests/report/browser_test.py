"""The report in headless Chromium: it draws, answers the pointer, and logs no error."""

import os
import shutil
import tempfile
import unittest
from pathlib import Path

import otf2
from example_runs import write_analysis, write_solver
from harness import froom
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

HOSTILE = "</script><img src=x onerror=alert(1)>"


def start_chromium():
    programs = [shutil.which(name) for name in ("chromium", "chromedriver")]
    assert all(programs), "this test needs chromium and chromedriver on PATH"
    options = webdriver.ChromeOptions()
    options.binary_location = programs[0]
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking",
                 "disable-component-update", "disable-sync", "disable-dev-shm-usage", "window-size=1400,1800"):
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(service=Service(programs[1]), options=options)


class Browser(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        write_solver(cls.folder / "solver", ranks=9, steps=100, kernel=HOSTILE)
        write_analysis(cls.folder / "analysis", ranks=4)
        froom("merge", f"<b>one={cls.folder / 'solver'}", cls.folder / "analysis", "--align", "raw",
              "-o", cls.folder / "merged")
        froom("report", cls.folder / "merged", "-o", cls.folder / "merged.html")
        cls.browser = start_chromium()
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self):
        self.open("merged.html")

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, name):
        self.browser.get((self.folder / name).as_uri())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def point(self, selector, x, y):
        """Moves the pointer to a place in an element, given from 0 to 1."""
        target = self.find(selector)
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", target)
        width, height = target.size["width"], target.size["height"]
        return ActionChains(self.browser, duration=0).move_to_element_with_offset(
            target, round((x - 0.5) * width), round((y - 0.5) * height))

    def hover(self, selector, x, y):
        self.point(selector, x, y).perform()
        return self.find("#tooltip").text

    def picture(self, selector):
        return self.browser.execute_script("return arguments[0].toDataURL()", self.find(selector))

    def test_names_stay_text(self):
        self.assertIn(HOSTILE, self.find("#legend").text)
        self.assertIn(HOSTILE, self.find("#hotspots").text)
        self.assertIn("<b>one", self.find("#traffic").text)
        self.assertIn(HOSTILE, self.hover("#phases .plot", 0.15, 0.5))
        self.assertEqual(self.browser.find_elements(By.TAG_NAME, "img"), [])
        self.assertEqual(len(self.browser.find_elements(By.TAG_NAME, "script")), 2)

    def test_loads_nothing_else(self):
        self.assertEqual(self.browser.execute_script("return performance.getEntriesByType('resource')"), [])

    def test_every_panel_answers_the_pointer(self):
        self.assertIn("4 locations on 1 host", self.hover("#inputs .plot", 0.8, 0.75))
        self.assertRegex(self.hover("#timeline .plot", 0.97, 0.73), r"^render\nanalysis: MPI Rank 0 \(location 9 on")
        self.assertRegex(self.hover("#phases .plot", 0.03, 0.5), r"^Phase 2: .*\n\d+% read_mesh")
        self.assertIn("100% in MPI", self.hover("#waiting .plot", 0.005, 0.5))
        self.assertRegex(self.hover("#metrics .plot", 0.15, 0.5), r"^node power: 3\d\d(\.\d)? W")
        self.assertEqual(self.hover("#traffic canvas", 0.3, 0.14), "From rank 0 to rank 1\n100 messages, 6.4 MB")
        self.assertIn("900 visits on 9 of 9 locations", self.hover("#hotspots tbody td", 0.5, 0.5))
        self.assertEqual([chip.text for chip in self.browser.find_elements(By.CLASS_NAME, "topology")],
                         ["2-D torus, 3 × 3", "tree (a chain)"])

    def test_a_drag_zooms_all_panels_and_the_button_undoes_it(self):
        panels = ["#ruler", "#inputs .plot", "#timeline .plot", "#phases .plot", "#waiting .plot", "#metrics .plot"]
        before = [self.picture(panel) for panel in panels]
        self.point("#timeline .plot", 0.2, 0.1).click_and_hold().move_by_offset(200, 60).release().perform()
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: self.find("#reset").is_enabled())
        for panel, picture in zip(panels, before):
            self.assertTrue(self.picture(panel) != picture, panel)
        self.find("#reset").click()
        WebDriverWait(self.browser, 30, 0.05).until(lambda _: not self.find("#reset").is_enabled())
        self.assertTrue([self.picture(panel) for panel in panels] == before)

    def test_the_controls_change_the_pictures(self):
        self.find("#trade-off").send_keys(Keys.HOME)
        self.assertRegex(self.find("#phases-note").text, r"^1 phase from \d+ slices, with 100% of the information lost")
        self.find("#trade-off").send_keys(Keys.END)
        self.assertRegex(self.find("#phases-note").text, r"^\d\d+ phases")
        for control, value, panel in [("#colouring", "waiting", "#timeline .plot"),
                                      ("#weighting", "messages", "figure canvas")]:
            before = self.picture(panel)
            Select(self.find(control)).select_by_value(value)
            self.assertTrue(self.picture(panel) != before, control)

    def test_many_inputs_are_shown_a_few_at_a_time(self):
        froom("merge", *(f"run{n}={self.folder / 'analysis'}" for n in range(8)), "-o", self.folder / "many",
              "--report", self.folder / "many.html")
        self.open("many.html")
        self.assertIn("all inputs", self.find("#waiting").text)
        self.assertNotIn("run7", self.find("#traffic").text)
        self.find("#traffic-pager button:last-child").click()
        self.assertIn("run7", self.find("#traffic").text)

    def test_a_counter_is_a_rate_unless_it_behaves_otherwise(self):
        with otf2.writer.open(str(self.folder / "counters"), timer_resolution=1) as trace:
            process = trace.definitions.location_group("p", system_tree_parent=trace.definitions.system_tree_node("n"))
            writer = trace.event_writer("thread", group=process)
            energy, power = (trace.definitions.metric(name, unit=unit, metric_mode=otf2.MetricMode.ACCUMULATED_START)
                             for name, unit in [("energy", "J"), ("power", "W")])
            for second in range(11):
                writer.metric(second, energy, 30.0 * second)
                writer.metric(second, power, 30.0 + second % 2)
        froom("report", self.folder / "counters", "-o", self.folder / "counters.html")
        self.open("counters.html")
        self.assertRegex(self.hover("#metrics .track:last-child .plot", 0.55, 0.5), "^power: 31 W\n")
        self.assertRegex(self.hover("#metrics .plot", 0.55, 0.5), "^energy: 30 J/s\n")
        self.find("#metrics .link").click()
        self.assertRegex(self.hover("#metrics .plot", 0.55, 0.5), "^energy: 150 J\n")

    def test_an_archive_without_events_says_so(self):
        with otf2.writer.open(str(self.folder / "empty"), timer_resolution=1000) as trace:
            process = trace.definitions.location_group("p", system_tree_parent=trace.definitions.system_tree_node("n"))
            trace.event_writer("thread", group=process)
        froom("report", self.folder / "empty", "-o", self.folder / "empty.html")
        self.open("empty.html")
        self.assertEqual(self.find("#timeline-note").text, "No location spends time in a region")


if __name__ == "__main__":
    unittest.main()
