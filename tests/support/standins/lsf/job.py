"""A job: what it asks for, and how far it has got."""
import os
import pwd
import re
import resource
import time

from ..machinery.runner import Launch
from .resreq import Requirement
from .syntax import megabytes

_ACCOUNT = pwd.getpwuid(os.getuid())


def _minutes(text, limit):
    if text is None:
        return None
    if not (match := re.fullmatch(r"(?:([0-9]+):)?([0-9]+)", text)) or not int(match[1] or 0) + int(match[2]):
        raise ValueError(f"{text}: Bad {limit} specification")
    return int(match[1] or 0) * 60 + int(match[2])


class Job:
    """Raises ValueError for a job that LSF refuses."""

    def __init__(self, number, options, path, call, settings, index=0):
        self.number, self.index, self.options, self.path = number, index, options, path
        self.id = f"{number}[{index}]" if index else number
        self.user, self.umask, self.environment = call.user, call.umask, call.environment
        self.directory = os.path.join(call.directory, options.get("-cwd", ""))
        self.name = options.get("-J", call.input.strip().replace("\n", ";"))
        if index:
            self.name = f"{self.name.partition('[')[0]}[{index}]"
        elif "[" in options.get("-J", ""):
            raise ValueError("Bad job name")
        self.reservation = options.get("-U")
        self.exclusive = "-x" in options
        self._read_queue(settings)
        self._read_needs(settings)
        self._read_gpus(settings)

        self.phase = "PSUSP" if "-H" in options else "PEND"
        self.forced = None
        self.requeued_to = "PEND"
        self.pending_reason = "New job is waiting for scheduling"
        self.submitted, self.started, self.finished, self.stopped = time.time(), None, None, None
        self.placement = {}  # slots by host
        self.process = None
        self.runs = 0
        self.cpu_used = self.memory_used = 0
        self.exit_code = self.exit_reason = None
        self.alarms = []  # (time, signal, reason)

    def _read_queue(self, settings):
        name = self.options.get("-q", settings.queues[0].name).split()[0]  # it tries only a list's first
        if not (queue := next((each for each in settings.queues if each.name == name), None)):
            raise ValueError(f"{name}: No such queue")
        if queue.status.startswith("Closed"):
            raise ValueError(f"{name}: Queue has been closed")
        self.queue = name
        self.cpu_limit = _minutes(self.options.get("-c"), "CPULIMIT")
        self.run_limit = _minutes(self.options.get("-W"), "RUNLIMIT") or queue.run_limit
        if queue.run_limit and self.run_limit > queue.run_limit:
            raise ValueError("RUNLIMIT: Cannot exceed queue's hard limit(s)")

    def _read_needs(self, settings):
        if not re.fullmatch("[1-9][0-9]*", self.options.get("-n", "1")):
            raise ValueError("Bad argument for option -n")
        self.slots = int(self.options.get("-n", "1"))
        if self.slots > sum(host.slots for host in settings.hosts):
            raise ValueError("Too many processors requested")
        self.asked_hosts = self.options.get("-m", "").split()
        for name in set(self.asked_hosts) - {host.name for host in settings.hosts}:
            raise ValueError(f"{name}: Bad host name, host group name or cluster name")
        self.requirement = Requirement(self.options.get("-R", []), settings)
        self._memory_per = settings.memory_per
        self.memory_limit, self.limit_is_hard = None, self.options.get("-M", "").endswith("!")
        if "-M" in self.options:
            each = megabytes(self.options["-M"].removesuffix("!"), settings.unit_for_limits or "KB")
            self.memory_limit = each * (self.slots if settings.memory_per == "slot" else 1)

    def _read_gpus(self, settings):
        terms = dict(term.split("=", 1) for term in self.options.get("-gpu", "num=0").split(":"))
        number = re.fullmatch(r"([0-9]+)(/task|/host)?", terms.get("num", "1"))
        if not number or terms.keys() - {"num", "gmodel", "mode", "j_exclusive", "mps"}:
            raise ValueError("Bad GPU requirement syntax")
        self._gpus, self.gpu_model = int(number[1]), terms.get("gmodel")
        self._gpus_are_per_task = number[2] == "/task" or (not number[2] and settings.memory_per == "slot")

    def gpus_for(self, slots):
        return self._gpus * (slots if self._gpus_are_per_task else 1)

    @property
    def state(self):
        return self.forced or self.phase

    def memory_for(self, slots, is_first_host):
        """The megabytes that it reserves on a host where it has that many slots."""
        share = {"slot": slots, "host": 1, "job": int(is_first_host)}[self._memory_per]
        return self.requirement.usage.get("mem", 0) * share

    @property
    def reserved(self):
        return {host: self.memory_for(slots, place == 0) for place, (host, slots) in enumerate(self.placement.items())}

    def launch(self):
        directory = self.directory if os.path.isdir(self.directory) else "/tmp"
        output = self.options.get("-o", "/dev/null").replace("%J", str(self.id))
        error = self.options.get("-e", output).replace("%J", str(self.id))
        environment = {
            **self.environment, "HOME": _ACCOUNT.pw_dir, "USER": self.user, "LSB_JOBID": str(self.number),
            "LSB_JOBINDEX": str(self.index), "LSB_JOBNAME": self.name, "LSB_QUEUE": self.queue,
            "LSB_DJOB_NUMPROC": str(self.slots),
            "LSB_MCPU_HOSTS": "".join(f"{host} {slots} " for host, slots in self.placement.items())}
        if self.index:
            environment |= {"LSB_JOBINDEX_END": self.options["-J"].rpartition("-")[2][:-1], "LSB_JOBINDEX_STEP": "1"}
        limits = {resource.RLIMIT_CPU: (self.cpu_limit * 60,) * 2} if self.cpu_limit else {}
        program = [str(self.path)] if self.path.read_bytes().startswith(b"#!") else ["/bin/sh", str(self.path)]
        return Launch(program, environment, directory, self.umask, "/dev/null", output, error, True, limits)
