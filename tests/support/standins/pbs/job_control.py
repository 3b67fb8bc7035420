"""qdel, qhold, qrls, qsig and qrerun. Each goes on to the other jobs when it fails for one."""
import signal
import time

from . import mom
from .errors import PbsError, options_of
from .settings import SERVER


def _for_each(pbs, call, names, action, for_operators=False):
    if not names:
        raise PbsError("usage: job_identifier...")
    for name in names:
        try:
            job = pbs.job(name, if_finished="Job has finished {}" if call.command == "qdel" else "Job has finished")
            if not pbs.settings.operator and (for_operators or job.owner != call.user):
                raise PbsError(f"Unauthorized Request  {job.id}", 15007)
            action(job)
        except PbsError as error:
            error.report(call)


def _require_state(job, states):
    if job.state not in states:
        raise PbsError(f"Request invalid for state of job {job.id}", 15016)


def _require_mom(pbs, job):
    if any("down" in (vnode.state or "") and vnode.name == job.vnodes[0].name for vnode in pbs.settings.vnodes):
        raise PbsError(f"Server could not connect to MOM {job.id}", 15070)


def qdel(pbs, call):
    def delete(job):
        if job.process:
            _require_mom(pbs, job)
        mom.delete(pbs, job, f" by {call.user}@{SERVER}")
    _for_each(pbs, call, options_of(call.arguments, "")[1], delete)


def _change_holds(pbs, call, change):
    options, names = options_of(call.arguments, "h:")
    kinds = set(dict(options).get("h", "u"))
    if not kinds <= set("uos"):
        raise PbsError("illegal -h value")

    def apply(job):
        if job.array:
            raise PbsError(f"Invalid request {job.id}", 15004)
        if "s" in kinds and not pbs.settings.manager:
            raise PbsError(f"Unauthorized Request  {job.id}", 15007)
        _require_state(job, "QHRS")
        job.holds = change(job.holds, kinds)
        if call.command == "qhold":
            job.comment = f"Job held by {call.user} on {time.ctime()}"
            if job.process:  # the hold stays even if this fails
                _require_mom(pbs, job)
        elif not job.holds:
            job.comment = None
        if job.state in "QH":  # one that runs and cannot be checkpointed goes on
            job.state = "H" if job.holds else "Q"
    _for_each(pbs, call, names, apply, kinds != {"u"})


def qhold(pbs, call):
    _change_holds(pbs, call, set.union)


def qrls(pbs, call):
    _change_holds(pbs, call, set.difference)


def qsig(pbs, call):
    options, names = options_of(call.arguments, "s:")
    name = dict(options).get("s", "SIGTERM")

    def send(job):
        _require_state(job, "S" if name == "resume" else "R")
        _require_mom(pbs, job)
        if name == "suspend":
            mom.suspend(job)
        elif name == "resume":
            job.resumes = True  # once the scheduler finds its CPUs free
        elif number := getattr(signal, "SIG" + name.removeprefix("SIG"), None):
            job.process.signal(number)
        else:
            raise PbsError(f"Unknown/illegal signal name {job.id}", 15013)
    _for_each(pbs, call, names, send, name in ("suspend", "resume"))


def qrerun(pbs, call):
    options, names = options_of(call.arguments, "W:")
    if options not in ([], [("W", "force")]):
        raise PbsError("illegal -W value")

    def rerun(job):
        if not options and job.options.get("r") == "n":
            raise PbsError(f"job is not rerunnable {job.id}", 15030)
        _require_state(job, "RS" if options else "R")
        if not options:
            _require_mom(pbs, job)
        mom.rerun(pbs, job)
    _for_each(pbs, call, names, rerun, True)
