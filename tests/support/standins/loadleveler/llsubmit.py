"""llsubmit [-q] file|-"""
import os
from pathlib import Path

from ..machinery.call import Refusal
from ..machinery.flags import NOTHING
from .step import Step
from .syntax import misuse, options

NOT_SUBMITTED = "2512-051 This job has not been submitted to LoadLeveler."


def _script(call, name):
    if name == "-":
        return call.input
    path = Path(call.directory, name)
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        raise Refusal(f'2512-906 Unable to open the job command file "{name}".')
    return os.fsdecode(path.read_bytes())


def _bind(cluster, step):
    if not (reservation := cluster.reservation(step.requested_reservation)):
        raise Refusal(f"2512-907 The reservation {step.requested_reservation} does not exist.")
    if not reservation.admits(step.owner, step.group):
        raise Refusal(f"2512-908 {step.owner} is not allowed to use the reservation {reservation.id}.")
    step.reservation = reservation.id


def submit(cluster, call, name):
    try:
        if call.privileged:
            raise Refusal("2512-909 Jobs cannot be submitted with user or group id 0.")
        number = next(cluster.numbers)
        step = Step(number, _script(call, name), cluster.spool / f"job.{number}", call, cluster.settings)
        if step.requested_reservation:
            _bind(cluster, step)
    except ValueError as error:
        raise Refusal(f"2512-910 Error in the job command file: {error}.", NOT_SUBMITTED) from None
    except Refusal as refusal:
        raise Refusal(*refusal.args, NOT_SUBMITTED) from None
    step.path.write_bytes(os.fsencode(step.script))
    step.path.chmod(0o700)
    cluster.steps.append(step)
    return step


def llsubmit(cluster, call):
    flags, names = options(call, {"-q": NOTHING})
    if len(names) != 1:
        raise misuse("one job command file is needed")
    step = submit(cluster, call, names[0])
    if "-q" not in flags:
        if names == ["-"]:
            call.warn(f'Stdin job command file written to "{step.path}".')
        call.say(f'llsubmit: The job "{step.job}" has been submitted.')
