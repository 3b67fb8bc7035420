"""qstat, in its long form only."""
import time
from dataclasses import replace

from .errors import PbsError, options_of
from .resources import clock_time
from .settings import SERVER

_LAST_COLUMN = 78


def _date(moment):
    return moment and time.ctime(moment)


def _substate(job):
    if job.moved:
        return 92 if job.state == "F" else 94
    if job.state == "F":
        return 91 if job.terminated else 92 if job.exit_status == 0 else 93
    if job.state == "H" and job.options.get("W", "").startswith("depend"):
        return 22
    return 61 if job.reruns else 45 if job.resumes else {"Q": 10, "H": 20, "R": 42, "S": 43}[job.state]


def attributes_of(job):
    options = job.options
    used = job.started and {"cput": "00:00:00", "mem": "5660kb", "walltime": clock_time(job.walltime_used(time.time()))}
    hosts = "+".join(f"{vnode.available['host']}/{index}" + (f"*{chunk['ncpus']}" if chunk["ncpus"] > 1 else "")
                     for index, (chunk, vnode) in enumerate(zip(job.request.chunks, job.vnodes)))
    extended = options.get("W", "").partition("=")
    attributes = {
        "Job_Name": options["N"], "Job_Owner": f"{job.owner}@{SERVER}",
        **{f"resources_used.{name}": value for name, value in (used or {}).items()},
        "job_state": job.state, "queue": job.queue, "server": SERVER, "Account_Name": options.get("A"),
        "ctime": _date(job.created), extended[0]: extended[2] or None, "exec_host": hosts or None,
        "exec_vnode": job.placement or None, "Hold_Types": "".join(sorted(job.holds)) or "n",
        "Join_Path": options.get("j", "n"), "Mail_Points": options.get("m", "a"),
        "mtime": _date(job.ended or job.started or job.created), "Output_Path": f"{SERVER}:{options['o']}",
        "Priority": options.get("p", 0), "Rerunable": options.get("r", "y") == "y",
        **{f"Resource_List.{name}": value for name, value in sorted(job.request.listed.items())},
        "stime": _date(job.started), "obittime": job.started and _date(job.ended), "Shell_Path_List": options.get("S"),
        "substate": _substate(job), "Variable_List": ",".join(map("=".join, job.variables.items())),
        "comment": job.comment, "Exit_status": job.exit_status, "project": options.get("P", "_pbs_project_default")}
    if job.moved:
        attributes |= {"job_state": "M", "queue": f"{job.queue}@peer.example", "Exit_status": None, "exec_host": None}
    return {name: str(value) for name, value in (attributes | job.overrides).items() if value is not None}


def wrapped(start, value):
    """Breaks after a comma where the next item will not fit, and anywhere in an item that fills a line."""
    text, column = start, len(start)
    for index, item in enumerate(value.split(",")):
        text += "," if index else ""
        if column + len(item) < _LAST_COLUMN:
            text, column = text + item, column + len(item)
            continue
        if index:
            text, column = text + "\n\t", 9
        for character in item:
            text, column = text + character, column + 1
            if column > _LAST_COLUMN:
                text, column = text + "\n\t", 8
    return text


def _queues(pbs):
    for queue in pbs.settings.queues:
        limit = {"resources_max.walltime": clock_time(queue.walltime)} if queue.walltime else {}
        yield queue.name, {**limit, **queue.attributes, "enabled": queue.enabled, "started": queue.started}
    for each in pbs.reservations.values():
        yield each.queue, {"acl_user_enable": True, "acl_users": ",".join(each.users), "enabled": each.is_confirmed,
                           "started": each.is_running()}


def _server(settings, user):
    role = {"managers" if settings.manager else "operators": f"{user}@*"} if settings.operator else {}
    return {"server_state": "Active", **role, "default_queue": settings.queues[0].name,
            "query_other_jobs": settings.query_other_jobs, "resv_enable": settings.resv_enable,
            "pbs_version": "23.06.06"}


def _record(job):
    return f"Job Id: {job.id}", attributes_of(job)


def _subjob(job):
    """Until its whole array has finished, one that has ended is listed as expired, with nothing of its own run."""
    if job.state != "F":
        return _record(job)
    kept = attributes_of(replace(job, started=None, exit_status=None, vnodes=[], comment=None))
    return f"Job Id: {job.id}", kept | {"job_state": "X", "substate": _substate(job)}


def _array(subjobs, with_subjobs):
    first = subjobs[0]
    whole = attributes_of(replace(first, state="Q", started=None, exit_status=None, vnodes=[], comment=None))
    has_begun = any(job.started for job in subjobs)
    yield f"Job Id: {first.array}", whole | {"job_state": "B" if has_begun else "Q", "array": True}
    yield from map(_subjob, subjobs if with_subjobs else [])


def _jobs(pbs, call, names, historical, with_subjobs):
    if historical and not pbs.settings.job_history_enable:
        ids = [f" {name.partition('.')[0]}.{SERVER}" for name in names]
        return call.warn(*(f"PBS is not configured to maintain job history{each}" for each in ids or [""]))
    if not names:
        listed = pbs.jobs if historical else [job for job in pbs.unfinished() if not job.moved]
        yield from (_record(job) for job in listed if not job.array)
        for array in sorted({job.array for job in pbs.unfinished() if job.array}):
            yield from _array(pbs.subjobs(array), with_subjobs)
    for name in names:
        number, bracket, rest = name.partition(".")[0].partition("[")
        subjobs = pbs.subjobs(f"{number}[].{SERVER}") if bracket else []
        try:
            if subjobs and rest == "]":
                yield from _array(subjobs, with_subjobs)
            elif subjobs and not historical:
                yield _subjob(subjobs[int(rest[:-1]) - 1])
            else:
                yield _record(pbs.job(name, historical,
                                      "{} Job has finished, use -x or -H to obtain historical job information"))
        except PbsError as error:
            error.report(call)


def qstat(pbs, call):
    options, names = options_of(call.arguments, "BfQtwx")
    flags = set(dict(options))
    if "f" not in flags or len(flags & set("BQx")) > 1 or (names and flags & set("BQ")):
        raise PbsError("conflicting options.")
    if "B" in flags:
        records = [(f"Server: {SERVER}", _server(pbs.settings, call.user))]
    elif "Q" in flags:
        records = [(f"Queue: {name}", {"queue_type": "Execution", **rest}) for name, rest in _queues(pbs)]
    else:
        records = list(_jobs(pbs, call, names, "x" in flags, "t" in flags))
    for heading, attributes in records:
        call.say(heading)
        for name, value in attributes.items():
            start, value = f"    {name} = ", str(value)
            is_wide = "w" in flags and not pbs.settings.old
            call.say(start + value.replace("\n", "\\n").replace("\f", "\\f") if is_wide else wrapped(start, value))
        call.say("")
