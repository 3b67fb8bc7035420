"""bhosts [-w | -l] [-X]"""
from ..machinery.flags import NOTHING
from .settings import IDLE_LOAD
from .syntax import Failure, columns, options, show_index

_COUNTS = ("JL/U", "MAX", "NJOBS", "RUN", "SSUSP", "USUSP", "RSV")


def _counts(cluster, host):
    stopped = cluster.used(host, lambda job: job.stopped)
    return None, host.slots, cluster.used(host), cluster.used(host) - stopped, 0, stopped, 0


def _block(cluster, call, names, rows, marked):
    call.say(columns("", 12, *names))
    for label, values in rows.items():
        cells = {name: show_index(name, value, cluster.settings) for name, value in values.items()}
        if label in ("Total", "loadSched"):
            cells |= {name: "*" + cells[name] for name in cells.keys() & marked}
        call.say(columns(f" {label}", 12, *map(cells.get, names)))
    call.say("")


def _long(cluster, call, host):
    call.say(f"HOST  {host.name}", columns("STATUS", 14, "CPUF", *_COUNTS) + " DISPATCH_WINDOW",
             columns(cluster.status(host), 14, "12.50", *_counts(cluster, host), None), "")
    groups = [list(IDLE_LOAD), [name for name in host.load if name not in IDLE_LOAD]]
    marked = cluster.past_threshold(host)
    load = {"Total": cluster.scheduling_load(host) if host.has_lim else {},
            "Reserved": dict.fromkeys(host.indices, 0) | {"mem": cluster.reserved_memory(host)}}
    for title, rows in (("CURRENT LOAD", load), ("LOAD THRESHOLD", {"loadSched": host.load_sched, "loadStop": {}})):
        call.say(f" {title} USED FOR SCHEDULING:")
        for names in filter(None, groups):
            _block(cluster, call, names, rows, marked)
    if host.comment:
        call.say(f' ADMIN ACTION COMMENT: "{host.comment}"', "")
    call.say(" CONFIGURED AFFINITY CPU LIST: all", "")


def bhosts(cluster, call):
    given = options(call, {"-w": NOTHING, "-l": NOTHING, "-X": NOTHING})
    if {"-w", "-l"} <= given.keys():
        raise Failure("Usage: bhosts [-w | -l] [-X]")
    if "-l" not in given:
        call.say(columns("HOST_NAME          STATUS", 32, *_COUNTS))
    for host in cluster.settings.hosts:
        if "-l" in given:
            _long(cluster, call, host)
            continue
        name, status = host.name, cluster.status(host)
        if "-w" not in given:
            name, status = name[:18], status.partition("_")[0]
        call.say(columns(f"{name:<18} {status:<13}", 32, *_counts(cluster, host)))
