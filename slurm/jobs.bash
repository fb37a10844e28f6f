# shellcheck shell=bash disable=SC2034
# What the scripts of this folder share.

# Jobs with a name that starts so are merges, and the site hook ignores them.
merge_job_name=froom-merge

# look_up_job ID FIELD... asks the controller about a job, or about the first task of an array. It fills the
# associative array `job`, whose keys are the FIELDs: letters of squeue's --format.
# Returns 1 if the controller does not know the job, and 2, with the reason in `job_error`, if it did not answer.
look_up_job() {
    local id=$1 separator field format='' answer
    shift
    declare -gA job=()
    # Names, comments and folders may hold any character, so the separator is one that their owner cannot guess.
    separator=$(</proc/sys/kernel/random/uuid)
    for field; do
        format+=$separator%$field
    done
    if ! answer=$(squeue --noheader --all --states=all --jobs="$id" --format="$format$separator" 2>&1); then
        job_error=$answer
        [[ $answer == *"Invalid job id"* ]] && return 1
        return 2
    fi
    [[ $answer == *"$separator"* ]] || return 1
    for field; do
        answer=${answer#*"$separator"}
        job[$field]=${answer%%"$separator"*}
        [[ ${job[$field]} != "(null)" ]] || job[$field]=
    done
}

# look_up_runs ID sets `states` to the states of a job or of an array's tasks, between commas. It sets `last_run` to the
# second in which the latest of them was submitted, which Slurm moves on at each requeue; to 0 if the job is forgotten.
look_up_runs() {
    local answer
    answer=$(SLURM_TIME_FORMAT=%s squeue --noheader --all --states=all --jobs="$1" --format='%V %T' 2>/dev/null) || true
    states=$(cut -d' ' -f2 <<<"$answer" | sort -u | paste -sd,)
    last_run=$(cut -d' ' -f1 <<<"$answer" | sort -n | tail -n 1)
    [[ $last_run =~ ^[0-9]+$ ]] || last_run=0
}

# A merge notes in its log, with these words, which run of the job it has found.
run_note="froom-after: that was the run submitted at @"

# merged_run LOG prints the `last_run` that the latest merge has noted, or nothing if none has begun.
merged_run() {
    sed -n "s/^$run_note\([0-9]\+\)\.\$/\1/p" -- "$1" | tail -n 1
}

# sbatch would hand the traced job's layout, its profiling and its tracer on to the merge.
forget_this_job() {
    local name
    for name in $(compgen -e); do
        case $name in
        SLURM_CONF* | SLURM_JWT | SLURM_MPI_TYPE | SBATCH_ACCOUNT | SBATCH_QOS | SBATCH_PARTITION | PMIX_MCA_*) ;;
        SLURM_* | SBATCH_* | SRUN_* | SQUEUE_* | SINFO_* | PMI_* | PMIX_* | LD_PRELOAD) unset "$name" ;;
        esac
    done
}

# match_paths PATH fills the array `paths` with what exists now. A PATH that does not exist is taken as a pattern,
# since the shell could not expand it before the job had run.
match_paths() {
    local path IFS=''
    local -a matches=("$1")
    # shellcheck disable=SC2206
    [[ -e $1 ]] || matches=($1)
    paths=()
    for path in "${matches[@]}"; do
        [[ ! -e $path ]] || paths+=("${path/#-/./-}")
    done
}

# expand_input [LABEL=]PATH is match_paths for an input, and also sets `label` to "LABEL=" or to nothing.
expand_input() {
    label=
    match_paths "$1"
    if [[ ${#paths[@]} == 0 && $1 =~ ^[^/=]+= ]]; then
        label=${1%%=*}=
        match_paths "${1#*=}"
    fi
}
