"""Servers that are slow, or that ask to be left alone."""
import time

from harness.health import why
from staging.jobs import ends, has_ended, noise, stage, staged
from staging.servers import Busy


def test_retry_after_is_obeyed(new_service, web):
    service = new_service("attempts = 2")
    web.put("in", b"input")
    web.faults["in"] = [Busy(4)]
    began = time.monotonic()
    ends(service, staged("true", stage("in", source=web.url("in"))))
    assert time.monotonic() - began >= 4 and web.asked() == ["in", "in"]


def test_a_slow_server_takes_no_place_from_another(new_service, serve):
    service = new_service("parallel = 1\nparallel_per_user = 1")
    slow, quick = serve("http"), serve("http")
    slow.put("in", noise(100_000))
    quick.put("in", b"soon")
    brake = slow.brake()
    waiting = [service.submit(staged("true", stage("in", source=slow.url("in")))) for _ in range(2)]
    brake.wait()
    ends(service, staged("true", stage("in", source=quick.url("in"))))
    assert len(slow.asked()) == 1 and "staging.parallel" in why(service, waiting[-1])["Advice"]
    brake.release()
    for activity in waiting:
        has_ended(service, activity)
