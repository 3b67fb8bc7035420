"""bjobs [-a] [-X] [-u user|all] -o "field ..." -json [job_ID ...]"""
import json

from ..machinery import localtime
from ..machinery.flags import NOTHING, WORD
from .syntax import Failure, complain, options

_EXPLANATIONS = {
    "TERM_OWNER": "job killed by owner",
    "TERM_ADMIN": "job killed by root or an administrator",
    "TERM_RUNLIMIT": "job killed after reaching LSF run time limit",
    "TERM_CPULIMIT": "job killed after reaching LSF CPU usage limit",
    "TERM_MEMLIMIT": "job killed after reaching LSF memory usage limit",
}


def _fields(job, settings):
    def date(moment, mark=""):
        pattern = "%b %e %H:%M:%S %Y" if settings.display_year else "%b %e %H:%M"
        return moment and localtime.show(moment, pattern) + mark

    limit = job.started and job.run_limit and job.started + job.run_limit * 60
    waits = {"PEND": job.pending_reason, "PSUSP": "Job was suspended by the user while pending"}.get(job.state)
    memory = job.memory_used and f"{job.memory_used:.0f} Mbytes"
    return {
        "jobid": job.number, "jobindex": str(job.index), "stat": job.state, "user": job.user, "queue": job.queue,
        "job_name": job.name, "job_description": job.options.get("-Jd"), "proj_name": job.options.get("-P", "default"),
        "rsvid": job.reservation, "pend_reason": waits and f"{waits};", "exit_code": job.exit_code,
        "exit_reason": job.finished and job.exit_reason and
        f"{job.exit_reason}: {_EXPLANATIONS.get(job.exit_reason, 'job killed by LSF')}",
        "exec_host": ":".join(f"{slots}*{host}" if slots > 1 else host for host, slots in job.placement.items()),
        "submit_time": date(job.submitted), "start_time": date(job.started), "estimated_start_time": None,
        "finish_time": date(job.finished or limit, " L"),
        "cpu_used": job.started and f"{job.cpu_used:.1f} second(s)", "mem": memory, "max_mem": memory,
    }


_KNOWN = ("jobid jobindex stat user queue job_name job_description proj_name rsvid pend_reason exit_code exit_reason "
          "exec_host submit_time start_time estimated_start_time finish_time cpu_used mem max_mem").split()


def bjobs(cluster, call):
    given, ids = options(call, {"-a": NOTHING, "-X": NOTHING, "-json": NOTHING, "-u": WORD, "-o": WORD}, True)
    if not {"-o", "-json"} <= given.keys():
        raise Failure("The stand-in has only -o with -json.")
    names = given["-o"].lower().split()
    for name in names:
        if name not in _KNOWN or name in cluster.settings.unknown_fields:
            raise Failure(f"<{name}> in the format string is not a valid field name.")
    jobs = [job for job in cluster.listed() if given.get("-u", call.user) in ("all", job.user)
            and ("-a" in given or job.state not in ("DONE", "EXIT", "ZOMBI"))]
    if ids:
        jobs = [job for job in cluster.listed() if str(job.id) in ids]
        for missing in set(ids) - {str(job.id) for job in jobs}:
            complain(call, f"Job <{missing}> is not found")

    call.say("{", '  "COMMAND":"bjobs",', f'  "JOBS":{len(jobs)},', '  "RECORDS":[')
    for job in jobs:
        values = _fields(job, cluster.settings)
        # Bytes that are not UTF-8 pass through, as they do in LSF.
        members = [f'      "{name.upper()}":{json.dumps(str(values[name] or ""), ensure_ascii=False)}'
                   for name in names]
        call.say("    {", ",\n".join(members), "    }" if job is jobs[-1] else "    },")
    call.say("  ]", "}")
