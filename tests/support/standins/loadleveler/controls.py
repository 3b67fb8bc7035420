"""The background process's side of what `LoadLeveler` offers to tests."""
from dataclasses import asdict, replace

from ..machinery.call import Call
from . import starter
from .llsubmit import submit
from .settings import JobClass, Machine

_SHOWN = ("id", "job", "owner", "keywords", "script", "state", "gone", "reservation", "runs", "wait_status", "note")


class Controls:
    def __init__(self, cluster):
        self._cluster = cluster

    def _step(self, name):
        if not (found := self._cluster.named([name], self._cluster.steps)):
            raise ValueError(f"there is no step {name}")
        return found[0]

    def configure(self, **changes):
        for name, kind in (("machines", Machine), ("classes", JobClass)):
            if name in changes:
                changes[name] = [kind(**each) for each in changes[name]]
        self._cluster.settings = replace(self._cluster.settings, **changes)

    def steps(self):
        return [{name: getattr(step, name) for name in _SHOWN} | {"hosts": list(step.placement)}
                for step in self._cluster.steps]

    def reservations(self):
        return [asdict(each) for each in self._cluster.calendar.values()]

    def force_state(self, step, code):
        self._step(step).forced = code

    def vanish(self, step):
        starter.vanish(self._step(step))

    def vacate(self, step):
        if self._step(step).phase not in ("R", "E"):
            raise ValueError(f"{step} is not running")
        starter.vacate(self._step(step))

    def submit_as(self, owner, script, directory):
        return submit(self._cluster, Call("llsubmit", ["-"], {}, directory, 0o022, script, owner), "-").id

    def reserve_as(self, **details):
        return self._cluster.reserve(**details).id

    def move_reservation(self, reservation, start, end):
        moved = self._cluster.reservation(reservation)
        moved.start, moved.end = start or moved.start, end or moved.end
