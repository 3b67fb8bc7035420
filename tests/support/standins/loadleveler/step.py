"""A job's only step: what it asks for, and how far it has got."""
import os
import pwd
import time

from ..machinery.runner import Launch
from . import jobfile, limits
from .grouping import grouping
from .requirements import Requirements
from .settings import DEFAULT_CLASS, DEFAULT_GROUP, DOMAIN, FULL_HOST, HOST

_ACCOUNT = pwd.getpwuid(os.getuid())
# Backfill needs an end for every step, so one without a limit is planned as if it had this.
_PLANNED_SECONDS = 1800


class Step:
    """Raises ValueError for a job command file that LoadLeveler refuses."""

    def __init__(self, number, script, path, call, settings):
        self.number, self.script, self.path = number, script, path
        self.owner, self.umask = call.user, call.umask
        self.job, self.id = f"{FULL_HOST}.{number}", f"{HOST}.{number}.0"
        self.keywords = jobfile.read(script, {
            "jobid": str(number), "cluster": str(number), "stepid": "0", "process": "0", "job_name": self.job,
            "step_name": "0", "host": HOST, "hostname": FULL_HOST, "domain": DOMAIN, "schedd_host": HOST,
            "user": call.user, "home": _ACCOUNT.pw_dir, "class": DEFAULT_CLASS, "executable": str(path)})
        self._read_names(call)
        self._read_needs(settings)
        self._read_limits(call, settings)

        hold = self.keywords.get("hold", "").lower()
        self.user_hold, self.system_hold = hold in ("user", "usersys"), hold in ("system", "usersys")
        self.phase = "I"  # the state's code, apart from holds
        self.forced = None
        self.gone = False
        self.reservation = None
        self.queued, self.dispatched, self.completed = time.time(), None, None
        self.placement = {}  # tasks by host
        self.process = None
        self.runs = 0
        self.wait_status = None
        self.note = ""
        self.alarms = []  # (time, signal, note)
        self.suspended = None

    def _read_names(self, call):
        value = self.keywords.get
        self.job_name, self.name = value("job_name", self.job), value("step_name", "0")
        self.group = value("group", DEFAULT_GROUP)
        self.requested_reservation = value("ll_res_id") or call.environment.get("LL_RES_ID")
        self.environment = jobfile.environment(value("environment", ""), call.environment)
        self.directory = os.path.join(call.directory, value("initialdir", call.directory))
        if not os.path.isdir(self.directory):
            raise ValueError(f'the initialdir "{self.directory}" does not exist')
        for name in self.keywords.keys() & {"shell", "executable"}:
            if not os.access(os.path.join(self.directory, value(name)), os.X_OK):
                raise ValueError(f'the {name} "{value(name)}" cannot be run')

    def _read_needs(self, settings):
        value = self.keywords.get
        self.parallel = value("job_type", "serial").lower() != "serial"
        self.exclusive = value("node_usage", "").lower() == "not_shared"
        self.nodes, self.spread = grouping(self.keywords)
        self.per_node = limits.resources(value("node_resources", ""))
        self.per_task = limits.resources(value("resources", ""))
        if both := self.per_node.keys() & self.per_task.keys():
            raise ValueError(f"{min(both)} is in both resources and node_resources")
        if "ConsumableCpus" not in self.per_node:
            self.per_task.setdefault("ConsumableCpus", 1)
        for name in self.per_node | self.per_task:
            if not any(name in machine.consumables for machine in settings.machines):
                raise ValueError(f'the resource "{name}" is not defined')
        Requirements(value("preferences", ""))
        written, submitting = value("requirements", ""), settings.machines[0]
        named = Requirements(written).names
        defaults = [f'({name} == "{default}")'
                    for name, default in (("Arch", submitting.arch), ("OpSys", submitting.os))
                    if name.lower() not in named]
        self.requirements = " && ".join(([f"({written})"] if written else []) + defaults)
        self.accepts = Requirements(self.requirements).accepts

    def _read_limits(self, call, settings):
        self.job_class = self.keywords.get("class", DEFAULT_CLASS)
        ceilings = {each.name: each.wall_clock_limit for each in settings.classes}
        if self.job_class not in ceilings:
            raise ValueError(f'the class "{self.job_class}" is not valid for this user')
        self.limits = {name: limits.limit(name, text) for name, text in self.keywords.items() if name in limits.LIMITS}
        hard, soft = self.limits.get("wall_clock_limit", (None, None))
        if ceiling := ceilings[self.job_class]:
            if hard and hard > ceiling:
                call.warn("2512-903 The wall_clock_limit is lowered to that of the class.")
            hard, soft = min(hard or ceiling, ceiling), min(soft or ceiling, ceiling)
        self.limits["wall_clock_limit"] = hard, soft
        self.planned_seconds = hard or _PLANNED_SECONDS

    @property
    def state(self):
        holds = "H" * self.user_hold + "S" * self.system_hold
        return self.forced or (holds if holds and self.phase == "I" else self.phase)

    @property
    def waiting(self):
        return self.state == "I" and not self.forced

    def uses(self, host, resource):
        tasks = self.placement.get(host, 0)
        return tasks and tasks * self.per_task.get(resource, 0) + self.per_node.get(resource, 0)

    @property
    def shell(self):
        return self.keywords.get("shell", "/bin/sh")

    def launch(self):
        value = self.keywords.get
        if "executable" in self.keywords:
            program = [os.path.join(self.directory, value("executable"))]
        elif "shell" not in self.keywords and self.script.startswith("#!"):
            program = [str(self.path)]
        else:
            program = [self.shell, str(self.path)]
        streams = [value(name, "/dev/null") for name in ("input", "output", "error")]
        environment = {
            "PATH": "/usr/bin:/bin", "HOME": _ACCOUNT.pw_dir, "USER": self.owner, "LOGNAME": self.owner,
            "SHELL": self.shell, **self.environment,
            "LOADLBATCH": "yes", "LOADL_ACTIVE": "5.1.0.0", "LOADL_JOB_NAME": self.job_name,
            "LOADL_STEP_ID": f"{self.job}.0", "LOADL_STEP_NAME": self.name, "LOADL_STEP_OWNER": self.owner,
            "LOADL_STEP_CLASS": self.job_class, "LOADL_STEP_GROUP": self.group, "LOADL_STEP_INITDIR": self.directory,
            "LOADL_STEP_TYPE": "PARALLEL" if self.parallel else "SERIAL", "LOADL_STEP_ACCT": value("account_no", ""),
            **dict(zip(("LOADL_STEP_IN", "LOADL_STEP_OUT", "LOADL_STEP_ERR"), streams))}
        if self.parallel:
            environment["LOADL_TOTAL_TASKS"] = str(sum(self.placement.values()))
            environment["LOADL_PROCESSOR_LIST"] = "".join(f"{host} " * n for host, n in self.placement.items())
        kernel = {limits.LIMITS[name][1]: pair for name, pair in self.limits.items()}
        kernel.pop(None)
        return Launch(program + value("arguments", "").split(), environment, self.directory, self.umask, *streams,
                      self.runs > 0, kernel)
