"""What the Python tests share: running the program, and skipping without the public samples."""

import os
import subprocess
import sys
from pathlib import Path

SKIPPED = 77
# Open MPI reads these; other MPI builds ignore them.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
}


def shared() -> Path:
    """The folder of public samples. Without it, the calling script is skipped."""
    folder = Path(os.environ["FROOM_SHARED"])
    if not (folder / "data").is_dir():
        print(f"skipped: no public samples in {folder}")
        sys.exit(SKIPPED)
    return folder


def froom(*arguments: object, ranks: int = 0, status: int = 0) -> "subprocess.CompletedProcess[str]":
    """Run froom-mpi, under mpiexec if ranks is not 0, and demand an exit status."""
    launcher = [os.environ["FROOM_MPIEXEC"], "-n", str(ranks)] if ranks else []
    done = subprocess.run([*launcher, os.environ["FROOM"], *map(str, arguments)], env=MPI_SETTINGS | dict(os.environ),
                          stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == status, f"exit status {done.returncode} for {arguments}:\n{done.stderr}"
    return done


def files_of(folder: Path) -> dict[str, bytes]:
    """Every file beneath an output folder, by relative name, without the anchor's random trace id."""
    files = {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    files["traces.otf2"] = files["traces.otf2"][:-19] + files["traces.otf2"][-11:]
    return files
