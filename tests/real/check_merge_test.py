"""An independent judge accepts merges of the public archives, and ranks and readers do not change the bytes.

The judge takes a minute for a million events, so the largest archives, and each archive alone and with itself, are
judged only with the argument --all.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from harness import files_of, froom, shared

ARCHIVES = sorted((shared() / "data" / "otf2").iterdir())
LARGE = () if "--all" in sys.argv else ("lo2s-firestarter", "casita-openacc-cuda", "fastotf2-hip-mi300")


def judged(output, inputs, *options):
    froom("merge", *inputs, "-o", output, "--match", "exact", "--no-sync", *options)
    verdict = subprocess.run([shared() / "tools" / "check-merge", output, *inputs], capture_output=True, text=True)
    assert verdict.returncode == 0, f"{inputs} {options}:\n{verdict.stdout}{verdict.stderr}"
    print(output.name, verdict.stdout, end="", flush=True)
    return output


with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    archives = [archive for archive in ARCHIVES if archive.name not in LARGE]
    if not LARGE:
        for archive in archives:
            judged(scratch / f"{archive.name}-alone", [archive])
            judged(scratch / f"{archive.name}-twice", [archive, archive])
    judged(scratch / "all", archives)
    small = [archive for archive in archives if not LARGE or archive.name.startswith(("eztrace", "motiv", "pipit"))]
    halves = [judged(scratch / "first", small[::2]), judged(scratch / "linked", small[1::2], "--link-events")]
    judged(scratch / "merge-of-merges", halves)
    # Clock offsets under a change of rate, where every rounding counts.
    judged(scratch / "scaled", [a for a in ARCHIVES if a.name in ("sstmacro-mpi", "motiv-minimal")], "--link-events")

    froom("merge", *ARCHIVES, "-o", scratch / "reference", "--no-sync")
    reference = files_of(scratch / "reference")
    for ranks, reader in ((2, "own"), (3, "own"), (7, "own"), (2, "libotf2")):
        output = scratch / f"{reader}-{ranks}"
        froom("merge", *ARCHIVES, "-o", output, "--reader", reader, "--no-sync", ranks=ranks)
        assert files_of(output) == reference, f"{ranks} ranks with the reader '{reader}' give other bytes"
