"""The central manager: keeps the steps and reservations, and decides what runs where."""
import re
import time

from ..machinery.calendar import Calendar, Reservation
from ..machinery.call import Refusal
from . import starter
from .settings import FULL_HOST, HOST, Settings


class Cluster:
    def __init__(self, spool, numbers, runner):
        self.spool, self.numbers, self._runner = spool, numbers, runner
        self.settings = Settings()
        self.steps = []
        self.calendar = Calendar()

    def listed(self):
        return [step for step in self.steps if step.forced or not step.gone]

    def running(self, host=None):
        return [step for step in self.steps if step.process and (host is None or host in step.placement)]

    def named(self, names, among=None):
        """The steps that these job and step ids name."""
        numbers = set()
        for name in names:
            if not (match := re.fullmatch(r"(?:([A-Za-z][\w.-]*?)\.)?([0-9]+)(?:\.([0-9]+))?", name)):
                raise Refusal(f'2512-904 "{name}" is not a valid job or step identifier.')
            if match[1] in (None, HOST, FULL_HOST) and int(match[3] or 0) == 0:
                numbers.add(int(match[2]))
        return [step for step in (self.listed() if among is None else among) if step.number in numbers]

    def reservation(self, name):
        """The reservation with this id, or None."""
        if not (match := re.fullmatch(r"(?:([A-Za-z][\w.-]*)\.)?([0-9]+)\.r", name)):
            raise Refusal(f'2512-905 "{name}" is not a valid reservation identifier.')
        return self.calendar.get(f"{FULL_HOST}.{match[2]}.r") if match[1] in (None, HOST, FULL_HOST) else None

    def reserve(self, owner, start, end, hosts, **details):
        made = Reservation(f"{FULL_HOST}.{next(self.numbers)}.r", owner, time.time(), start, end, hosts, **details)
        self.calendar[made.id] = made
        return made

    def release(self, reservation):
        """Its steps go on as ordinary ones."""
        for step in self.bound(reservation):
            step.reservation = None
        del self.calendar[reservation.id]

    def bound(self, reservation):
        return [step for step in self.listed() if step.reservation == reservation.id]

    def status(self, reservation, now):
        if now < reservation.start:
            return "WAITING" if now < reservation.start - self.settings.setup_time else "SETUP"
        sharing = reservation.shared and not any(step.waiting for step in self.bound(reservation))
        return "ACTIVE_SHARED" if sharing else "ACTIVE"

    def free(self, machine):
        steps = self.running(machine.name)
        return {name: total - sum(step.uses(machine.name, name) for step in steps)
                for name, total in machine.consumables.items()}

    def reservable(self, machine, start, end):
        setup = self.settings.setup_time
        return (machine.usable and not self.calendar.overlapping(machine.name, start - setup, end, setup)
                and all(step.dispatched + step.planned_seconds <= start - setup for step in self.running(machine.name)))

    @staticmethod
    def room(step, machine, free):
        """How many of the step's tasks fit into these free resources of the machine."""
        if not step.accepts(machine) or any(free.get(name, 0) < need for name, need in step.per_node.items()):
            return 0
        return max(0, min([machine.cpus, *(free.get(name, 0) // need for name, need in step.per_task.items())]))

    def advance(self):
        now, setup = time.time(), self.settings.setup_time
        for reservation in list(self.calendar.values()):
            if reservation.end <= now:
                self.release(reservation)
            elif reservation.start - setup <= now and not reservation.shared:
                for step in self.running():
                    intrudes = step.reservation != reservation.id and step.placement.keys() & set(reservation.hosts)
                    if intrudes and step.phase in ("R", "E"):
                        starter.vacate(step)
        self._dispatch(now)
        due = [moment for step in self.running() for moment in starter.enforce_limits(step, now)]
        return min(due + [each for each in self.calendar.changes(setup) if each > now], default=None)

    def _dispatch(self, now):
        classes = {each.name: each for each in self.settings.classes}
        waiting = [step for step in self.steps if step.waiting and step.job_class in classes]
        for step in sorted(waiting, key=lambda step: (not step.reservation, -classes[step.job_class].priority)):
            if 0 <= classes[step.job_class].maxjobs <= sum(each.job_class == step.job_class for each in self.running()):
                continue
            room = {machine.name: self.room(step, machine, self.free(machine))
                    for machine in self.settings.machines if self._open_to(step, machine, now)}
            if placement := step.spread(room):
                starter.start(step, placement, self._runner)

    def _open_to(self, step, machine, now):
        if not machine.usable or any(step.exclusive or each.exclusive for each in self.running(machine.name)):
            return False
        if own := self.calendar.get(step.reservation):
            return own.start <= now and machine.name in own.hosts
        ahead = self.calendar.overlapping(machine.name, now, now + step.planned_seconds, self.settings.setup_time)
        return all(self.status(each, now) == "ACTIVE_SHARED" for each in ahead)
