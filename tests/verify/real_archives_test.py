"""What real tracers write is at worst odd, and verify counts the events that libotf2 reads."""

import re
import subprocess

from harness import froom, shared

anchors = sorted((shared() / "data" / "otf2").glob("*/*.otf2"))
assert anchors
for anchor in anchors:
    counted = re.search(r"([\d,]+) events?\b", froom("verify", anchor).stdout)[1]
    if sum(file.stat().st_size for file in anchor.parent.glob("*/*.evt")) < 2_000_000:
        printed = subprocess.run(["otf2-print", anchor], capture_output=True, check=True).stdout
        assert int(counted.replace(",", "")) == len(re.findall(rb"(?m)^\w+ +\d+ +\d+ ", printed)), anchor
