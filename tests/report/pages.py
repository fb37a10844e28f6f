"""What the report's tests share: the data in a page, and a page in headless Chromium."""

import json
import os
import re
import shutil
import tempfile
import unittest
from pathlib import Path

from harness import froom
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By


def data_of(page):
    return json.loads(re.search(r'type="application/json">([^<]*)<', page.read_text(encoding="utf-8"))[1])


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


class Reports(unittest.TestCase):
    """Tests with a scratch folder."""

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)

    @classmethod
    def report(cls, *arguments, name="page.html"):
        froom("report", *arguments, "-o", cls.folder / name, "--no-sync")
        return cls.folder / name


class InBrowser(Reports):
    """Tests that share one browser, which must log no error."""

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.browser = start_chromium()
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, page):
        self.browser.get(page.as_uri())

    def look_at(self, *arguments):
        self.open(self.report(*arguments))

    def set_width(self, width):
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                     {"width": width, "height": 1600, "deviceScaleFactor": 1, "mobile": False})
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of the elements that are shown."""
        return self.browser.execute_script("return [...document.querySelectorAll(arguments[0])]"
                                           ".filter((node) => node.checkVisibility()).map((node) => node.textContent)",
                                           selector)

    def label(self, selector):
        return self.find(selector).get_attribute("aria-label")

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

    def colours(self, selector, y):
        """The red, green, blue and opacity of each pixel along a canvas, at a height from 0 to 1."""
        values = self.browser.execute_script(
            "const [canvas, y] = arguments, copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');"
            "copy.drawImage(canvas, 0, 0);"
            "return [...copy.getImageData(0, y * canvas.height, canvas.width, 1).data]", self.find(selector), y)
        return list(zip(*[iter(values)] * 4))

    def share_painted(self, selector, y, test):
        pixels = self.colours(selector, y)
        return sum(opacity == 255 and test(red, green, blue) for red, green, blue, opacity in pixels) / len(pixels)

    def row_named(self, pattern):
        """The height, from 0 to 1, of the first row of the timeline whose name matches."""
        names = self.browser.execute_script("return rows.map((row) => row.name)")
        return (next(at for at, name in enumerate(names) if re.search(pattern, name)) + 0.5) / len(names)


def is_warm(red, _, blue):
    return red > blue + 30


def is_cool(red, _, blue):
    return blue > red + 30
