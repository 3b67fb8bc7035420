"""`gridgate selftest` passes on every backend, and leaves nothing behind."""
import re

import pytest

STEPS = ["service", "hosts", "queues", "jobs", "reservations", "submit", "success", "failure", "resources",
         "hold and release", "running", "suspend and resume", "cancel", "clean-up"]


def passed(service, *flags):
    printed = service.run("selftest", *flags, patience=600).stdout
    assert {job["SubState"] for job in service.list("jobs") if "ActivityID" in job} == {"Ended"}
    assert service.own_reservations() == []
    return set(re.findall(r"^ok +([^:]+):", printed, re.MULTILINE))


def test_the_selftest_passes(service):
    assert passed(service) >= set(STEPS)


@pytest.mark.slow
def test_the_whole_selftest_passes(cluster, service):
    reserving = ["reserve", "job in the reservation", "unreserve"] * cluster.has_reservations
    assert passed(service, "--time-limit", *["--reservation"] * cluster.has_reservations) >= {
        *STEPS, "time limit", *reserving}
