"""Stand-ins for the commands of IBM Spectrum LSF 10.1, written from manuals and real output, not from the backend.

No real output is known for the brsv commands, lsload -l, the spacing of bhosts -l, or most errors. Their
wording is a guess, so nothing should depend on it.
"""
from dataclasses import asdict
from types import SimpleNamespace

from ..machinery.installation import Installation
from .settings import Host, Queue

__all__ = ["Host", "Lsf", "Queue"]

COMMANDS = ("bsub", "bjobs", "bkill", "bstop", "bresume", "bhosts", "lshosts", "lsload", "bqueues", "brsvadd", "brsvs",
            "brsvdel", "brsvmod", "brequeue", "badmin")


class Lsf(Installation):
    """A cluster for one test. A `job` is a job's id, as a number or as text."""

    def __init__(self, folder):
        super().__init__(folder, "lsf", COMMANDS)

    def configure(self, **changes):
        """Changes members of `settings.Settings`, once started."""
        for name in changes.keys() & {"hosts", "queues"}:
            changes[name] = [asdict(each) for each in changes[name]]
        self._control("configure", **changes)

    def jobs(self):
        """Every job submitted, oldest first, as LSF understood it.

        Each has id, user, options, state, exit_reason, runs, placement (slots by host), run_limit and cpu_limit
        (minutes), and in megabytes reserved (by host) and memory_limit (for the whole job).
        """
        return [SimpleNamespace(**each) for each in self._control("jobs")]

    def reservations(self):
        """Those not yet ended: id, start, end (Unix times), slots (by host) and users."""
        return [SimpleNamespace(**each) for each in self._control("reservations")]

    def force_state(self, job, state):
        """Makes bjobs show this state, and keeps the job from starting. None undoes it."""
        self._control("force_state", job=int(job), state=state)

    def terminate(self, job, reason):
        """Kills the job with SIGKILL, for a reason such as TERM_MEMLIMIT."""
        self._control("terminate", job=job if "[" in str(job) else int(job), reason=reason)

    def fail_host_of(self, job):
        """Kills the job with SIGKILL, and queues it again if it is rerunnable."""
        self._control("fail_host_of", job=int(job))

    def submit_as(self, user, script, submitted=None):
        """Submits someone else's job, which the account runs, as if at that Unix time. Gives its id as text."""
        return self._control("submit_as", user=user, script=script, submitted=submitted, directory=str(self.folder))

    def reserve_as(self, user, slots, start, end):
        """Enters someone else's reservation, of slots by host, without any check. Gives its id."""
        return self._control("reserve_as", user=user, slots=slots, start=start, end=end)
