"""The background process's side of what `Lsf` offers to tests."""
from dataclasses import asdict, replace

from ..machinery.call import Call
from . import sbatchd
from .bsub import submit
from .cluster import Reservation
from .settings import Host, Queue

_SHOWN = ("id", "user", "options", "state", "exit_reason", "runs", "placement", "run_limit", "cpu_limit", "reserved",
          "memory_limit")


class Controls:
    def __init__(self, cluster):
        self._cluster = cluster

    def configure(self, **changes):
        for name, kind in (("hosts", Host), ("queues", Queue)):
            if name in changes:
                changes[name] = [kind(**each) for each in changes[name]]
        self._cluster.settings = replace(self._cluster.settings, **changes)

    def jobs(self):
        return [{name: getattr(job, name) for name in _SHOWN} for job in self._cluster.jobs.values()]

    def reservations(self):
        return [asdict(each) for each in self._cluster.reservations.values()]

    def force_state(self, job, state):
        self._cluster.jobs[job].forced = state

    def terminate(self, job, reason):
        sbatchd.terminate(self._cluster.jobs[job], reason, 0)

    def fail_host_of(self, job):
        self.terminate(job, "TERM_RERUN" if "-r" in self._cluster.jobs[job].options else "TERM_ZOMBIE")

    def submit_as(self, user, script, submitted, directory):
        job = submit(self._cluster, Call("bsub", [], {"PATH": "/usr/bin:/bin"}, directory, 0o022, script, user))
        job.submitted = submitted or job.submitted
        return str(job.id)

    def reserve_as(self, user, slots, start, end):
        name = f"{user}#{next(self._cluster.numbers)}"
        self._cluster.reservations[name] = Reservation(name, start, end, slots, [user])
        return name
