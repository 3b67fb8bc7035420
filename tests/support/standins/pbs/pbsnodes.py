"""pbsnodes -a -v, and pbsnodes -o|-r [-C comment] host ..."""
import time
from collections import Counter

from .errors import PbsError, options_of
from .resources import consumed, shown
from .settings import SERVER


def _attributes(pbs, vnode):
    jobs = [job for job in pbs.running() if job.uses(vnode)]
    reservations = [each for each in pbs.reservations.values() if each.uses(vnode)]
    begun = [each for each in reservations if each.is_running()]
    # A reservation that has begun is counted in place of its jobs.
    holders = begun + [job for job in jobs if job.queue not in pbs.reservations]
    assigned = sum((each.uses(vnode) for each in holders), Counter())
    cpus = [job.id for job in jobs for _ in range(job.uses(vnode)["ncpus"])]
    states = ["job-exclusive"] if any(job.request.is_exclusive for job in jobs) else \
        ["job-busy"] if cpus and len(cpus) >= vnode.ncpus else []
    states += ["resv-exclusive"] if any(each.request.is_exclusive for each in begun) else []
    return {
        "Mom": vnode.available["host"] + SERVER[SERVER.index("."):], "ntype": "PBS",
        "state": vnode.state or ",".join(states) or "free", "pcpus": vnode.ncpus,
        "resv": ", ".join(each.id for each in reservations) or None,
        "jobs": ", ".join(f"{job}/{index}" for index, job in enumerate(cpus)) or None,
        **{f"resources_available.{name}": shown(name, value) for name, value in sorted(vnode.available.items())},
        **{f"resources_assigned.{name}": shown(name, assigned[name]) for name in sorted(consumed(vnode.available))},
        "comment": vnode.comment, "resv_enable": True, "sharing": "default_shared",
        "last_state_change_time": time.ctime()}


def _mark(pbs, call, host, options):
    vnodes = [vnode for vnode in pbs.settings.vnodes if vnode.available["host"] == host]
    if not vnodes or not pbs.settings.operator:
        cause = "Unknown node" if pbs.settings.operator else "Unauthorized Request"
        call.errors.append(f"Error marking node {host} - {cause} ")
        call.status = 1
        return
    for vnode in vnodes:
        others = [each for each in (vnode.state or "free").split(",") if each not in ("free", "offline")]
        vnode.state = ",".join(others + ["offline"] * ("o" in options)) or None
        if "C" in options:
            vnode.comment = options["C"][:79]


def pbsnodes(pbs, call):
    options, names = options_of(call.arguments, "avorC:")
    if names and set(dict(options)) - {"C"} in ({"o"}, {"r"}):
        for host in names:
            _mark(pbs, call, host, dict(options))
        return
    if names or set(dict(options)) != {"a", "v"}:
        raise PbsError("the stand-in needs -a and -v", 1)
    if not pbs.settings.vnodes:
        raise PbsError("Server has no node list", 1)
    for vnode in pbs.settings.vnodes:
        attributes = _attributes(pbs, vnode).items()
        call.say(vnode.name, *(f"     {name} = {value}" for name, value in attributes if value is not None), "")
