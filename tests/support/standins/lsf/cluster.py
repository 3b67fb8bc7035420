"""mbatchd: keeps the jobs and reservations, and decides what runs where."""
import grp
import pwd
import time
from dataclasses import dataclass

from . import sbatchd
from .settings import Settings

# Indices that get worse as they fall.
_FALLING = ("it", "tmp", "swp", "mem")


@dataclass
class Reservation:
    id: str
    start: float
    end: float
    slots: dict  # by host
    users: list  # and groups

    def admits(self, user):
        return user in self.users or grp.getgrgid(pwd.getpwnam(user).pw_gid).gr_name in self.users


class Cluster:
    def __init__(self, spool, numbers, runner):
        self.spool, self.numbers, self._runner = spool, numbers, runner
        self.settings = Settings()
        self.jobs = {}
        self.reservations = {}

    def listed(self):
        oldest = time.time() - self.settings.clean_period
        return [job for job in self.jobs.values() if job.forced or not job.finished or job.finished > oldest]

    def running(self, host=None):
        return [job for job in self.jobs.values() if job.process and (host is None or host.name in job.placement)]

    def used(self, host, counts=lambda job: True):
        return sum(job.placement[host.name] for job in self.running(host) if counts(job))

    def reserved_memory(self, host):
        return sum(job.reserved[host.name] for job in self.running(host))

    def _free_gpus(self, job, host):
        """Jobs do not share GPUs here, and those in use count against every model."""
        taken = sum(each.gpus_for(each.placement[host.name]) for each in self.running(host))
        return max(0, sum(job.gpu_model in (None, model) for model in host.gpus) - taken)

    def scheduling_load(self, host):
        return host.indices | {"mem": max(0, host.indices["mem"] - self.reserved_memory(host))}

    def past_threshold(self, host):
        load = self.scheduling_load(host)
        return [name for name, limit in host.load_sched.items()
                if (load[name] < limit if name in _FALLING else load[name] > limit)]

    def status(self, host):
        if host.status:
            return host.status
        if any(job.exclusive for job in self.running(host)):
            return "closed_Excl"
        if self.used(host) >= host.slots:
            return "closed_Full"
        return "closed_Busy" if self.past_threshold(host) else "ok"

    def release(self, reservation):
        for job in self.jobs.values():
            if job.reservation == reservation.id and not job.finished:
                job.reservation = None
        del self.reservations[reservation.id]

    def advance(self):
        now = time.time()
        for reservation in [each for each in self.reservations.values() if each.end <= now]:
            for job in self.jobs.values():
                if job.reservation == reservation.id and not job.finished:
                    sbatchd.terminate(job, "TERM_DEADLINE", self.settings.terminate_interval)
            self.release(reservation)
        self._dispatch(now)
        due = [moment for job in self.running() for moment in sbatchd.enforce_limits(job, now, self.settings)]
        due += [moment for each in self.reservations.values() for moment in (each.start, each.end) if moment > now]
        return min(due, default=None)

    def _dispatch(self, now):
        queues = {queue.name: queue for queue in self.settings.queues}
        waiting = [job for job in self.jobs.values() if job.phase == "PEND" and not job.forced]
        for job in sorted(waiting, key=lambda job: -queues[job.queue].priority):
            job.pending_reason = self._held_back(job, queues[job.queue], now)
            if job.pending_reason:
                continue
            placement, job.pending_reason = self._place(job, queues[job.queue], now)
            if placement:
                sbatchd.start(job, placement, self._runner, self.settings)

    def _held_back(self, job, queue, now):
        if not queue.status.endswith(":Active"):
            return "The queue is inactivated by the administrator"
        if queue.slots and sum(each.slots for each in [job, *self.running()] if each.queue == job.queue) > queue.slots:
            return "The queue has reached its job slot limit"
        if job.reservation and now < self.reservations[job.reservation].start:
            return "The advance reservation is not active yet"
        for name, total in self.settings.shared.items():
            if sum(each.requirement.usage.get(name, 0) for each in [job, *self.running()]) > total:
                return f"Job requirements for reserving resource ({name}) not satisfied"
        return None

    def _free_slots(self, job, host, now):
        def unused(reservation):
            return reservation.slots.get(host.name, 0) - self.used(host, lambda own: own.reservation == reservation.id)

        if job.reservation:
            return unused(self.reservations[job.reservation])
        return host.slots - self.used(host) - sum(unused(each) for each in self.reservations.values()
                                                  if each.start <= now)

    def _place(self, job, queue, now):
        """Gives the slots by host, or else the pending reason."""
        kind, tile = job.requirement.span or (None, None)
        placement, wanted, reasons = {}, job.slots, []
        for host in self.settings.hosts:
            free = self._free_slots(job, host, now)
            take = max(1, min(wanted, free)) if kind is None else wanted if kind == "hosts" else min(wanted, tile)
            if any(names and host.name not in names for names in (job.asked_hosts, queue.hosts)):
                reasons.append("Not specified in job submission")
            elif not job.requirement.accepts(host, any_type=bool(job.asked_hosts or job.reservation)):
                reasons.append("Job's resource requirements not satisfied")
            elif free < take or (job.exclusive and self.running(host)):
                reasons.append("Job slot limit reached")
            elif self.status(host) != "ok":
                reasons.append("Closed by LSF or its administrator")
            elif job.gpus_for(take) > self._free_gpus(job, host):
                reasons.append("Host does not have enough GPUs for the job")
            elif job.memory_for(take, not placement) > self.scheduling_load(host)["mem"]:
                reasons.append("Job requirements for reserving resource (mem) not satisfied")
            else:
                placement[host.name] = take
                if not (wanted := wanted - take):
                    return placement, None
        counts = {reason: reasons.count(reason) for reason in reasons}
        return None, "; ".join(f"{reason}: {count} host{'s' * (count > 1)}" for reason, count in counts.items()) \
            or "Not enough hosts to meet the job's spanning requirement"
