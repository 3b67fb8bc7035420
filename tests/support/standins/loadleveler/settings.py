"""What a site's administrator decides."""
from dataclasses import dataclass, field

HOST, DOMAIN = "front", "cluster.example"
FULL_HOST = f"{HOST}.{DOMAIN}"
DEFAULT_CLASS, DEFAULT_GROUP = "No_Class", "No_Group"


@dataclass
class Machine:
    name: str
    cpus: int = 2
    memory: int = 4096  # megabytes
    arch: str = "AMD64"
    os: str = "Linux2"
    features: list = ()
    state: str = None  # the startd's state as printed; None follows the steps on the machine
    load: float = 0.0
    swap: int = 2097152  # kilobytes
    disk: int = 10485760  # kilobytes
    resources: dict = field(default_factory=dict)  # the site's own consumables

    @property
    def usable(self):
        return self.state in (None, "Idle", "Run", "Running")

    @property
    def down(self):
        return self.state == "Down"

    @property
    def consumables(self):
        return {"ConsumableCpus": self.cpus, "ConsumableMemory": self.memory,
                "ConsumableVirtualMemory": self.swap // 1024, **self.resources}

    def is_called(self, name):
        short = self.name.partition(".")[0]
        return name in (self.name, short, f"{short}.{DOMAIN}")


@dataclass
class JobClass:
    name: str
    wall_clock_limit: int = None  # seconds: the default, and the most that a step gets
    maxjobs: int = -1
    comment: str = ""
    priority: int = 0


@dataclass
class Settings:
    # A step that names no Arch or OpSys asks for those of the first machine, which stands for the submitting one.
    machines: list = field(default_factory=lambda: [Machine("node1"), Machine("node2")])
    classes: list = field(default_factory=lambda: [JobClass(DEFAULT_CLASS), JobClass("short", 600)])
    consumables: bool = True  # whether llstatus shows them
    setup_time: int = 0  # seconds for which a reservation takes its nodes before it starts
    preemption: bool = True
    noise: bool = False
    administrator: bool = True  # whether the caller is one
    reservations: bool = True  # whether the caller may make them
    cancel_grace: float = 1.0  # seconds from SIGTERM to SIGKILL; 0 sends only SIGKILL
    unknown_codes: list = ()  # format codes that this version of llq lacks
