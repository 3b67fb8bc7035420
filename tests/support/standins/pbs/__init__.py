"""Stand-ins for OpenPBS's commands, written from its manuals, source and real output rather than from the backend.

They refuse the options that they do not model. test_pbs_standins.py holds them to what OpenPBS 23.06 printed.
"""
from dataclasses import asdict
from types import SimpleNamespace

from ..machinery.installation import Installation
from .settings import Queue, Vnode

__all__ = ["Pbs", "Queue", "Vnode"]

COMMANDS = ("qsub", "qstat", "qdel", "qhold", "qrls", "qsig", "qrerun", "pbsnodes", "pbs_rsub", "pbs_rstat",
            "pbs_rdel", "pbs_ralter")


class Pbs(Installation):
    """A complex for one test."""

    def __init__(self, folder):
        super().__init__(folder, "pbs", COMMANDS)

    def configure(self, **changes):
        """Changes members of `settings.Settings`, once started."""
        for name in changes.keys() & {"vnodes", "queues"}:
            changes[name] = [asdict(each) for each in changes[name]]
        self._control("configure", **changes)

    def jobs(self):
        """Every job submitted, oldest first: its attributes as qstat names them, and its `id`."""
        return self._control("jobs")

    def reservations(self):
        """Those that the server has: id, name, owner, start, end, select, place, users, is_confirmed and cpus."""
        return [SimpleNamespace(**each) for each in self._control("reservations")]

    def override(self, name, attributes):
        """Makes the listings show these attributes of a job or reservation. A value of None hides one."""
        self._control("override", name=name, attributes=attributes)

    def kill(self, job, status):
        """Ends a running job as its node would, with this Exit_status, or with none as when the node is lost."""
        self._control("kill", job=job, status=status)

    def fail_to_start(self, job):
        """Holds a waiting job as the server does when it has failed to start too often."""
        self._control("fail_to_start", job=job)

    def move_to_peer(self, job):
        """From now on only the history lists the job, in state M. It still runs when there is room."""
        self._control("move_to_peer", job=job)

    def purge(self, job):
        """Drops a job that has ended, or has been killed, from the history."""
        self._control("purge", job=job)

    def submit_as(self, owner, *options, script="true"):
        """Submits someone else's job, which the account runs. Gives its id."""
        return self._control("submit_as", owner=owner, options=list(options), script=script)

    def move_reservation(self, reservation, start=None, end=None):
        """Changes either Unix time without any check."""
        self._control("move_reservation", reservation=reservation, start=start, end=end)
