"""Asking HTCondor itself, and giving it jobs that gridgate knows nothing of."""
import shutil

import pytest

from harness.documents import text
from harness.waiting import eventually

ONE_PARTITIONABLE_SLOT = "SLOT_TYPE_1 = 100%\nNUM_SLOTS_TYPE_2 = 0"
STATIC_SLOTS = "NUM_SLOTS_TYPE_1 = 0\nNUM_SLOTS_TYPE_2 = 4"
NO_MACHINE_SUITS = "<x:NodeProperties><x:NodeProperty>missing</x:NodeProperty></x:NodeProperties>"


def pool_with(**configurations):
    return pytest.mark.parametrize("pool", configurations.values(), ids=configurations.keys(), indirect=True)


def native(*lines):
    return "<x:NativeSpecification>" + text("\n".join(lines)) + "</x:NativeSpecification>"


def job_id(service, activity):
    return eventually(lambda: service.status(activity).get("JobID"))


def ad_of(pool, service, activity):
    ad, = pool.ads("condor_q", job_id(service, activity))
    return ad


def submit_outside(pool, *lines, count=1):
    """The ids of jobs that sleep."""
    description = ["executable = /bin/sleep", "arguments = 600", "should_transfer_files = NO", *lines, f"queue {count}"]
    cluster = pool.run("condor_submit", "-terse", "-", input="\n".join(description) + "\n").split(".")[0]
    return [f"{cluster}.{process}" for process in range(count)]


def precede(pool, folder, program, commands):
    """Puts a script in `folder`, for bin_dir, that runs these shell commands and then the real program."""
    real = shutil.which(program, path=pool.environment["PATH"])
    (folder / program).write_text(f'#!/bin/sh\n{commands}\nexec {real} "$@"\n')
    (folder / program).chmod(0o755)
