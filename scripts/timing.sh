# shellcheck shell=sh
# Times the stages of a script. The outermost script that reads this file prints a table of all the times when it ends,
# with those of the scripts that it called.

if [ -z "${GRIDGATE_TIMES:-}" ]; then
    GRIDGATE_TIMES=$(mktemp)
    export GRIDGATE_TIMES
    first_began=$(date +%s)
    trap 'printf "\nTimes:\n"; note_time "in all" "$first_began"; cat "$GRIDGATE_TIMES"; rm "$GRIDGATE_TIMES"' EXIT
    trap 'exit 1' INT TERM
fi

# note_time NAME BEGAN
note_time() { printf '%6d s  %s\n' "$(($(date +%s) - $2))" "$1" >>"$GRIDGATE_TIMES"; }

# timed NAME COMMAND... runs the command in a subshell, in which any failure is fatal, and gives its status.
# Do not call it in a condition or before ||, where the shell would ignore the failures inside a function.
timed() (
    name=$1 began=$(date +%s)
    shift
    echo "== $name"
    trap '[ $? = 0 ] || name="$name: FAILED"; note_time "$name" "$began"' EXIT
    set -e
    ("$@")
)
