"""Stand-ins for IBM LoadLeveler's commands, written from manuals and real output rather than from the backend.

No real output is known for the reservation commands, llhold, llpreempt, llctl, llstatus -R and -l, or most errors.
Their wording is a guess, as is every message numbered 2512-9NN, so nothing should depend on it.
"""
from dataclasses import asdict
from types import SimpleNamespace

from ..machinery.installation import Installation
from .settings import JobClass, Machine

__all__ = ["JobClass", "LoadLeveler", "Machine"]

COMMANDS = ("llsubmit", "llq", "llcancel", "llhold", "llpreempt", "llstatus", "llclass", "llmkres", "llqres", "llrmres",
            "llchres", "llctl")


class LoadLeveler(Installation):
    """A cluster for one test. A `step` is a job's or a step's id, with the long or the short host name."""

    def __init__(self, folder):
        super().__init__(folder, "loadleveler", COMMANDS)

    def configure(self, **changes):
        """Changes members of `settings.Settings`, once started. Machines and classes may also be given as dicts."""
        for name in changes.keys() & {"machines", "classes"}:
            changes[name] = [each if isinstance(each, dict) else asdict(each) for each in changes[name]]
        self._control("configure", **changes)

    def steps(self):
        """Every step submitted, oldest first.

        Each has id, job, owner, keywords (lower-case names, expanded values), script, state, gone, hosts,
        reservation, runs, wait_status and note (why it was killed or could not start).
        """
        return [SimpleNamespace(**each) for each in self._control("steps")]

    def reservations(self):
        """Those not yet ended: id, owner, created, start, end (Unix times), hosts, shared, users and groups."""
        return [SimpleNamespace(**each) for each in self._control("reservations")]

    def force_state(self, step, code):
        """Makes llq show this code, even once the step has ended, and keeps the step from starting. None undoes it."""
        self._control("force_state", step=step, code=code)

    def vanish(self, step):
        """Kills the step with SIGKILL and drops it from llq."""
        self._control("vanish", step=step)

    def vacate(self, step):
        """Kills the step with SIGKILL and runs it again under the same id, whatever `restart` says."""
        self._control("vacate", step=step)

    def submit_as(self, owner, script):
        """Submits someone else's job, which the account runs. Gives the step's id."""
        return self._control("submit_as", owner=owner, script=script, directory=str(self.folder))

    def reserve_as(self, owner, hosts, start, end, users=(), groups=()):
        """Enters someone else's reservation without any check. Gives its id."""
        return self._control("reserve_as", owner=owner, hosts=list(hosts), start=start, end=end, users=list(users),
                             groups=list(groups))

    def move_reservation(self, reservation, start=None, end=None):
        """Changes either Unix time without any check, which spares a test the wait for a whole minute."""
        self._control("move_reservation", reservation=reservation, start=start, end=end)
