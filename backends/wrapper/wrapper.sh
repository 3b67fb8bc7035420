#!/bin/sh
# The wrapper: the script that every scheduler runs for a gridgate job. It takes the claim, starts the program,
# forwards signals to it, and records how it ended. The records are files in the job's control folder, which
# JobFolder reads and docs/state.md lists.
#
# script.cpp makes each job's script from this file. It drops comments and empty lines, and obeys three markers:
#
#   #: if NAME     The lines up to "#: end" are kept only if the job has that property.
#   #: fill NAME   The lines up to "#: end" are an example, and are replaced by the job's own.
#   #: end         Markers do not nest.
#
# The exit code 75 always means that the program has not run.
#
# The braces make the shell read the whole script before it runs any of it, so a share that fails cannot cut it short.
# shellcheck disable=SC2317  # it does not see that traps and filled lines call the functions
{
#: fill variables
gg_work=/jobs/ann/ID/work
gg_control=/jobs/ann/ID/control
gg_self=${SLURM_JOB_ID:-unnamed}
gg_rerunnable=no
gg_unforwarded=''
#: end

# Sites write prologues and runtime environments for bash. The whole script starts again in it, from the copy in the
# job's folder, because those have to run in the shell that becomes the program. POSIX mode makes bash do what it does
# as /bin/sh.
#: if bash
if [ -z "${BASH_VERSION:-}" ] && [ -r "$gg_control/script" ] && gg_bash=$(command -v bash || command -pv bash); then
    exec "$gg_bash" --norc --posix "$gg_control/script"
fi
#: end

# The script of an array chooses its job by the task's number. The service makes no folder for that job, since that would
# take longer than the submission, so the task makes its own. A task is barred once the array's folder has gone, its job
# has been deleted, or it has been withdrawn for a hold.
#: fill member
gg_task=$SLURM_ARRAY_TASK_ID
case $gg_task in
    1) gg_folder=/jobs/ann/ID_8 gg_member=8 ;;
#: end
#: if array
    *) exit 75 ;;
esac
gg_arrays_work=$gg_work gg_bar=$gg_control/barred-$gg_task
gg_work=$gg_folder/work gg_control=$gg_folder/control
gg_is_barred() { [ -e "$gg_bar" ] || [ ! -d "$gg_arrays_work" ] || [ -e "$gg_control/withdrawn-${gg_self%%.*}" ]; }
if gg_is_barred; then exit 75; fi
(umask 077; mkdir -p "$gg_work" "$gg_control") || exit 75
#: end

# A sweep may be split among arrays, so the scheduler's index need not be the member's number. It is made so, or removed.
# A single job sees none.
#: fill number
export GRIDGATE_MEMBER="$gg_member" SLURM_ARRAY_TASK_ID="$gg_member"
#: end

gg_now() { date -u +%Y-%m-%dT%H:%M:%SZ; }
gg_record() { printf '%s\n' "$2" >"$gg_control/$1.new" && mv -f "$gg_control/$1.new" "$gg_control/$1"; }
gg_fail() { printf 'gridgate: %s\n' "$2" >&2; gg_record problem "$2"; exit "$1"; }

# For a file that the program needs. If no file can be made at all, the share is at fault and not the job. SIGALRM then
# tells the main shell that the program has not started, so that it gives the claim back.
gg_cannot_make() {
    if [ -w "$gg_work" ] && ! true >"$gg_work/.gridgate-trial"; then kill -s ALRM $$; exit 75; fi
    rm -f "$gg_work/.gridgate-trial"
    gg_fail "$@"
}

gg_child='' gg_signal='' gg_helpers='' gg_share_failed=''
trap 'gg_share_failed=yes gg_woken=yes' ALRM
gg_forward() {
    gg_signal=$1 gg_woken=yes
    case $gg_unforwarded in *"$1"*) return ;; esac
    [ -z "$gg_child" ] || kill -s "$1" "$gg_child" 2>/dev/null
}
# shellcheck disable=SC2064  # each trap is to have its own signal's name
for gg_name in HUP INT QUIT TERM USR1 USR2 XCPU; do trap "gg_forward $gg_name" "$gg_name"; done

# The claim. Making a symbolic link is atomic, on NFS too, so of all the copies of a job only one gets past here. A copy
# that loses touches nothing. A job that finds its own id in the link has been started again by the scheduler.
cd "$gg_work" || exit 75
if ! ln -s "$gg_self" "$gg_control/claim" 2>/dev/null; then
    case $(QUOTING_STYLE=literal ls -ld "$gg_control/claim") in *" -> $gg_self") ;; *) exit 75 ;; esac
    if [ "$gg_rerunnable" = no ] && [ -f "$gg_control/started" ]; then gg_record restarted "$(gg_now)"; exit 75; fi
    (cd "$gg_control" && rm -f ended problem yield warned yielded)
fi

# The bar may have come since the first look.
#: if array
if gg_is_barred && [ ! -f "$gg_control/started" ]; then rm -f "$gg_control/claim"; exit 75; fi
#: end

# A winner that cannot write, as on a full share, gives the claim back so that the job can be submitted again. If it
# cannot even do that, it waits.
until gg_record started "$(gg_now)"; do
    if rm -f "$gg_control/claim" || [ "$gg_signal" = TERM ]; then exit 75; fi
    sleep 5
done
#: if array
exec >>"$gg_control/log" 2>&1
#: end

# SIGKILL leaves no record. Signs of life show about when it came: to a tenth of the job's age, and a minute at most.
#: if signs_of_life
gg_beat() {
    gg_age=0
    while gg_pause=$((gg_age < 600 ? gg_age / 10 + 1 : 60)) && sleep "$gg_pause" && kill -0 $$; do
        gg_age=$((gg_age + gg_pause))
        gg_record alive "$(gg_now)"
    done
}
gg_beat </dev/null >/dev/null 2>&1 &
gg_helpers=$!
#: end

# Not every scheduler can send a job a signal, so a request to yield comes as a file.
#: if may_yield
gg_watch() {
    trap '' USR1
    while sleep 2 && kill -0 $$; do
        if [ ! -f "$gg_control/yield" ] || [ -f "$gg_control/warned" ]; then continue; fi
        gg_record warned "$(gg_now)" && kill -s USR1 $$
    done
}
gg_watch </dev/null >/dev/null 2>&1 &
gg_helpers="$gg_helpers $!"
#: end
#: if helpers
trap 'kill $gg_helpers 2>/dev/null' EXIT
#: end

# Runs in a child shell, which becomes the program. A signal that reaches a shell just after its fork can be lost, so
# this begins by looking for one.
gg_run() {
    [ "$gg_signal" != TERM ] || exit 143
#: fill enter
    exec </dev/null >"$gg_work/stdout" 2>"$gg_work/stderr"
#: end
    # A prologue that exits, even with 0, has kept the program from running. After a syntax error, bash leaves the eval
    # and goes on, and gg_last is then not set.
#: if prologue
    # shellcheck disable=SC3040  # only bash is asked
    [ -z "${BASH_VERSION:-}" ] || set +o posix
    # shellcheck disable=SC2154  # the trap assigns gg_code
    trap 'gg_code=$?; gg_fail $((gg_code ? gg_code : 126)) "job_prologue ended the job"' EXIT
    gg_last=''
    true >"$gg_control/in_prologue"
#: end
#: fill prologue
    eval 'umask 022; gg_last=$?'
#: end
#: if prologue
    trap - EXIT
    rm -f "$gg_control/in_prologue"
    case $gg_last in
        '') gg_fail 126 'job_prologue has a syntax error' ;;
        126 | 127) gg_fail "$gg_last" "job_prologue could not run its last command (status $gg_last)" ;;
    esac
#: end
#: fill choose
    gg_program='hostname'
    gg_path=$PATH
#: end
    case $gg_program in
        /*) ;;
        *) if [ -f "$gg_work/$gg_program" ]; then gg_program=$gg_work/$gg_program; fi ;;
    esac
    # shellcheck disable=SC2015,SC2030  # either test may fail, and the subshell's PATH is meant to be its own
    case $gg_program in
        */*) [ -e "$gg_program" ] || gg_fail 127 "there is no program $gg_program"
             [ -f "$gg_program" ] && [ -x "$gg_program" ] || gg_fail 126 "$gg_program is not executable" ;;
        *) (PATH=$gg_path; command -v -- "$gg_program") >/dev/null || gg_fail 127 "$gg_program is not on PATH" ;;
    esac
    # env would take a name with "=" for a variable, and some shells leave background jobs deaf to INT and QUIT.
    set -- "$gg_program"
    case $gg_program in *=*) set -- "$(command -v nice)" -n 0 "$gg_program" ;; esac
    gg_signals=--default-signal=INT,QUIT
    env "$gg_signals" true 2>/dev/null || gg_signals=''
#: fill start
    exec env $gg_signals -- "$@"
#: end
}

#: if may_yield
while :; do
#: end
gg_run &
gg_child=$!
[ -z "$gg_signal" ] || gg_forward "$gg_signal"

# A trap ends `wait` early, so the shell waits again. 127 then means that the first answer was the program's own.
gg_woken=yes gg_status=127
while [ -n "$gg_woken" ]; do
    gg_woken=''
    wait "$gg_child"
    gg_answer=$?
    [ "$gg_answer" = 127 ] || gg_status=$gg_answer
done

# A prologue that replaces its shell, with exec, leaves no trap to say that the program did not run.
#: if prologue
if [ "$gg_status" = 0 ] && [ -f "$gg_control/in_prologue" ]; then
    gg_status=126
    gg_record problem 'job_prologue replaced its shell with exec, so the program did not run'
fi
#: end

# A program that ends after the warning to yield has not finished, unless it was cancelled. The job stays, so that the
# scheduler can requeue it. If the request is withdrawn instead, the program starts again here.
#: if may_yield
if [ ! -f "$gg_control/warned" ] || [ "$gg_signal" = TERM ] || [ "$gg_status" = 143 ]; then break; fi
gg_child=''
gg_record yielded "$(gg_now)"
while [ -f "$gg_control/yield" ] && [ "$gg_signal" != TERM ]; do sleep 1 & wait $!; done
if [ "$gg_signal" = TERM ]; then gg_status=143; break; fi
rm -f "$gg_control/warned" "$gg_control/yielded"
gg_signal=''
done
#: end

trap '' HUP INT QUIT TERM USR1 USR2 XCPU
if [ "$gg_share_failed$gg_status" = yes75 ] && rm -f "$gg_control/started" "$gg_control/claim"; then exit 75; fi
{ printf 'status=%s\nsignal=%s\ntime=%s\n' "$gg_status" "$gg_signal" "$(gg_now)"; times; } >"$gg_control/ended.new" &&
    mv -f "$gg_control/ended.new" "$gg_control/ended"

# The record has the true status. As an exit code, 75 would make gridgate submit the job again, and 99 and 100 would
# make Grid Engine run it again.
case $gg_status in 75 | 99 | 100) exit 1 ;; esac
exit "$gg_status"
}
