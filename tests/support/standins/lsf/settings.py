"""What a site's administrator decides. Sizes are in megabytes."""
from dataclasses import dataclass, field

IDLE_LOAD = {"r15s": 0.0, "r1m": 0.0, "r15m": 0.0, "ut": 0.0, "pg": 0.0, "io": 0, "ls": 0, "it": 12, "tmp": 20480,
             "swp": 2048, "mem": 3072}


@dataclass
class Host:
    name: str
    slots: int = 2
    type: str = "X86_64"
    maxmem: int = 4096
    maxswp: int = 2048
    resources: list = ()  # the Boolean ones
    gpus: list = ()  # the model of each
    load: dict = field(default_factory=dict)  # where it differs from IDLE_LOAD, and external indices
    load_sched: dict = field(default_factory=dict)
    status: str = None  # as bhosts prints it; None follows the jobs and the load
    comment: str = ""

    @property
    def indices(self):
        return IDLE_LOAD | self.load

    @property
    def has_lim(self):
        return self.status not in ("unavail", "closed_LIM")


@dataclass
class Queue:
    name: str
    priority: int = 30
    run_limit: int = None  # minutes: the default, and the most that a job may ask for
    slots: int = None
    status: str = "Open:Active"
    hosts: list = ()  # all, if there are none


@dataclass
class Settings:
    # The first host's type stands for the submitting one's, and the first queue is the default.
    hosts: list = field(default_factory=lambda: [Host("node1"), Host("compute-with-a-long-name-2")])
    queues: list = field(default_factory=lambda: [Queue("normal"), Queue("short", 35, 10)])
    shared: dict = field(default_factory=dict)  # amounts of the cluster's numeric resources
    unit_for_limits: str = None  # LSF_UNIT_FOR_LIMITS
    memory_per: str = "host"  # how rusage[mem] is counted. -M is for each slot if it is, and else for the job.
    display_year: bool = False
    clean_period: float = 3600
    max_job_array_size: int = 1000
    minute: float = 60  # seconds of a run limit's minute, which spares a test the wait
    terminate_interval: float = 0.5  # seconds between the signals that end a job
    administrator: bool = True  # whether the caller is one
    refusal_status: int = 255  # of bsub
    unknown_fields: list = ()  # that this fix pack's bjobs lacks
    noise: bool = False
