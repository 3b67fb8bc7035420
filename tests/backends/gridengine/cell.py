"""What these tests do to Grid Engine behind the service's back."""
import os
import signal
from contextlib import ExitStack
from pathlib import Path

from clusters.gridengine import GridEngineCluster
from harness.gate import has_gone
from harness.waiting import eventually


class Cell(GridEngineCluster):
    def __init__(self):
        self.changes = ExitStack()

    def reset(self):
        self.changes.close()
        super().reset()

    def change(self, command, undo):
        """Runs a command, and the other one after the test."""
        self.run(*command)
        self.changes.callback(self.run, *undo, check=False)

    def add(self, kind, name, text):
        """Adds an object, such as an rqs or a prj, until the test ends."""
        (self.folder / "object").write_text(text)
        self.change(["qconf", f"-A{kind}", self.folder / "object"], ["qconf", f"-d{kind}", name])

    def quota(self, name, rule):
        self.add("rqs", name, f"{{\nname {name}\nenabled TRUE\nlimit {rule}\n}}\n")

    def submit(self, *options, script="sleep 600"):
        """The number of a job that the service knows nothing of."""
        return self.run("qsub", "-terse", "-o", "/dev/null", "-j", "y", *options, input=script).strip().split(".")[0]

    def understood(self, number):
        """What `qstat -j` says of a job."""
        pairs = (line.partition(":") for line in self.run("qstat", "-j", number).splitlines())
        return {key.strip(): value.strip() for key, _, value in pairs}

    def reservation(self, number):
        """What `qrstat -ar` says of a reservation."""
        pairs = (line.partition(" ") for line in self.run("qrstat", "-ar", number).splitlines())
        return {key: value.strip() for key, _, value in pairs}

    def kill(self, daemon):
        """Kills sge_qmaster or sge_execd. It is started again after the test, if not before."""
        pid = int((self.folder / f"cluster/{daemon}.pid").read_text())
        os.kill(pid, signal.SIGKILL)
        eventually(lambda: has_gone(pid))
        self.changes.callback(self.restart)

    def process_of(self, number, file="pid"):
        """A running job's shepherd, or with "job_pid" its wrapper."""
        path, = self.folder.glob(f"cluster/execd/*/active_jobs/{number}.1/{file}")
        return int(path.read_text())

    def crash_host_of(self, number):
        """Ends the execd, and the shepherd and processes of one job, as a power cut would."""
        shepherd, wrapper = self.process_of(number), self.process_of(number, "job_pid")
        self.kill("sge_execd")
        os.kill(shepherd, signal.SIGKILL)
        os.killpg(wrapper, signal.SIGKILL)
        await_reaping(shepherd)


def await_reaping(shepherd):
    """A new execd looks at a shepherd that it finds, even a zombie, only once a minute."""
    eventually(lambda: not Path(f"/proc/{shepherd}").exists())


def assignments(text):
    return dict(term.split("=", 1) for term in text.split(","))


def listed(service, number):
    """A job's JobInfo, once the service lists it."""
    return eventually(lambda: service.list("jobs", "--name", number))[0]
