"""Waiting for what a service says of its troubles."""
import pytest

from harness import soap
from harness.waiting import eventually


def on(*backends):
    return pytest.mark.parametrize("backend", backends, indirect=True)


def healthz(service):
    return soap.get(service, "/healthz", credentials={})


def unwell(service, words):
    eventually(lambda: (reply := healthz(service)).status == 503 and words in reply.content.decode())


def well(service):
    eventually(lambda: healthz(service).status == 200)


def waits_for(service, activity, words):
    """The job's JobInfo, once its Reason has those words. It may not end meanwhile."""
    def probe():
        job = service.status(activity)
        assert job["SubState"] != "Ended", job
        return words in job.get("Reason", "") and job

    return eventually(probe)


def outcomes(service, *activities):
    return [service.finish(each)["Outcome"] for each in activities]
