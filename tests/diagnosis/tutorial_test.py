"""Runs the commands of docs/tutorial.md. Its times depend on the machine, so none is checked."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import MPI_SETTINGS

DOCS = Path(__file__).resolve().parents[2] / "docs"
commands = "".join(re.findall(r"^```sh\n(.*?)^```", (DOCS / "tutorial.md").read_text(), re.MULTILINE | re.DOTALL))
path = f"{Path(os.environ['FROOM']).parent}:{os.environ['PATH']}"

with tempfile.TemporaryDirectory() as folder:
    shutil.copy(DOCS / "examples/heat.c", folder)
    done = subprocess.run(["bash", "-e", "-c", commands], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, check=False,
                          env=MPI_SETTINGS | dict(os.environ) | {"PATH": path, "OMPI_MCA_mpi_yield_when_idle": "1"})
    assert done.returncode == 0, done.stderr
    for expected in "of the time is spent waiting", "mostly in MPI_Allreduce", "Working on", "load balance":
        assert expected in done.stdout, f"no '{expected}' in:\n{done.stdout}"
    for made in "before.html", "both/traces.otf2", "both.pftrace", "for-the-vendor/traces.otf2":
        assert Path(folder, made).stat().st_size > 0, made
    assert b"heat" not in Path(folder, "for-the-vendor/traces.def").read_bytes()
