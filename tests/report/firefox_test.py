"""The report draws in Firefox, and answers the keyboard. Debian has no geckodriver, so this speaks Marionette."""

import json
import os
import socket
import subprocess
import time
import unittest

from example_runs import write_solver
from pages import Reports

PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "fission.autostart": False,
               "dom.ipc.processPrelaunch.enabled": False, "browser.startup.page": 0}


class Marionette:
    def __init__(self, connection):
        self.stream = connection.makefile("rwb")
        self.receive()

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result.get("value")


class Firefox(Reports):
    def start(self):
        profile = self.folder / "profile"
        profile.mkdir()
        (profile / "user.js").write_text("".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
                                                 for name, value in PREFERENCES.items()))
        process = subprocess.Popen(["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile],
                                   env=os.environ | {"HOME": str(self.folder)}, stdout=subprocess.DEVNULL,
                                   stderr=subprocess.DEVNULL)
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        port, deadline = profile / "MarionetteActivePort", time.monotonic() + 120
        while not (port.exists() and port.read_text()):
            self.assertTrue(process.poll() is None and time.monotonic() < deadline, "Firefox did not start")
            time.sleep(0.1)
        browser = Marionette(self.enterContext(socket.create_connection(("127.0.0.1", int(port.read_text())), 120)))
        self.addCleanup(browser.stream.close)
        browser.ask("NewSession")
        return browser

    def test_every_picture_is_drawn_and_a_phase_is_read(self):
        write_solver(self.folder / "solver", ranks=9, steps=40, per_host=3)
        browser = self.start()
        browser.ask("Navigate", url=self.report(self.folder / "solver").as_uri())
        colours = browser.ask("ExecuteScript", script="""return [...document.querySelectorAll('canvas')].map((canvas) =>
            canvas.ariaLabel
                && new Set(canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data).size)""")
        self.assertGreaterEqual(len(colours), 10)
        self.assertGreater(min(colours), 3)
        phases = browser.ask("FindElement", using="css selector", value="#phases .plot")
        browser.ask("ElementSendKeys", id=next(iter(phases.values())), text="\ue014")
        self.assertRegex(browser.ask("ExecuteScript", script="return document.getElementById('tooltip').innerText"),
                         "^Phase 2: ")
        self.assertEqual(browser.ask("ExecuteScript", script="return document.querySelectorAll('.host').length"), 3)


if __name__ == "__main__":
    unittest.main()
