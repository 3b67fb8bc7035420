"""What happens to a job on its first node."""
import contextlib
import os
import pwd
import resource
import shutil
import time
from functools import partial
from signal import SIGCONT, SIGKILL, SIGSTOP, SIGTERM

from ..machinery.runner import Launch

_CPU_CHECK_SECONDS = 0.5
_COULD_NOT_START, _OVER_CPUT, _OVER_WALLTIME = -2, -28, -29


def _launch(pbs, job):
    script, nodes, output = (pbs.spool / f"{job.id}.{suffix}" for suffix in ("SC", "nodes", "OU"))
    script.write_text(job.script, errors="surrogateescape")
    chunks = job.request.chunks
    nodes.write_text("".join(f"{vnode.available['host']}\n" * chunk.get("mpiprocs", 1)
                             for chunk, vnode in zip(chunks, job.vnodes)))
    account = pwd.getpwuid(os.getuid())
    threads = str(chunks[0].get("ompthreads", chunks[0]["ncpus"]))
    environment = job.variables | {
        "HOME": account.pw_dir, "USER": job.owner, "LOGNAME": job.owner, "PATH": "/bin:/usr/bin", "PBS_JOBID": job.id,
        "PBS_JOBNAME": job.options["N"], "PBS_QUEUE": job.queue, "PBS_NODEFILE": str(nodes), "NCPUS": threads,
        "OMP_NUM_THREADS": threads, "PBS_ENVIRONMENT": "PBS_BATCH"}
    if job.array:
        environment |= {"PBS_ARRAY_ID": job.array, "PBS_ARRAY_INDEX": str(job.index)}
    cpu = min((limit for limit in map(job.request.seconds, ("cput", "pcput")) if limit is not None), default=None)
    error = output if job.options.get("j") == "oe" else "/dev/null"
    return Launch([job.options.get("S", "/bin/sh"), str(script)], environment, "/", 0o077, "/dev/null", output, error,
                  False, {} if cpu is None else {resource.RLIMIT_CPU: (cpu, cpu)})


def start(pbs, job, vnodes):
    job.vnodes, job.state, job.started = vnodes, "R", time.time()
    job.comment = f"Job run at {time.strftime('%a %b %d at %H:%M')} on {job.placement}"
    job.process = pbs.runner.start(_launch(pbs, job), partial(_ended, pbs, job))


def _ended(pbs, job, wait_status, complaint):
    job.process = job.kill_at = None
    if job.reruns and not job.terminated:
        job.state, job.vnodes, job.started, job.idle, job.reruns = "H" if job.holds else "Q", [], None, 0, False
        return
    code = os.waitstatus_to_exitcode(wait_status)
    if not job.lost:
        job.exit_status = _COULD_NOT_START if complaint else job.own_status or (code if code >= 0 else 256 - code)
        # The output is spooled, and only delivered now.
        with contextlib.suppress(OSError):
            shutil.copyfile(pbs.spool / f"{job.id}.OU", job.options["o"])
    _finish(job)


def _finish(job):
    job.state, job.ended, job.resumes = "F", time.time(), False
    if job.comment and not job.terminated:
        job.comment += " and " + ("finished" if job.exit_status == 0 else "failed")


def _stop(pbs, job):
    """The job keeps its state meanwhile. A suspended one cannot act on SIGTERM, and stays until SIGKILL."""
    if not pbs.settings.kill_delay:
        job.process.signal(SIGKILL)
    elif not job.suspended:  # SIGTERM would overtake a SIGSTOP that the process has not yet acted on
        job.process.signal(SIGTERM)
    job.kill_at = time.time() + pbs.settings.kill_delay


def delete(pbs, job, by=""):
    if job.comment and not job.terminated:
        job.comment += f" and terminated{by}"
    job.terminated = True
    _stop(pbs, job) if job.process else _finish(job)


def rerun(pbs, job):
    job.reruns = True
    resume(job)
    _stop(pbs, job)


def kill(job, status):
    job.own_status, job.lost = status, status is None
    job.process.signal(SIGKILL)


def suspend(job):
    job.process.signal(SIGSTOP)
    job.state, job.suspended = "S", time.time()


def resume(job):
    if job.suspended:
        job.idle += time.time() - job.suspended
        job.process.signal(SIGCONT)
        job.state, job.suspended, job.resumes = "R", None, False


def enforce_limits(pbs, job, now):
    """Gives the times at which to do so again."""
    left, cput = job.planned_seconds - job.walltime_used(now), job.request.seconds("cput")
    if not job.kill_at and job.state == "S":
        return []
    if not job.kill_at and (left <= 0 or (cput is not None and job.process.cpu_seconds() > cput)):
        job.own_status = None if pbs.settings.old else _OVER_WALLTIME if left <= 0 else _OVER_CPUT
        _stop(pbs, job)
    if not job.kill_at:
        return [now + (left if cput is None else min(left, _CPU_CHECK_SECONDS))]
    if job.kill_at > now:
        return [job.kill_at]
    job.process.signal(SIGKILL)
    return []
