"""The background process's side of what `Pbs` offers to tests."""
from dataclasses import replace

from ..machinery.call import Call
from . import mom
from .qstat import attributes_of
from .qsub import submit
from .settings import Queue, Vnode


class Controls:
    def __init__(self, pbs):
        self._pbs = pbs

    def configure(self, **changes):
        for name, kind in (("vnodes", Vnode), ("queues", Queue)):
            if name in changes:
                changes[name] = [kind(**each) for each in changes[name]]
        self._pbs.settings = replace(self._pbs.settings, **changes)

    def jobs(self):
        return [attributes_of(job) | {"id": job.id} for job in self._pbs.jobs]

    def reservations(self):
        return [{name: getattr(each, name) for name in ("id", "name", "owner", "start", "end", "users", "is_confirmed")}
                | {"select": each.request.listed["select"], "place": each.request.listed["place"],
                   "cpus": {vnode.name: each.uses(vnode)["ncpus"] for vnode in each.vnodes}}
                for each in self._pbs.reservations.values()]

    def override(self, name, attributes):
        listed = self._pbs.job(name, historical=True) if name[0].isdigit() else self._pbs.reservation(name)
        listed.overrides = attributes

    def kill(self, job, status):
        mom.kill(self._pbs.job(job), status)

    def fail_to_start(self, job):
        held = self._pbs.job(job)
        held.state, held.holds, held.comment = "H", {"s"}, "job held, too many failed attempts to run"

    def move_to_peer(self, job):
        self._pbs.job(job).moved = True

    def purge(self, job):
        self._pbs.jobs.remove(self._pbs.job(job, historical=True))

    def submit_as(self, owner, options, script):
        return submit(self._pbs, Call("qsub", [*options, "-"], {}, str(self._pbs.spool), 0o022, script, owner)).id

    def move_reservation(self, reservation, start, end):
        moved = self._pbs.reservation(reservation)
        moved.start, moved.end = start or moved.start, end or moved.end
