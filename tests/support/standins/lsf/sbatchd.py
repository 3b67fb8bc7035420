"""What happens to a job from its dispatch to its end. Signals go to all its processes at once."""
import contextlib
import os
import time
from functools import partial
from pathlib import Path
from signal import SIGCONT, SIGINT, SIGKILL, SIGSTOP, SIGTERM, SIGTSTP, SIGUSR2

_SAMPLE_SECONDS = 0.3


def start(job, placement, runner, settings):
    job.placement, job.phase, job.started = placement, "RUN", time.time()
    job.process = runner.start(job.launch(), partial(_ended, job))
    job.runs += 1
    if job.run_limit:
        limit, pause = job.started + job.run_limit * settings.minute, settings.terminate_interval
        job.alarms = [(limit + step * pause, number, "TERM_RUNLIMIT")
                      for step, number in enumerate((SIGUSR2, SIGINT, SIGTERM, SIGKILL))]


def _ended(job, wait_status, complaint):
    job.process, job.alarms, job.stopped = None, [], None
    if job.exit_reason in ("TERM_RERUN", "TERM_REQUEUE_OWNER"):
        job.phase, job.placement, job.started, job.exit_reason = job.requeued_to, {}, None, None
        job.requeued_to = "PEND"
        return
    code = os.waitstatus_to_exitcode(wait_status)
    job.exit_code = (code if code >= 0 else 128 - code) or None
    job.phase, job.finished = "EXIT" if job.exit_code or job.exit_reason else "DONE", time.time()


def _megabytes_in_use(process):
    pages = 0
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if os.getpgid(int(name)) == process.id:
                pages += int(Path("/proc", name, "statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def enforce_limits(job, now, settings):
    """Gives the times at which to do so again."""
    if job.stopped:
        return []
    due = []
    if not job.exit_reason and (job.limit_is_hard or job.cpu_limit):
        job.memory_used, job.cpu_used = _megabytes_in_use(job.process), job.process.cpu_seconds()
        if job.limit_is_hard and job.memory_used > job.memory_limit:
            terminate(job, "TERM_MEMLIMIT", settings.terminate_interval)
        elif job.cpu_limit and job.cpu_used > job.cpu_limit * settings.minute:
            terminate(job, "TERM_CPULIMIT", settings.terminate_interval)
        due.append(now + _SAMPLE_SECONDS)
    for alarm in [each for each in job.alarms if each[0] <= now]:
        job.alarms.remove(alarm)
        _, number, job.exit_reason = alarm
        job.process.signal(number)
    return due + [each[0] for each in job.alarms]


def suspend(job):
    job.process.signal(SIGTSTP if job.slots > 1 else SIGSTOP)
    job.phase, job.stopped = "USUSP", job.stopped or time.time()


def resume(job):
    pause = time.time() - job.stopped
    job.alarms = [(moment + pause, *rest) for moment, *rest in job.alarms]
    job.process.signal(SIGCONT)
    job.phase, job.stopped = "RUN", None


def terminate(job, reason, interval):
    """With no interval, there is only SIGKILL."""
    job.forced, job.exit_reason = None, reason
    if not job.process:
        job.phase, job.finished = "EXIT", time.time()
        return
    job.process.signal(SIGINT if interval else SIGKILL)
    if job.stopped:
        resume(job)
    job.alarms = [(time.time() + step * interval, number, reason) for step, number in ((1, SIGTERM), (2, SIGKILL))]
