"""Puts the background process together."""
import itertools
import sys
from functools import partial
from pathlib import Path

from ..machinery.server import Server
from . import badmin, bhosts, bjobs, bqueues, brsvadd, brsvs, bsub, chatter, job_control, lim
from .cluster import Cluster
from .controls import Controls
from .syntax import Failure, complain

COMMANDS = {
    "bsub": bsub.bsub, "bjobs": bjobs.bjobs, "bqueues": bqueues.bqueues,
    "bkill": job_control.bkill, "bstop": job_control.bstop, "bresume": job_control.bresume,
    "brequeue": job_control.brequeue, "badmin": badmin.badmin,
    "bhosts": bhosts.bhosts, "lshosts": lim.lshosts, "lsload": lim.lsload,
    "brsvadd": brsvadd.brsvadd, "brsvdel": brsvadd.brsvdel, "brsvmod": brsvadd.brsvmod, "brsvs": brsvs.brsvs,
}


def _perform(command, cluster, call):
    try:
        command(cluster, call)
    except Failure as failure:
        complain(call, *failure.args)


class Scheduler:
    def __init__(self, spool, numbers, runner):
        cluster = Cluster(spool, numbers, runner)
        self.commands = {name: partial(_perform, command, cluster) for name, command in COMMANDS.items()}
        self.controls = Controls(cluster)
        self.advance = cluster.advance
        self.fail = partial(chatter.fail, cluster)
        self.add_noise = partial(chatter.add_noise, cluster)


if __name__ == "__main__":
    Server(partial(Scheduler, Path(sys.argv[1]).parent, itertools.count(101))).serve(sys.argv[1])
