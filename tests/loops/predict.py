#!/usr/bin/python3
"""Measures how well skeletons at --shorten 10 predict real programs on two ranks. It needs an idle machine.

The program runs on shared memory and at once on TCP, since a machine's speed drifts. The skeleton is made of the first
run, and predicts both.
"""

import argparse
import os
import re
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent.parent / "support"))
from harness import froom  # noqa: E402
from programs import build_recorder, compile_c, launch, record, write_archive  # noqa: E402

NETWORKS = {"shared memory": {"OMPI_MCA_btl": "self,vader"},
            "TCP": {"OMPI_MCA_btl": "self,tcp", "OMPI_MCA_btl_tcp_if_include": "lo"}}
# For each: its input, its number of steps, and its command. The inputs are small, so that the network matters.
PROGRAMS = {
    "lammps": ("""units lj
lattice fcc 0.8442
region box block 0 8 0 8 0 8
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 3.0 87287
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0
neigh_modify every 20 delay 0 check no
fix 1 all nve
thermo 100
run {}
""", 6000, ["lmp", "-log", "none", "-screen", "none", "-in", "input"]),
    "meep": ("""(set! geometry-lattice (make lattice (size 16 16 no-size)))
(set! geometry (list (make block (center 0 0) (size infinity 1) (material (make dielectric (epsilon 12))))))
(set! sources (list (make source (src (make continuous-src (frequency 0.15))) (component Ez) (center -7 0))))
(set! pml-layers (list (make pml (thickness 1.0))))
(set! resolution 16)
(run-until (/ {} 32))
""", 4000, ["meep", "input"]),
}


def seconds_of(run):
    return max(calls[-1].entered - next(call.left for call in calls if call.name.startswith("MPI_Init"))
               for calls in run) / 1e9


def measure(name, folder, recorder, options):
    text, steps, command = PROGRAMS[name]
    (folder / "input").write_text(text.format(round(steps * options.scale)))
    pairs = {network: [] for network in NETWORKS}
    for repeat in range(options.repeats):
        runs = {network: record(2, command, folder, recorder, settings) for network, settings in NETWORKS.items()}
        archive = write_archive(folder / f"{name}-{repeat}", runs["shared memory"])
        froom("export", archive, "-o", folder / f"{name}.c", "--shorten", 10, "--force")
        skeleton = compile_c(folder / f"{name}.c", folder / "skeleton", "-O2")
        for network, settings in NETWORKS.items():
            said = launch(2, [skeleton], folder, settings)
            pairs[network].append((seconds_of(runs[network]), float(re.search(r"predicted time: ([\d.]+)", said)[1])))
    for network, times in pairs.items():
        errors = [predicted / real - 1 for real, predicted in times]
        print(f"{name} on {network}: error {statistics.median(errors):+.1%}, from {min(errors):+.1%} to "
              f"{max(errors):+.1%}; took", *(f"{real:.2f}" for real, _ in times), "s", flush=True)
    print("The last run:", said.strip())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("froom", type=Path, help="the program froom-mpi")
    parser.add_argument("--only", choices=PROGRAMS)
    parser.add_argument("--repeats", type=int, default=5, help="rounds of which the median is taken")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the numbers of steps")
    options = parser.parse_args()
    os.environ.update(FROOM=str(options.froom.resolve()), OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1",
                      OMPI_MCA_hwloc_base_binding_policy="core:overload-allowed")
    os.environ.setdefault("FROOM_MPIEXEC", "mpiexec")
    with tempfile.TemporaryDirectory() as scratch:
        recorder = build_recorder(Path(scratch))
        for name in [options.only] if options.only else PROGRAMS:
            measure(name, Path(scratch), recorder, options)


if __name__ == "__main__":
    main()
