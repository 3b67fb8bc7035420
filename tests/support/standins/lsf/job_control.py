"""bkill, bstop, bresume and brequeue [-H]: job_ID ..."""
import re

from ..machinery.flags import NOTHING
from . import sbatchd
from .syntax import Failure, complain, options


def _jobs(cluster, call, switches=()):
    """Those that the caller may act on. 0 stands for all of the caller's."""
    _, ids = options(call, dict.fromkeys(switches, NOTHING), takes_words=True)
    if not ids:
        raise Failure("Job ID or one of '-m', '-u' '-q' '-J' and '-g' is required.")
    for word in ids:
        if not re.fullmatch(r"\d+(\[\d+\])?", word):
            raise Failure(f"{word}: Illegal job ID.")
    listed = {str(job.id): job for job in cluster.listed()}
    own = [str(job.id) for job in listed.values() if job.user == call.user and not job.finished]
    for number in own if "0" in ids else ids:
        if not (job := listed.get(number)):
            complain(call, f"Job <{number}>: No matching job found")
        elif job.user != call.user and not cluster.settings.administrator:
            complain(call, f"Job <{number}>: User permission denied")
        elif job.finished:
            complain(call, f"Job <{number}>: Job has already finished")
        else:
            yield job


def bkill(cluster, call):
    for job in _jobs(cluster, call):
        reason = "TERM_OWNER" if job.user == call.user else "TERM_ADMIN"
        if not job.exit_reason:
            sbatchd.terminate(job, reason, cluster.settings.terminate_interval)
        call.say(f"Job <{job.id}> is being terminated")


def bstop(cluster, call):
    for job in _jobs(cluster, call):
        if job.process:
            sbatchd.suspend(job)
        else:
            job.phase = "PSUSP"
        call.say(f"Job <{job.id}> is being stopped")


def bresume(cluster, call):
    for job in _jobs(cluster, call):
        if job.phase == "USUSP":
            sbatchd.resume(job)
        elif job.phase == "PSUSP":
            job.phase = "PEND"
        else:
            complain(call, f"Job <{job.id}>: Job is not suspended by the user")
            continue
        call.say(f"Job <{job.id}> is being resumed")


def brequeue(cluster, call):
    for job in _jobs(cluster, call, ["-H"]):
        if not job.process:
            complain(call, f"Job <{job.id}>: Job has not started yet")
            continue
        job.requeued_to = "PSUSP" if "-H" in call.arguments else "PEND"
        if not job.exit_reason:
            sbatchd.terminate(job, "TERM_REQUEUE_OWNER", cluster.settings.terminate_interval)
        call.say(f"Job <{job.id}> is being requeued")
