"""What a site's administrator decides."""
from dataclasses import dataclass, field

SERVER = "front.cluster.example"


@dataclass
class Vnode:
    name: str
    ncpus: int = 2
    mem: int = 4096  # megabytes
    host: str = None  # the vnode's own name, unless its host has several
    state: str = None  # as printed; None follows the jobs on it
    comment: str = None
    resources: dict = field(default_factory=dict)  # the site's own: numbers are consumed, and text is matched

    @property
    def available(self):
        return {"arch": "linux", "host": self.host or self.name, "mem": self.mem << 20, "ncpus": self.ncpus,
                "vnode": self.name, **self.resources}


@dataclass
class Queue:
    name: str
    walltime: int = None  # seconds: the most that a job may ask for, and so also the default
    enabled: bool = True
    started: bool = True
    attributes: dict = field(default_factory=dict)  # others, which are only listed


@dataclass
class Settings:
    vnodes: list = field(default_factory=lambda: [Vnode("node1"), Vnode("node2")])
    queues: list = field(default_factory=lambda: [Queue("workq"), Queue("short", 600)])  # the first is the default
    server_resources: dict = field(default_factory=dict)  # consumed by whole jobs
    job_history_enable: bool = False
    scheduling: bool = True
    kill_delay: float = 1.0  # seconds from SIGTERM to SIGKILL; 0 sends only SIGKILL. Each qdel starts it anew.
    max_queued: int = None
    max_array_size: int = 10000
    operator: bool = True  # whether the caller is one
    manager: bool = True  # likewise, if it is an operator
    query_other_jobs: bool = True
    resv_enable: bool = True
    keeps_undecided: bool = False  # whether a request outlives a negative -I, which the manual rules out
    old: bool = False  # whether qstat wraps in spite of -w, and limits have no exit statuses of their own
    noise: bool = False
