"""bsub [option ...] <script, or bsub [option ...] command. The #BSUB lines of a command's file are not read."""
import os
import re
import shlex

from .job import Job
from .syntax import complain

_FLAGS = ("-x", "-r", "-rn", "-H", "-N", "-B")
_WITH_VALUE = ("-J", "-Jd", "-P", "-q", "-U", "-W", "-c", "-n", "-R", "-M", "-m", "-cwd", "-o", "-e", "-G", "-sp",
               "-gpu")


def _options(words):
    given = {}
    while words:
        name = words.pop(0)
        if name in given and name != "-R":
            raise ValueError(f"{name}: The option is given twice")
        if name in _FLAGS:
            given[name] = True
        elif name not in _WITH_VALUE:
            raise ValueError(f"{name}: Illegal option")
        elif not words or not words[0]:
            raise ValueError(f"{name}: The option requires an argument")
        else:
            given[name] = [*given.get(name, []), words.pop(0)] if name == "-R" else words.pop(0)
    if {"-r", "-rn"} <= given.keys():
        raise ValueError("-r and -rn exclude each other")
    return given


def _embedded(script):
    """Any line may be one, wherever it is."""
    lines = [line.strip()[1:].strip() for line in script.split("\n") if line.strip().startswith("#")]
    return [word for line in lines if line.startswith("BSUB") for word in shlex.split(line[4:], comments=True)]


def _check_reservation(cluster, job):
    if not (reservation := cluster.reservations.get(job.reservation)):
        raise ValueError(f"{job.reservation}: The specified reservation does not exist")
    if not reservation.admits(job.user):
        raise ValueError(f"{job.reservation}: User cannot use the reservation")
    if set(job.asked_hosts) - reservation.slots.keys():
        raise ValueError("The specified hosts do not belong to the reservation")
    if job.slots > sum(reservation.slots.values()):
        raise ValueError("Too many processors requested")


def submit(cluster, call):
    if call.privileged:
        raise ValueError("User permission denied")
    arguments = list(call.arguments)
    if arguments[-2:-1] == ["/bin/sh"]:
        arguments, call.input = arguments[:-2], f"exec {shlex.join(arguments[-2:])}\n"
    if not call.input.strip():
        raise ValueError("No command is specified")
    number = next(cluster.numbers)
    options = _options(_embedded(call.input)) | _options(arguments)
    array = re.fullmatch(r"[^][]+\[1-(\d+)\]", options.get("-J", ""))
    if array and int(array[1]) > cluster.settings.max_job_array_size:
        raise ValueError("Job array index too large")
    jobs = [Job(number, options, cluster.spool / f"job.{number}", call, cluster.settings, index)
            for index in (range(1, int(array[1]) + 1) if array else [0])]
    job = jobs[0]
    if job.reservation:
        _check_reservation(cluster, job)
    job.path.write_bytes(os.fsencode(call.input))
    job.path.chmod(0o700)
    cluster.jobs |= {each.id: each for each in jobs}
    return job


def refuse(cluster, call, why):
    complain(call, f"{why}. Job not submitted.")
    call.status = cluster.settings.refusal_status


def bsub(cluster, call):
    try:
        job = submit(cluster, call)
    except ValueError as error:
        return refuse(cluster, call, error)
    call.say(f"Job <{job.number}> is submitted to {'' if '-q' in job.options else 'default '}queue <{job.queue}>.")
