"""A merge of two small archives, run with a fault at a chosen file call. fault_shim.cpp injects it."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import NamedTuple

from harness import MPI_SETTINGS

BUILD = Path(os.environ["FROOM_BUILD"])
# Only a hang takes this many seconds.
HANG = 120


class Call(NamedTuple):
    number: int
    name: str
    path: str


def files_of(folder: Path) -> dict[str, bytes]:
    """Everything beneath a folder, without an anchor's random trace id."""
    found = {str(path.relative_to(folder)): path.read_bytes() if path.is_file() else b"" for path in folder.rglob("*")}
    return {name: data[:-19] + data[-11:] if name.endswith(".otf2") else data for name, data in found.items()}


def first_of_each_kind(calls: list[Call]) -> list[Call]:
    """Without those that repeat an earlier call for another input or location."""
    return sorted({(call.name, re.sub(r"\d+", "", call.path)): call for call in reversed(calls)}.values())


class MergeCase(unittest.TestCase):
    """The target is the only entry of `self.parent`, so any leftover shows."""

    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name).resolve()
        self.inputs = self.scratch / "files" / "in"
        self.parent = self.scratch / "files" / "out"
        self.target = self.parent / "merged"
        self.parent.mkdir(parents=True)
        self.generate(self.inputs, "--events=0.0001")
        (self.inputs / "run0" / "scorep.cfg").write_text("SCOREP_ENABLE_TRACING=true\n")
        self.succeed()
        self.whole = files_of(self.target)
        self.clear()

    @staticmethod
    def generate(folder: Path, size: str) -> None:
        subprocess.run([BUILD / "bin" / "froom-generate", "deep", folder, "--locations=0.125", size],
                       stdout=subprocess.DEVNULL, check=True)

    def clear(self) -> None:
        shutil.rmtree(self.parent)
        self.parent.mkdir()

    def start(self, *flags: object, ranks: int = 0, threads: int = 1, wrapper: tuple[str, ...] = (),
              **fault: object) -> "subprocess.Popen[str]":
        """`fault` holds the shim's settings, in lower case and without their prefix."""
        launcher = [os.environ["FROOM_MPIEXEC"], "-n", ranks] if ranks else []
        shim = [f"LD_PRELOAD={BUILD / 'lib' / 'libfault_shim.so'}", f"FAULT_FOLDER={self.scratch / 'files'}",
                *(f"FAULT_{name.upper()}={value}" for name, value in fault.items())] if fault else []
        merge = [os.environ["FROOM"], "merge", self.inputs, "-o", self.target, "--threads", threads, *flags]
        words = [*wrapper, *launcher, "env", *shim, *merge]
        process = subprocess.Popen([str(word) for word in words], env=MPI_SETTINGS | dict(os.environ), text=True,
                                   stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        self.addCleanup(process.kill)
        return process

    @staticmethod
    def finish(process: "subprocess.Popen[str]") -> tuple[int, str]:
        messages = process.communicate(timeout=HANG)[1]
        return process.returncode, messages

    def succeed(self, *flags: object) -> None:
        status, messages = self.finish(self.start(*flags))
        self.assertEqual(status, 0, messages)

    def calls(self, *flags: object, ranks: int = 0, **fault: object) -> list[Call]:
        """The file calls that one rank makes in a merge without a fault."""
        log = self.scratch / "calls"
        status, messages = self.finish(self.start(*flags, ranks=ranks, log=log, **fault))
        self.assertEqual(status, 0, messages)
        return [Call(number, *line.split(" ", 1)) for number, line in enumerate(log.read_text().splitlines())]

    def make_old_archive(self) -> dict[str, bytes]:
        """Puts another merge of the same inputs at the target, alone."""
        old = self.scratch / "old"
        self.clear()
        if not old.exists():
            self.succeed("--align", "start")
            self.target.rename(old)
            self.assertNotEqual(files_of(old), self.whole)
        shutil.copytree(old, self.target)
        return files_of(old)

    def assert_one_error(self, status: int, messages: str, *texts: str) -> None:
        self.assertEqual(status, 1, messages)
        self.assertEqual(messages.count("froom-mpi: error:"), 1, messages)
        for text in texts:
            self.assertIn(text, messages)

    def assert_only(self, archive: dict[str, bytes] | None) -> None:
        """The target holds this archive, or is absent, and nothing else is left."""
        self.assertEqual(os.listdir(self.parent), [] if archive is None else ["merged"])
        if archive is not None:
            self.assert_target(archive)
            self.assertEqual(list(self.target.glob(".*")), [])

    def assert_target(self, archive: dict[str, bytes]) -> None:
        """Beside it may lie the hidden work of a killed merge."""
        found = {name: data for name, data in files_of(self.target).items() if not name.startswith(".froom-partial")}
        self.assertEqual(sorted(found), sorted(archive))
        self.assertEqual([name for name in found if found[name] != archive[name]], [])
