# shellcheck shell=bash
# What the scripts for throw-away clusters share. Each defines install, start, stop and exports, then calls main.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
umask 022

# The unprivileged account that submits jobs, and is also the scheduler's operator.
account=gridgate-test

die() { echo "${0##*/}: $*" >&2; exit 1; }

# wait_for SECONDS COMMAND...
wait_for() {
    local deadline=$((SECONDS + $1))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || return 1
        sleep 0.1
    done
}

install_group() { "$(dirname "$0")/../install-packages" "$1"; }

# The first of ten free ports in a row, below the ephemeral range. Clusters that start together take turns, since
# none of them is listening yet.
free_ports() (
    local counter=/run/lock/gridgate-cluster-ports turn base
    exec 9>>"$counter"
    flock 9
    turn=$(<"$counter")
    while turn=$(((${turn:-0} + 1) % 1000)) && base=$((20000 + turn * 10)); do
        [[ -n $(ss -Htan "sport >= :$base and sport <= :$((base + 9))") ]] || break
    done
    echo "$turn" >"$counter"
    echo "$base"
)

main() {
    ((EUID == 0)) || die "a real scheduler needs root"
    case ${1:-} in
    install)
        id "$account" >/dev/null 2>&1 || useradd --create-home --shell /bin/sh "$account"
        install >&2
        ;;
    start | stop)
        dir=$(realpath -m -- "${2:?give a folder}")
        [[ $dir =~ ^[[:alnum:]/._-]{1,70}$ ]] || die "DIR must be at most 70 characters of [A-Za-z0-9/._-]"
        "$1" "${@:3}" >&2
        [[ $1 == stop ]] || exports
        ;;
    *) die "usage: ${0##*/} install | start DIR | stop DIR" ;;
    esac
}
