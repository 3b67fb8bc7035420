"""Reading the Info records."""
from datetime import datetime, timedelta, timezone

from harness.waiting import PATIENCE, eventually

HOUR = timedelta(hours=1)


def members(record, *names):
    """None stands for a member that was left out."""
    return tuple(record.get(name) for name in names)


def ending(job):
    return members(job, "ActivityState", "Outcome", "ExitCode")


def moment(text):
    return datetime.fromisoformat(text.replace("Z", "+00:00"))


def window(reservation):
    return moment(reservation["StartTime"]), moment(reservation["EndTime"])


def slots_of(reservation):
    return sum(part["Slots"] for part in reservation["Resources"])


def now():
    return datetime.now(timezone.utc)


def tomorrow():
    """A whole hour, which every scheduler's clock can express."""
    return now().replace(minute=0, second=0, microsecond=0) + 24 * HOUR


def stamp(time):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def record(service, kind, name):
    found, = service.list(kind, "--name", name)
    return found


def over_hosts(service, member):
    return sum(host.get(member, 0) for host in service.list("hosts"))


def printed_by(service, document, *flags, patience=PATIENCE):
    """The standard output of a job, which must succeed."""
    activity = service.submit(document, *flags)
    job = service.finish(activity, patience)
    assert job["Outcome"] == "Succeeded", job
    return service.output(activity)


def waits_for(service, activity, reason):
    """The job's JobInfo, once it is queued with those words in its Reason."""
    def probe():
        job = service.status(activity)
        assert job["ActivityState"] == "Pending", job
        return job["SubState"] == "Queued" and reason in job.get("Reason", "") and job
    return eventually(probe)
