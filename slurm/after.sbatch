#!/bin/bash
# The job that froom-after queues. It finds what the traced job left, merges it and says how that went.
# Arguments: the folder of these scripts, the traced job, the log, the archive to explain or nothing, this job's options
# for sbatch and the inputs, each list after its length, and the merge's options.
arguments=("$@")
scripts=$1 id=$2 log=$3 explained=$4
sbatch_options=("${@:6:$5}")
shift $((5 + $5))
inputs=("${@:2:$1}")
options=("${@:2+$1}")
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

run_froom() {
    FROOM_COMMAND=$1 bash "$scripts/merge.sbatch" "${@:2}"
}

# Both read the archive, so they show nothing that its operators have taken out. It is safe whatever becomes of them.
explain() {
    local page=${log%.log}.html verdict=${log%.log}.txt said
    if said=$(run_froom analyze "$explained" --quiet); then
        printf '\n%s\n\n' "$said"
        printf '%s\n' "$said" >"$verdict" && echo "froom-after: this verdict is also in $verdict"
    else
        echo "froom-after: the archive was written, but could not be analysed; see above."
    fi
    if run_froom report "$explained" --quiet --output "$page" >/dev/null; then
        echo "froom-after: the report is $page"
    else
        echo "froom-after: the archive was written, but its report was not; see above."
    fi
}

# Slurm drops a dependency once it is met, so the job may have been requeued while this one waited for its nodes.
look_up_runs "$id"
if [[ $states =~ PENDING|REQUEUE|CONFIGURING|RUNNING|SUSPENDED|COMPLETING ]]; then
    forget_this_job
    next=$(sbatch "${sbatch_options[@]}" "$scripts/after.sbatch" "${arguments[@]}") || finish 1
    echo "froom-after: job $id was requeued, so job ${next%%;*} will merge after its next run."
    exit 0
fi

# The archive that a merge of an earlier run has written gives way. Any other does not.
earlier=$(merged_run "$log")
if [[ $earlier && $earlier -lt $last_run && " ${options[*]} " != *" --force "* ]] &&
    grep -q '^froom-after: \(done\.\|the merge was written\)' -- "$log"; then
    options+=(--force)
fi
echo "froom-after: job $id ended${states:+ as ${states//,/, }}."
echo "$run_note$last_run."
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

run_froom merge "${found[@]}" "${options[@]}"
status=$?
if [[ $status == [03] && $explained && -e $explained/traces.otf2 ]]; then
    explain
fi
finish $((status == 0 && missing ? 3 : status))
