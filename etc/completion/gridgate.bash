# shellcheck shell=bash
# Completion for gridgate and gridgated. Commands and flags are read from --help, so they are never out of date.

_gridgate_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "$2")
}

# With nothing to offer it leaves COMPREPLY empty, and bash completes file names.
_gridgate() {
    local program=${1/#\~/$HOME} current=$2 previous=$3 help own commands word value i
    local -a chosen=()
    help=$("$program" --help 2>/dev/null) || return
    commands=$(_gridgate_commands_in "$help")

    for ((i = 1; i < COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        [[ $word != -- ]] || return 0
        if [[ -n $commands && $'\n'$commands$'\n' == *$'\n'"$word"$'\n'* &&
            -z $(_gridgate_value_of "${COMP_WORDS[i - 1]}" "$help") ]]; then
            chosen+=("$word")
            own=$("$program" "${chosen[@]}" --help 2>/dev/null)
            help+=$'\n'$own
            commands=$(_gridgate_commands_in "$own")
        fi
    done

    value=$(_gridgate_value_of "$previous" "$help")
    if [[ $previous == --backend && -n $value ]]; then
        _gridgate_offer "$(sed -nE 's/^  --backend [^:]*: ([a-z, ]*).*/\1/p' <<<"$help" | tr -d ,)" "$current"
    elif [[ $value == *'|'* ]]; then
        _gridgate_offer "${value//|/ }" "$current"
    elif [[ -n $value ]]; then
        [[ $value =~ ^(FILE|PATH|DIR)$ ]] || compopt +o default 2>/dev/null
    elif [[ $current == -* ]]; then
        _gridgate_offer "$(sed -nE 's/^  (-[a-zA-Z],)?(--[a-z-]+).*/\2/p' <<<"$help" | sort -u)" "$current"
    elif [[ -n $commands ]]; then
        _gridgate_offer "$commands" "$current"
    fi
    return 0
}

_gridgate_commands_in() {
    sed -nE 's/^  ([a-z][a-z-]*)  .*/\1/p' <<<"$1"
}

# What the help calls the flag's value, such as FILE or user|project; nothing if it takes none.
_gridgate_value_of() {
    [[ $1 =~ ^--[a-z-]+$ ]] || return 0
    sed -nE "s/^  (-[a-zA-Z],)?$1(,--[a-z-]+)? (\[?[A-Z][A-Z:]*|[a-z]+\|[a-z|-]+)([^a-z-].*)?\$/\3/p" <<<"$2" | head -n 1
}

complete -o default -F _gridgate gridgate gridgated
