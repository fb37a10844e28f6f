#!/bin/bash
# The job that froom-after queues. It finds what the traced job left, merges it and says how that went.
# Arguments: the folder of these scripts, the traced job, the number of inputs, the inputs, and the merge's options.
scripts=$1 id=$2
inputs=("${@:4:$3}")
options=("${@:4+$3}")
# shellcheck source=slurm/jobs.bash
source "$scripts/jobs.bash" || exit

finish() {
    case $1 in
    0) echo "froom-after: done." ;;
    3) echo "froom-after: the merge was written, but it is incomplete; see above." ;;
    *) echo "froom-after: the merge failed with status $1, and wrote nothing; see above." ;;
    esac
    exit "$1"
}

states=$(squeue --noheader --all --states=all --jobs="$id" --format=%T 2>/dev/null | sort -u | paste -sd,)
echo "froom-after: job $id ended${states:+ as ${states//,/, }}."
echo "froom-after: merging in job $SLURM_JOB_ID, with --ntasks=${SLURM_NTASKS:-1}."

found=() missing=0
for input in "${inputs[@]}"; do
    expand_input "$input"
    for path in "${paths[@]}"; do
        found+=("$label$path")
    done
    if ((${#paths[@]} == 0)); then
        echo "froom-after: job $id left no $input."
        missing=1
    fi
done
if ((missing)); then
    salvage=0
    for option in "${options[@]}"; do
        [[ $option != --salvage ]] || salvage=1
        [[ $option != --strict ]] || finish 1
    done
    ((salvage && ${#found[@]} > 0)) || finish 1
fi

bash "$scripts/merge.sbatch" "${found[@]}" "${options[@]}"
status=$?
finish $((status == 0 && missing ? 3 : status))
