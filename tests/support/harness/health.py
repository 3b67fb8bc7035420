"""Asking a service about the health of its jobs."""
import json
from urllib.parse import quote

from harness.waiting import PATIENCE, eventually


def impatient(*rules, mode="report", **settings):
    """Top-level settings under which those rules raise their alarms at once."""
    lines = [f'health.ages.{rule} = "1s"' for rule in rules]
    lines += [f"health.{name} = {json.dumps(value)}" for name, value in {"mode": mode, **settings}.items()]
    return "\n".join(lines) + "\n"


def why(service, job):
    return service.get(f"/v1/jobs/{quote(job)}/why").json


def diagnosed(service, job, diagnosis, stuck=None, patience=PATIENCE):
    """All that `why` says in words, once it gives that diagnosis."""
    class Answer(dict):
        def __bool__(self):
            return self["Diagnosis"] == diagnosis and stuck in (None, self["Stuck"])

    answer = eventually(lambda: Answer(why(service, job)), patience)
    return "\n".join([*answer["Evidence"], answer["Advice"], answer.get("Repair", "")])


def events(service, activity):
    return [event["Text"] for event in service.get(f"/v1/jobs/{activity}/events").json["Event"]]


def repairs(service, activity):
    return [text for text in events(service, activity) if text.startswith("repair: attempt")]


def health(service):
    return service.get("/v1/health").json


def host(service, name):
    return service.list("hosts", "--name", name)[0]


def examined(service, unfinished):
    """The summary of an examination, in a later second, of that many jobs."""
    first = eventually(lambda: (summary := health(service))["Unfinished"] == unfinished and summary)
    return eventually(lambda: (summary := health(service))["Timestamp"] > first["Timestamp"] and summary)
