"""lshosts [-w] and lsload [-w | -l]. The load daemon knows nothing of what jobs have reserved."""
from ..machinery.flags import NOTHING
from .settings import IDLE_LOAD
from .syntax import columns, options, show_index, show_size


def lshosts(cluster, call):
    width = None if "-w" in options(call, {"-w": NOTHING}) else 11
    call.say(columns("HOST_NAME", 11, "type", "model", "cpuf", "ncpus", "maxmem", "maxswp", "server") + " RESOURCES")
    for host in cluster.settings.hosts:
        known = (host.type[:width and 7], "Intel_E5", 12.5, host.slots,
                 *(show_size(size, cluster.settings) if size else None for size in (host.maxmem, host.maxswp)))
        cells = known if host.has_lim else ("UNKNOWN", "UNKNOWN", 1.0, None, None, None)
        call.say(columns(host.name[:width], 11, *cells, "Yes") + f" ({' '.join(host.resources)})")
    call.say(columns("login1", 11, "X86_64", "Intel_E5", 12.5, None, None, None, "No") + " ()")


def lsload(cluster, call):
    given = options(call, {"-w": NOTHING, "-l": NOTHING})
    names = [name for name in IDLE_LOAD if name != "io"]
    if "-l" in given:
        names = list({name: None for host in cluster.settings.hosts for name in host.indices})
    call.say(columns("HOST_NAME", 15, "status", *names))
    for host in cluster.settings.hosts:
        cells = [show_index(name, host.indices[name], cluster.settings) if name in host.indices else None
                 for name in names]
        call.say(columns(host.name[:None if given else 15], 15, *(["ok", *cells] if host.has_lim else ["unavail"])))
