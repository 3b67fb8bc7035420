"""Decides what runs where, and which reservations are confirmed."""
import time
from collections import Counter

from . import mom
from .resources import consumed, matched


def _host(vnode):
    return vnode.available["host"]


def _free(vnode, request, holders):
    """What these jobs and reservations leave of the vnode for this request."""
    neighbours = [each for each in holders if _host(vnode) in map(_host, each.vnodes)]
    if vnode.state not in (None, "free") or any(each.request.is_exclusive or request.is_exclusive
                                                for each in neighbours):
        return Counter()
    return Counter(consumed(vnode.available)) - sum((each.uses(vnode) for each in neighbours), Counter())


def _fit(request, vnodes, free):
    """A vnode for each chunk, or nothing."""
    placed = []
    for chunk in request.chunks:
        needs, hosts = Counter(consumed(chunk)), set(map(_host, placed))
        suitable = (vnode for vnode in vnodes
                    if needs <= free[vnode.name] and matched(chunk).items() <= vnode.available.items()
                    and not ("scatter" in request.place and _host(vnode) in hosts)
                    and not ("pack" in request.place and hosts - {_host(vnode)}))
        if not (vnode := next(suitable, None)):
            return []
        free[vnode.name] -= needs
        placed.append(vnode)
    return placed


def _free_throughout(pbs, vnode, request, start, end):
    reservations = [each for each in pbs.reservations.values() if each.is_confirmed]
    outside = [job for job in pbs.running() if job.queue not in pbs.reservations]
    least = Counter(consumed(vnode.available))
    for moment in {start, *(each.start for each in reservations if start < each.start < end)}:
        holders = [each for each in reservations if each.start <= moment < each.end]
        holders += [job for job in outside if moment <= max(time.time(), job.started + job.idle + job.planned_seconds)]
        least &= _free(vnode, request, holders)
    return least


def _free_for(pbs, job, vnode, now):
    if not (reservation := pbs.reservations.get(job.queue)):
        return _free_throughout(pbs, vnode, job.request, now, now + job.planned_seconds)
    inside = [each for each in pbs.running() if each.queue == job.queue]
    free = _free(vnode, job.request, inside)
    free["ncpus"] = min(free["ncpus"], reservation.uses(vnode)["ncpus"] - sum(e.uses(vnode)["ncpus"] for e in inside))
    return free


def room_for(pbs, request, start, end):
    vnodes = pbs.settings.vnodes
    return _fit(request, vnodes, {each.name: _free_throughout(pbs, each, request, start, end) for each in vnodes})


def decide(pbs, reservation):
    """Confirms it, or else deletes it."""
    reservation.vnodes = room_for(pbs, reservation.request, reservation.start, reservation.end)
    if not reservation.is_confirmed:
        release(pbs, reservation)


def release(pbs, reservation):
    for job in pbs.unfinished():
        if job.queue == reservation.queue:
            mom.delete(pbs, job)
    del pbs.reservations[reservation.queue]


def _try_to_start(pbs, job, now):
    """Gives the reason why it could not."""
    reservation = pbs.reservations.get(job.queue)
    if not (reservation.is_running() if reservation else
            any(each.name == job.queue and each.started for each in pbs.settings.queues)):
        return "Queue not started."
    for name, amount in job.request.job_wide.items():
        used = sum(each.request.job_wide.get(name, 0) for each in pbs.running())
        if used + amount > pbs.settings.server_resources[name]:
            return f"Insufficient amount of server resource: {name}"
    vnodes = pbs.settings.vnodes
    if not (placed := _fit(job.request, vnodes, {each.name: _free_for(pbs, job, each, now) for each in vnodes})):
        return "Insufficient amount of resource: ncpus"
    mom.start(pbs, job, placed)


def _cycle(pbs, now):
    for reservation in [each for each in pbs.reservations.values() if not each.is_confirmed]:
        decide(pbs, reservation)
    for job in pbs.unfinished():
        if job.resumes and all(job.uses(each) <= _free_for(pbs, job, each, now) for each in job.vnodes):
            mom.resume(job)
        elif job.resumes:
            job.comment = "Not Running: Insufficient amount of resource: ncpus"
    for job in pbs.unfinished():
        if job.state == "Q" and (obstacle := _try_to_start(pbs, job, now)):
            job.comment = f"Not Running: {obstacle}"


def advance(pbs):
    now = time.time()
    for reservation in [each for each in pbs.reservations.values() if each.end <= now]:
        release(pbs, reservation)
    if pbs.settings.scheduling:
        _cycle(pbs, now)
    due = [moment for job in pbs.jobs if job.process for moment in mom.enforce_limits(pbs, job, now)]
    due += [moment for each in pbs.reservations.values() for moment in (each.start, each.end) if moment > now]
    return min(due, default=None)
