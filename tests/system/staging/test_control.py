"""Cancelling and holding a job while its files move, and other jobs meanwhile."""
import pytest

from harness.documents import job
from harness.waiting import eventually
from staging.jobs import MIB, UPLOAD, download, ends, has_ended, listing, noise, stage, staged, transfers_of, upload

CONTENT = noise(MIB)


def test_a_stalled_transfer_holds_up_no_other_job(service, web):
    brake = web.brake(100_000)
    stalled = service.submit(staged(":", stage("in", web.put("in", CONTENT))))
    brake.wait()
    ends(service, job("/bin/true"))
    ends(service, staged(":", stage("file", web.url("in"), web.url("out"))))
    assert [service.status(stalled)[key] for key in ("SubState", "ActivityState")] == ["StagingIn", "Pending"]
    brake.release()
    has_ended(service, stalled)


@pytest.mark.parametrize("limit", ["parallel", "parallel_per_user"])
def test_only_transfers_wait_for_a_place(new_service, web, limit):
    service, brake = new_service(f"{limit} = 1"), web.brake()
    first = service.submit(staged(":", stage("in", web.put("first", b"data"))))
    brake.wait()
    second = service.submit(staged(":", stage("in", web.put("second", b"data"))))
    ends(service, job("/bin/true"))
    assert web.asked() == ["first"]
    service.run("cancel", first)
    has_ended(service, second)


def test_a_cancel_stops_a_download(service, web):
    brake = web.brake(100_000)
    activity = service.submit(staged("touch ran", stage("small", web.put("small", b"data"), delete=True),
                                     stage("in", web.put("in", CONTENT), web.url("out"))))
    brake.wait()
    assert transfers_of(service)
    service.run("cancel", activity)
    assert has_ended(service, activity, "Cancelled")["ActivityState"] == "Cancelled"
    eventually(lambda: not transfers_of(service))
    assert listing(service, activity) == {} and web.asked("PUT") == []


def test_a_cancel_stops_the_sending_of_outputs(service, web):
    brake = web.brake()
    activity = service.submit(staged("echo a >a; echo b >b", *(stage(name, target=web.url(), delete=True)
                                                               for name in "ab")))
    brake.wait()
    status = service.status(activity)
    assert [status[key] for key in ("SubState", "ActivityState", "JobStatus")] == ["StagingOut", "Running", "Running"]
    service.run("cancel", activity)
    has_ended(service, activity, "Cancelled")
    assert web.asked("PUT") == ["a"] and download(service, activity, "b") == b"b\n"


def test_a_cancelled_job_sends_nothing(service, web, gate):
    activity = gate.enter(service, before="touch out scratch",
                          extensions=stage("out", target=web.url()) + stage("scratch", delete=True))
    service.run("cancel", activity)
    has_ended(service, activity, "Cancelled")
    assert web.requests == [] and set(listing(service, activity)) == {"out", "stdout", "stderr"}


def test_a_job_is_cancelled_while_it_awaits_files_or_a_retry(service, web):
    web.faults["in"] = [503] * 10
    activities = [service.submit(staged("touch ran", stage("in", source))) for source in (UPLOAD, web.url("in"))]
    eventually(lambda: "503" in service.status(activities[1]).get("Reason", ""))
    service.run("cancel", *activities)
    for activity in activities:
        has_ended(service, activity, "Cancelled")
        assert listing(service, activity) == {}


@pytest.mark.parametrize("substate", ["AwaitingFiles", "StagingIn"])
def test_a_job_that_is_held_meanwhile_starts_only_when_released(service, web, substate):
    brake = web.brake()
    source = UPLOAD if substate == "AwaitingFiles" else web.put("in", b"data")
    activity = service.submit(staged("cp in ran", stage("in", source)))
    service.reaches(activity, substate)
    service.run("hold", activity)
    brake.release()
    if source == UPLOAD:
        assert upload(service, activity, "in", b"data").status == 201
    service.reaches(activity, "Held")
    ends(service, job("/bin/true"))
    assert service.status(activity)["SubState"] == "Held" and "ran" not in listing(service, activity)
    service.run("release", activity)
    has_ended(service, activity)
    assert download(service, activity, "ran") == b"data"
