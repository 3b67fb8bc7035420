"""`why`, `events` and `health` ask over SOAP, and print with --json what the routes under /v1 give."""
import json

import pytest

from harness.documents import script
from harness.waiting import eventually


def printed(service, *command):
    return json.loads(service.run(*command, "--json").stdout)


@pytest.mark.parametrize("command, member", [("why", "Evidence"), ("events", "Event")])
def test_what_is_told_of_a_job_is_that_of_v1(service, command, member):
    activity = service.submit(script("echo broken >&2; exit 3"))
    service.finish(activity)
    assert printed(service, command, activity)[member]
    eventually(lambda: printed(service, command, activity) == service.get(f"/v1/jobs/{activity}/{command}").json)


def test_the_summary_is_that_of_v1(service, running):
    eventually(lambda: printed(service, "health")["Unfinished"] == 1)
    eventually(lambda: printed(service, "health") == service.get("/v1/health").json)
