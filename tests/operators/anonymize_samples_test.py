"""No host, user, path or site of a public sample is left in an anonymised archive, report or export."""

import json
import re
import tempfile
from pathlib import Path

from harness import files_of, froom, shared

DATA = shared() / "data"
# What each sample gives away, and what a vendor needs of it.
SAMPLES = [
    (["otf2/lo2s-firestarter"], "elab conway FIRESTARTER Ubuntu", "cpu-cycles RAPL"),
    (["otf2/fastotf2-hip-mi300"], "faraday ornl heavy_kernel", "MI300A gfx942 rocm_smi hipLaunchKernel"),
    (["otf2/pipit-pingpong-papi", "otf2/casita-cuda-simple"], "quartz ping-pong jacobi", "PAPI_L2_TCM cuLaunchKernel"),
    (["chrome/kineto_ns.json.gz"], "facebook sraikund twshared torchx kineto", "V100-SXM2 volta_sgemm cudnn::"),
    (["chrome/kineto_b200.json.gz"], "vllm kineto", "B200 ncclDevKernel_AllGather nvjet_tst"),
    (["spark/failures.zstd", "paje/simgrid_ms.trace"], "domain.com Tremblay simgrid", "ShuffleMapTask"),
    (["--metrics", "csv/sadf.csv"], "SYSSTAT Chicony", "%iowait"),
]


def figures(value: object) -> object:
    """All numbers of a JSON document, in their places."""
    if isinstance(value, dict):
        return {key: figures(member) for key, member in value.items() if key != "caveats"}
    return [figures(item) for item in value] if isinstance(value, list) else "" if isinstance(value, str) else value


def check_that_the_diagnosis_stays(scratch: Path) -> None:
    """Runs, ranks, devices, activities and lifetimes must outlive the names from which they were known."""
    for name in ("pytorch/ddp-gloo-4", "spark/dynalloc.zstd", "otf2/casita-cuda-simple", "runs/stencil-before"):
        diagnoses = []
        for flags in ((), ("--anonymize",)):
            froom("merge", f"wingflutter={DATA / name}", "-o", scratch / "job", "--force", "--no-sync", *flags)
            diagnoses.append(froom("analyze", scratch / "job", "--json").stdout)
        assert figures(json.loads(diagnoses[0])) == figures(json.loads(diagnoses[1])), name
        assert not re.search(b"wingflutter|ddp-gloo", b"".join(files_of(scratch / "job").values())), name


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        check_that_the_diagnosis_stays(Path(scratch))
        for inputs, secrets, needed in SAMPLES:
            paths = [name if name.startswith("--") else DATA / name for name in inputs]
            plain, hidden = Path(scratch, "plain"), Path(scratch, "hidden")
            froom("merge", *paths, "-o", plain, "--force", "--no-sync")
            job = froom("merge", *paths, "-o", hidden, "--force", "--no-sync", "--anonymize", "--print-pipeline").stdout
            job += "".join(f"[[output]]\npath = 'hidden/{name}'\n" for name in ("page.html", "data.h5", "view.json"))
            Path(scratch, "job.toml").write_text(job)
            froom("run", Path(scratch, "job.toml"))
            before, after = (b"".join(files_of(folder).values()) for folder in (plain, hidden))
            for secret in secrets.split():
                assert secret.encode() in before, f"{inputs} has no {secret}"
                assert secret.encode() not in after, f"{secret} is left of {inputs}"
            assert not re.search(rb"/(home|usr|opt|tmp|work)/", after), f"a path is left of {inputs}"
            definitions = (hidden / "traces.def").read_bytes()
            assert [text for text in needed.split() if text.encode() not in definitions] == [], inputs


main()
