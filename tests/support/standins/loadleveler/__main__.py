"""Puts the background process together."""
import itertools
import sys
from functools import partial
from pathlib import Path

from ..machinery.server import Server
from . import chatter, llclass, llctl, llmkres, llq, llqres, llstatus, llsubmit, step_control
from .cluster import Cluster
from .controls import Controls

COMMANDS = {
    "llsubmit": llsubmit.llsubmit, "llq": llq.llq, "llstatus": llstatus.llstatus, "llclass": llclass.llclass,
    "llcancel": step_control.llcancel, "llhold": step_control.llhold, "llpreempt": step_control.llpreempt,
    "llmkres": llmkres.llmkres, "llrmres": llmkres.llrmres, "llqres": llqres.llqres, "llctl": llctl.llctl,
    "llchres": llmkres.llchres,
}


class Scheduler:
    def __init__(self, spool, numbers, runner):
        cluster = Cluster(spool, numbers, runner)
        self.commands = {name: partial(command, cluster) for name, command in COMMANDS.items()}
        self.controls = Controls(cluster)
        self.advance = cluster.advance
        self.fail = chatter.fail
        self.add_noise = partial(chatter.add_noise, cluster)


if __name__ == "__main__":
    Server(partial(Scheduler, Path(sys.argv[1]).parent, itertools.count(1))).serve(sys.argv[1])
