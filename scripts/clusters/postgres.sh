#!/bin/bash
# A throw-away PostgreSQL on loopback, with its default settings, for the tests and benchmarks of failover.
#
#   postgres.sh install
#   postgres.sh start DIR    prints PGHOST, PGPORT, PGUSER and PGPASSWORD; after a stop, it keeps the data and the port
#   postgres.sh stop DIR     STOP_MODE=immediate stops it as a crash would
# shellcheck source=plumbing.sh
. "$(dirname "$0")/plumbing.sh"

install() { install_group postgres; }

server() {
    local programs
    programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
    (cd / && setpriv --reuid "$account" --regid "$account" --clear-groups "$programs/$1" "${@:2}")
}

start() {
    if [[ ! -d $dir/data ]]; then
        mkdir -p "$dir"
        chown "$account" "$dir"
        free_ports >"$dir/port"
        od -An -N12 -tx1 /dev/urandom | tr -d ' ' >"$dir/password"
        server initdb --pgdata "$dir/data" --username gridgate --pwfile "$dir/password" --auth scram-sha-256 \
            --encoding UTF8 --no-locale --no-sync >/dev/null
    fi
    server pg_ctl status --pgdata "$dir/data" >/dev/null ||
        server pg_ctl start --silent --pgdata "$dir/data" --log "$dir/log" \
            --options "-h 127.0.0.1 -p $(<"$dir/port") -k ''"
}

stop() {
    ! server pg_ctl status --pgdata "$dir/data" >/dev/null 2>&1 ||
        server pg_ctl stop --silent --pgdata "$dir/data" --mode "${STOP_MODE:-fast}"
}

exports() {
    printf 'export %s\n' PGHOST=127.0.0.1 "PGPORT=$(<"$dir/port")" PGUSER=gridgate "PGPASSWORD=$(<"$dir/password")"
}

main "$@"
