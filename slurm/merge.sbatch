#!/bin/bash
#SBATCH --job-name=froom-merge
#SBATCH --output=froom-merge-%j.log
#
# A merge as a batch job. The arguments are those of `froom-mpi merge`:
#
#     sbatch --ntasks=16 --time=30 merge.sbatch run1 run2 -o merged
#
# FROOM_MPI names the program, if it is not on PATH.

# What srun must offer to the MPI that froom-mpi was built with.
default_mpi=pmix

froom=${FROOM_MPI:-froom-mpi}
if ((${SLURM_NTASKS:-${SLURM_JOB_NUM_NODES:-1}} == 1)); then
    exec "$froom" merge "$@"
fi
mpi=${SLURM_MPI_TYPE:-$default_mpi}
exec srun ${mpi:+"--mpi=$mpi"} --kill-on-bad-exit=0 "$froom" merge "$@"
