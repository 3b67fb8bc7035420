"""Puts the background process together."""
import itertools
import sys
from functools import partial
from pathlib import Path

from ..machinery.server import Server
from . import job_control, pbsnodes, qstat, qsub, reservation_commands, scheduler
from .complex import Complex
from .controls import Controls
from .errors import PbsError
from .settings import SERVER

COMMANDS = {
    "qsub": qsub.qsub, "qstat": qstat.qstat, "pbsnodes": pbsnodes.pbsnodes,
    "qdel": job_control.qdel, "qhold": job_control.qhold, "qrls": job_control.qrls, "qsig": job_control.qsig,
    "qrerun": job_control.qrerun,
    "pbs_rsub": reservation_commands.pbs_rsub, "pbs_rstat": reservation_commands.pbs_rstat,
    "pbs_rdel": reservation_commands.pbs_rdel, "pbs_ralter": reservation_commands.pbs_ralter,
}
CANNOT_CONNECT = {
    "qdel": "Couldn't connect to cluster: {1}",
    "pbs_rstat": "{0}: cannot connect to server (errno=15010)",
    "pbsnodes": "{0}: cannot connect to server {1}, error=15010",
}


class Scheduler:
    def __init__(self, spool, numbers, runner):
        self._pbs = Complex(spool, numbers, runner)
        self.commands = {name: partial(self._perform, command) for name, command in COMMANDS.items()}
        self.controls = Controls(self._pbs)
        self.advance = partial(scheduler.advance, self._pbs)

    def _perform(self, command, call):
        if call.arguments == ["--version"]:
            return call.say("pbs_version = 23.06.06")
        try:
            command(self._pbs, call)
        except PbsError as error:
            error.report(call)

    @staticmethod
    def fail(call, fault):
        if fault == "filter_rejects":
            return call.fail("your project has no allocation left")
        call.errors.append("Connection refused")
        words = CANNOT_CONNECT.get(call.command, "{0}: cannot connect to server {1} (errno=15010)")
        call.errors.append(words.format(call.command, SERVER))
        call.status = 255

    def add_noise(self, call):
        if self._pbs.settings.noise:
            call.errors.insert(0, "NOTICE: the scratch file system is purged every 30 days")


if __name__ == "__main__":
    Server(partial(Scheduler, Path(sys.argv[1]).parent, itertools.count(1))).serve(sys.argv[1])
