# shellcheck shell=bash
# Completes the commands and options that --help lists, and otherwise file names.

_froom_options() {
    "$@" --help 2>/dev/null | sed -nE 's/^  (-.,? (\[ )?)?(--[a-z0-9-]+).*/\3/p'
}

_froom() {
    local program=${1/#\~/$HOME} word=$2 words=''
    if [[ $program == *froom-after ]]; then
        [[ $word != -* ]] || words=$(_froom_options "$program" && _froom_options froom-mpi merge)
    elif ((COMP_CWORD == 1)); then
        words="--help --version $("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z]+)  .*/\1/p')"
    elif [[ $word == -* ]]; then
        words=$(_froom_options "$program" "${COMP_WORDS[1]}")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -o bashdefault -F _froom froom-mpi froom-after
