"""The JSON routes and the stream of events, for a personal service or for a caller of a site."""
import json
from typing import NamedTuple

from harness import openapi, soap


def send(caller, method, path, value=None, headers=None):
    """`value` is sent as JSON, unless it is text or bytes already."""
    body = value if isinstance(value, (str, bytes, type(None))) else json.dumps(value)
    body = body.encode() if isinstance(body, str) else body
    return soap.request(caller, method, "/v1/" + path, body, {"Content-Type": "application/json", **(headers or {})})


def ok(caller, method, path, value=None, status=200, **options):
    reply = send(caller, method, path, value, **options)
    assert reply.status == status, reply
    return reply.json


def refusal(caller, method, path, value=None, **options):
    """The status, the code, and the pointers of the problems that have one."""
    reply = send(caller, method, path, value, **options)
    assert reply.status >= 400, reply
    return reply.status, reply.json["Code"], *(each["Pointer"] for each in reply.json["Problems"] if "Pointer" in each)


def shell(commands, **members):
    return {"Executable": "/bin/sh", "Arguments": ["-c", commands], **members}


def awaiting(**members):
    """A job that costs nothing, and stays as it is: it waits for an upload."""
    return {"Executable": "/bin/true", "Inputs": [{"Name": "go"}], **members}


def submit(caller, job, **options):
    return ok(caller, "POST", "jobs", job, 201, **options)["ActivityID"]


def submit_all(caller, jobs, **options):
    return [each["ActivityID"] for each in ok(caller, "POST", "jobs", {"Jobs": jobs}, 201, **options)["JobInfo"]]


def listed(caller, query=""):
    return [each["ActivityID"] for each in ok(caller, "GET", f"jobs?{query}")["JobInfo"]]


class Event(NamedTuple):
    kind: str
    cursor: str
    job: dict


class Stream:
    """GET /v1/events. Once it is made, the service is listening for it."""

    def __init__(self, caller, query="", last=None, credentials=None):
        headers = {**(credentials or soap.credentials_of(caller)), **({"Last-Event-ID": last} if last else {})}
        self._connection = soap.connect(caller)
        self._connection.request("GET", f"/v1/events?{query}", headers=headers)
        self._response = self._connection.getresponse()
        assert self._response.status == 200, self._response.read()
        assert self._response.headers["Content-Type"] == "text/event-stream"
        self.cursor = self._read_fields()["id"]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._response.close()
        self._connection.close()

    def _read_fields(self):
        """None at the end of the stream."""
        fields = {}
        while line := self._response.readline().decode():
            if line == "\n":
                return fields
            name, _, fields[name] = line.removesuffix("\n").partition(": ")
        return None

    def __iter__(self):
        while fields := self._read_fields():
            self.cursor = fields["id"]
            if "data" in fields:
                job = json.loads(fields["data"])
                openapi.check_against(openapi.component("JobInfo"), job)
                yield Event(fields.get("event", "message"), self.cursor, job)

    def until(self, is_last):
        """The events up to and including the first that passes."""
        events = []
        for event in self:
            events.append(event)
            if is_last(event):
                return events
        raise AssertionError(f"the stream ended after {events}")

    def until_all_of(self, ids):
        """The events up to the one with which each of these activities has had one."""
        left = set(ids)
        return self.until(lambda event: left.discard(event.job.get("ActivityID")) or not left)
