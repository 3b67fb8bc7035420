"""Jobs that last for as long as a test wants, and that can be watched without asking the service."""
import itertools
import time
from pathlib import Path

from harness.documents import script
from harness.waiting import eventually


class Gate:
    """Its jobs wait until it is opened or its folder is removed. Each is a shell, whose child does the waiting."""

    _numbers = itertools.count()
    _beat = "sleep 0.1"

    def __init__(self, folder):
        self._folder = folder
        self._opened, self._entries, self._exits = (
            folder / f"gate{next(self._numbers)}.{name}" for name in ("opened", "entries", "exits"))

    def job(self, before=":", then=":", **parts):
        """`before` and `then` are shell commands for either side of the gate."""
        pause = f"until [ -e {self._opened} ] || [ ! -d {self._folder} ]; do {self._beat}; done"
        return script(f"""{before}
            {{ {pause}; }} &
            echo $$ $! >>{self._entries}
            until wait; do :; done
            {pause} # a scheduler may end the child a moment before the shell
            echo $$ >>{self._exits}
            {then}""", **parts)

    def enter(self, service, *flags, **parts):
        """Submits a job, and gives its id once it is at the gate and the service knows that it runs."""
        earlier = self.arrivals
        activity = service.submit(self.job(**parts), *flags)
        service.reaches(activity, "Running")
        eventually(lambda: self.arrivals > earlier)
        return activity

    def open(self):
        self._opened.touch()

    @property
    def arrivals(self):
        return len(_numbers_in(self._entries)) // 2

    @property
    def departures(self):
        return len(_numbers_in(self._exits))

    @property
    def pids(self):
        """Each job's shell and then its child, in order of arrival."""
        return _numbers_in(self._entries)

    def is_deserted(self):
        return all(map(has_gone, self.pids))

    def is_frozen(self):
        # A shell stays in state D if its child was stopped between vfork and exec.
        return all(_state_of(pid) in "TD" for pid in self.pids)


class RemoteGate(Gate):
    """For jobs on other hosts, whose processes cannot be seen. They write to a file for as long as they run."""

    def __init__(self, folder):
        super().__init__(folder)
        self._beats = self._entries.with_suffix(".beats")
        self._beat = f"echo >>{self._beats}; sleep 0.5"

    def is_frozen(self):
        before = self._beats.read_text() if self._beats.exists() else ""
        time.sleep(5)
        return before == (self._beats.read_text() if self._beats.exists() else "")

    is_deserted = is_frozen


def has_gone(pid):
    return _state_of(pid) in "ZX"


def _numbers_in(file):
    return [int(word) for word in file.read_text().split()] if file.exists() else []


def _state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "X"
