"""The private cluster of scripts/private-cluster, with froom-mpi installed in it, for the tests of this folder."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from harness import SKIPPED

SCRIPTS = Path(__file__).resolve().parents[2] / "scripts"
USER_IDS = {"lab1": 61001, "lab2": 61002}


class ClusterTest(unittest.TestCase):
    """Tests that share one cluster. Each has a folder of its own in lab1's home."""

    top: Path
    prefix: Path
    lab: Path
    ring: str
    mpi: str

    @classmethod
    def configuration(cls) -> list[str]:
        """Further lines for slurm.conf."""
        return []

    @classmethod
    def setUpClass(cls) -> None:
        cls.top = Path(tempfile.mkdtemp(prefix="froom-", dir="/tmp"))
        cls.addClassCleanup(shutil.rmtree, cls.top)
        cls.top.chmod(0o755)
        cls.prefix, cls.lab = cls.top / "prefix", cls.top / "lab"
        subprocess.run(["cmake", "--install", os.environ["FROOM_BUILD"], "--prefix", cls.prefix],
                       stdout=subprocess.DEVNULL, check=True)
        cls.addClassCleanup(lambda: subprocess.run([SCRIPTS / "private-cluster", "stop", cls.lab], check=True))
        started = subprocess.run([SCRIPTS / "private-cluster", "start", cls.lab, *cls.configuration()], check=False)
        if started.returncode == SKIPPED:
            raise unittest.SkipTest("this machine cannot host the private cluster")
        started.check_returncode()
        subprocess.run([SCRIPTS / "example", cls.prefix / "bin/froom-mpi", cls.top / "example"],
                       capture_output=True, check=True)
        # The flag that srun needs for the MPI of this build.
        batch_script = (cls.prefix / "share/froom-mpi/slurm/merge.sbatch").read_text()
        [cls.mpi] = re.findall("^default_mpi=(.*)", batch_script, re.MULTILINE)
        cls.ring = str(cls.top / "example/ring")

    def setUp(self) -> None:
        self.folder = self.new_folder(self._testMethodName)
        self.runs = [str(self.top / "example" / name) for name in ("run1", "run2")]

    def new_folder(self, name: str, user: str = "lab1") -> Path:
        folder = self.lab / "home" / user / name
        folder.mkdir()
        os.chown(folder, USER_IDS[user], USER_IDS[user])
        return folder

    def call(self, *command: object, user: str = "lab1", status: int = 0,
             stdin: str = "") -> "subprocess.CompletedProcess[str]":
        """Run a command inside the cluster, in the test's folder, and demand an exit status."""
        path = f"{self.prefix}/bin:{self.prefix}/sbin:/usr/bin:/bin"
        done = subprocess.run([str(SCRIPTS / "private-cluster"), "run", str(self.lab), user, *map(str, command)],
                              cwd=self.folder, env={"PATH": path}, input=stdin, capture_output=True, text=True,
                              timeout=120, check=False)
        self.assertEqual(done.returncode, status, f"{command}:\n{done.stdout}{done.stderr}")
        return done

    def submit(self, script: str, *options: str, user: str = "lab1") -> str:
        """Submit a job script, and return the job's id."""
        return self.call("sbatch", "--parsable", *options, user=user, stdin=f"#!/bin/bash\n{script}\n").stdout.strip()

    def traced_step(self, name: str, rounds: int) -> str:
        """A line for a job script, in which two ranks on two nodes send 2 * rounds messages."""
        return f"mkdir {name}; srun --mpi=pmix -N2 -n2 eztrace -t openmpi -o {name} {self.ring} {rounds}"

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + 120
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.call("squeue").stdout)
            time.sleep(0.2)

    def wait_for_all_jobs(self) -> None:
        self.wait_until(lambda: not self.call("squeue", "--noheader").stdout)

    def requeue(self, job: str) -> None:
        """Requeue a job, and hold it until `restart`."""
        self.call("scontrol", "requeuehold", job)
        self.wait_until(lambda: self.call("squeue", "-hj", job, "-o%T").stdout == "PENDING\n")

    def restart(self, job: str) -> None:
        """Start a requeued job without Slurm's pause of two minutes."""
        # A node fails a job that arrives in the very second in which it has ended the job's last run.
        time.sleep(1.1)
        self.call("scontrol", "update", f"job={job}", "StartTime=now", user="root")
        self.call("scontrol", "release", job, user="root")

    def merges_after(self, job: str, fields: str = "%T") -> list[str]:
        """The fields of each merge that was queued for a job."""
        return self.call("squeue", "-h", "-t", "all", "-n", f"froom-merge-{job}", "-o", fields).stdout.splitlines()

    def assert_merged(self, name: object, messages: int, user: str = "lab1") -> None:
        archive = self.folder / str(name)
        logs = "".join(log.read_text() for log in sorted(self.folder.iterdir()) if log.is_file())
        self.assertTrue((archive / "traces.otf2").exists(), logs)
        printed = subprocess.run(["otf2-print", archive / "traces.otf2"], capture_output=True, text=True, check=True)
        self.assertEqual(printed.stdout.count("\nMPI_SEND "), messages)
        self.assertEqual({path.stat().st_uid for path in [archive, *archive.rglob("*")]}, {USER_IDS[user]})


def main() -> None:
    """Run the calling script's tests. FROOM_NEED_CLUSTER makes it a failure to skip them."""
    skipped = 1 if os.environ.get("FROOM_NEED_CLUSTER") else SKIPPED
    if os.geteuid() != 0 or not shutil.which("eztrace"):
        print("skipped: the private Slurm cluster needs root, and its jobs need EZTrace")
        sys.exit(skipped)
    os.umask(0o022)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        result = unittest.main(exit=False, verbosity=2).result
    finally:
        for case in ClusterTest.__subclasses__():
            case.doClassCleanups()
    sys.exit(1 if not result.wasSuccessful() else skipped if result.skipped else 0)
