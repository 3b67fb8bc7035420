"""Using Slurm behind the service's back."""
import os
import re

import pytest

from clusters.slurm import SlurmCluster
from harness.waiting import eventually


def own_slurm(**settings):
    """The settings are those of scripts/clusters/slurm.sh."""
    return pytest.mark.parametrize("slurm", [settings], indirect=True, ids=["own"])


class Slurm(SlurmCluster):
    def __init__(self, **settings):
        self.script_environment = {**self.script_environment, **settings}

    def show(self, entity, name):
        """Times are in UTC."""
        text = self.run("env", "TZ=UTC", "scontrol", "show", entity, name)
        return dict(re.findall(r"(\S+?)=(\S*)", text))

    def understood(self, service, activity):
        return self.show("job", eventually(lambda: service.status(activity).get("JobID")))

    def sbatch(self, *options, commands="sleep 600"):
        return self.run("sbatch", "--parsable", "--output=/dev/null", *options,
                        input=f"#!/bin/sh\n{commands}\n").strip()

    def knows(self, job_id):
        return job_id in self.run("squeue", "--noheader", "--states=all", "--format=%i").split()

    def reservations(self):
        return re.findall(r"^ReservationName=(\S+)", self.run("scontrol", "show", "reservation"), re.MULTILINE)

    def set_node(self, name, state, reason="a test"):
        self.run("scontrol", "update", f"NodeName={name}", f"State={state}",
                 *([] if state == "RESUME" else [f"Reason={reason}"]))

    def signal(self, daemon, number):
        """Gives the daemon's pid."""
        pid = int((self.folder / f"cluster/run/{daemon}.pid").read_text())
        os.kill(pid, number)
        return pid
