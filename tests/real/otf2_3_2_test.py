"""Archives that libotf2 3.2 wrote work in every command."""

import csv
import tempfile
from pathlib import Path

from harness import froom, shared

SAMPLES = sorted((shared() / "data" / "otf2-3.2").iterdir())
assert len(SAMPLES) >= 5

with tempfile.TemporaryDirectory() as name:
    scratch = Path(name)
    froom("merge", *SAMPLES, "--align", "start", "-o", scratch / "all", "--no-sync", "--strict")
    for archive in *SAMPLES, scratch / "all":
        out = scratch / f"of-{archive.name}"
        out.mkdir()
        froom("info", archive)
        froom("verify", archive)
        froom("report", archive, "-o", out / "report.html")
        froom("export", archive, "-o", out / "events.h5")
        froom("merge", archive, "--keep-ranks", "1", "--to", "90%", "-o", out / "part", "--no-sync")
    for sample in "process-groups", "probe", "matched-probe":
        froom("merge", SAMPLES[0].parent / sample, "-o", scratch / sample, "--no-sync")
        said = [froom("verify", archive, "--strict").stdout.split(" is sound: ")[1]
                for archive in (SAMPLES[0].parent / sample, scratch / sample)]
        assert said[0] == said[1] and "1 message." in said[0], said

    froom("export", SAMPLES[0].parent / "new-enums", "--tables", "regions", "-o", scratch / "regions.csv")
    with open(scratch / "regions.csv", newline="") as file:
        kinds = {row["name"]: (row["paradigm"], row["role"]) for row in csv.DictReader(file)}
    assert kinds["kern"] == ("openmp_target", "kernel"), kinds
