"""What the server keeps: jobs and reservations."""
import re
import time
from collections import Counter
from dataclasses import dataclass, field

from .errors import PbsError
from .resources import Request, consumed
from .settings import SERVER, Settings

FIVE_YEARS = 5 * 365 * 86400  # what the scheduler assumes of a job with no walltime


@dataclass(eq=False)
class Placed:
    id: str
    owner: str
    request: Request
    created: float = field(default_factory=time.time, kw_only=True)
    vnodes: list = field(default_factory=list, kw_only=True)  # one for each chunk
    overrides: dict = field(default_factory=dict, kw_only=True)

    def uses(self, vnode):
        chunks = (chunk for chunk, own in zip(self.request.chunks, self.vnodes) if own.name == vnode.name)
        return sum((Counter(consumed(chunk)) for chunk in chunks), Counter())

    @property
    def placement(self):
        return "+".join(f"({vnode.name}:ncpus={chunk['ncpus']})"
                        for chunk, vnode in zip(self.request.chunks, self.vnodes))


@dataclass(eq=False)
class Job(Placed):
    queue: str
    options: dict  # qsub's, by letter
    variables: dict
    script: str
    state: str = "Q"
    holds: set = field(default_factory=set)
    comment: str = None
    process: object = None
    started: float = None
    ended: float = None
    suspended: float = None
    idle: float = 0  # seconds for which it has been suspended
    resumes: bool = False
    kill_at: float = None
    terminated: bool = False
    reruns: bool = False
    own_status: int = None
    lost: bool = False
    moved: bool = False
    exit_status: int = None
    array: str = None  # the id of the array whose subjob it is
    index: int = None

    @property
    def planned_seconds(self):
        return self.request.seconds("walltime") or FIVE_YEARS

    def walltime_used(self, now):
        return (self.suspended or self.ended or now) - self.started - self.idle


@dataclass(eq=False)
class Reservation(Placed):
    name: str
    start: float
    end: float
    users: list

    @property
    def queue(self):
        return self.id.partition(".")[0]

    @property
    def is_confirmed(self):
        return bool(self.vnodes)

    def is_running(self):
        return self.is_confirmed and self.start <= time.time()


class Complex:
    def __init__(self, spool, numbers, runner):
        self.spool, self.numbers, self.runner = spool, numbers, runner
        self.settings = Settings()
        self.jobs = []
        self.reservations = {}  # by queue

    def unfinished(self):
        return [job for job in self.jobs if job.state != "F"]

    def running(self):
        return [job for job in self.jobs if job.state == "R"]

    def subjobs(self, array):
        """Nothing once all of them have finished."""
        own = [job for job in self.jobs if array and job.array == array]
        return own if any(job.state != "F" for job in own) else []

    def job(self, name, historical=False, if_finished="Job has finished {}"):
        if not (match := re.fullmatch(r"(\d+(?:\[\d*\])?)(?:\.([\w.-]+))?", name)):
            raise PbsError(f"illegally formed job identifier: {name}", 1)
        if match[2] not in (None, SERVER, SERVER.partition(".")[0]):
            raise PbsError(f"cannot connect to server {match[2]} (errno=15008)", 255)
        full = f"{match[1]}.{SERVER}"
        found = next((job for job in self.jobs if job.id == full), None)
        if not found or (found.state == "F" and not self.settings.job_history_enable) \
                or (found.moved and not historical):
            raise PbsError(f"Unknown Job Id {full}", 15001)
        if found.state == "F" and not historical:
            raise PbsError(if_finished.format(full), 15139)
        return found

    def reservation(self, name):
        queue, _, server = name.partition(".")
        if queue not in self.reservations or server not in ("", SERVER):
            raise PbsError(f"Unknown Reservation Id {name}", 15082)
        return self.reservations[queue]
