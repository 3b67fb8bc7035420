"""A script asks Grid Engine for the same through gridgate as it does through qsub."""
import re

import pytest

from harness.waiting import eventually

UNITS = {"": 1, "M": 2**20, "G": 2**30}


def asked_of(cell, number):
    job = cell.understood(number)
    resources = dict(each.split("=") for each in job["hard resource_list"].split(","))
    amount, unit = re.fullmatch(r"(\d+)(\w?)", resources["h_vmem"]).groups()
    return {"name": job["job_name"], "queue": job.get("hard_queue_list"), "seconds": int(resources["h_rt"]),
            "memory": int(amount) * UNITS[unit], "slots": job.get("parallel environment", "1").split()[-1]}


@pytest.mark.parametrize("directives", ["-l h_rt=0:05:00,h_vmem=1G", "-pe smp 2 -l h_vmem=512M -l h_rt=90"])
def test_a_script_asks_for_the_same_as_through_qsub(cell, start_service, directives):
    service = start_service(cell.config.replace("virtual_free", "h_vmem"), cell.environment)
    queue = service.list("queues")[0]["QueueName"]
    script = f"#!/bin/sh\n#$ -N fit -q {queue} # where\n#$ {directives}\nsleep 600\n"
    activity = service.run("submit", "-", input=script).stdout.strip()
    ours = asked_of(cell, eventually(lambda: service.status(activity).get("JobID")))
    assert ours == asked_of(cell, cell.submit("-h", script=script))
