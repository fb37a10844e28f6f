#!/bin/bash
#SBATCH --job-name=froom-merge
#SBATCH --output=froom-merge-%j.log
#
# A merge as a batch job. The arguments are those of `froom-mpi merge`:
#
#     sbatch --ntasks=16 --time=30 merge.sbatch run1 run2 -o merged
#
# FROOM_MPI names the program, if it is not on PATH. FROOM_COMMAND names another command than merge.

# What srun must offer to the MPI that froom-mpi was built with.
default_mpi=pmix

froom=("${FROOM_MPI:-froom-mpi}" "${FROOM_COMMAND:-merge}")
tasks=${SLURM_NTASKS:-${SLURM_JOB_NUM_NODES:-1}}
# A job that was submitted from a step inherits the step's SLURM_NTASKS, which may be more than it has room for.
# SLURM_TASKS_PER_NODE is its own, and reads like 2(x3),1.
room=$(awk -v RS=, -F'[(]x' '{ sum += $1 * (NF > 1 ? $2 : 1) } END { print sum }' <<<"${SLURM_TASKS_PER_NODE:-$tasks}")
((tasks <= room)) || tasks=$room
if ((tasks == 1)); then
    exec "${froom[@]}" "$@"
fi
mpi=${SLURM_MPI_TYPE:-$default_mpi}
exec srun --ntasks="$tasks" ${mpi:+"--mpi=$mpi"} --kill-on-bad-exit=0 "${froom[@]}" "$@"
