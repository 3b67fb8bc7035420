from harness.documents import script
from harness.records import ending, members, printed_by
from harness.waiting import eventually

CANCELLED = ("Cancelled", "Cancelled")


def verdict(job):
    return members(job, "ActivityState", "Outcome")


def let_a_later_job_run(service):
    """By its end, whatever was free to run before it has had its turn."""
    assert printed_by(service, script("echo later")) == "later\n"


def test_a_job_cancelled_while_queued_or_held_never_runs(service, fill, gate):
    crowd = fill()
    queued, held = (service.submit(gate.job()) for _ in range(2))
    service.reaches(queued, "Queued")
    service.reaches(held, "Queued")
    service.run("hold", held)
    service.run("cancel", queued, held)
    for activity in (queued, held):
        ended = service.finish(activity)
        assert ending(ended) == (*CANCELLED, None)
        assert "StartTime" not in ended
    crowd.open()
    let_a_later_job_run(service)
    assert gate.arrivals == 0


def test_cancelling_a_running_job_ends_its_children_too(service, gate):
    activity = gate.enter(service, before="echo so far")
    service.run("cancel", activity)
    assert verdict(service.finish(activity)) == CANCELLED
    eventually(gate.is_deserted)
    assert service.output(activity) == "so far\n"


def test_a_suspended_job_can_be_cancelled(service, gate):
    activity = gate.enter(service)
    service.run("suspend", activity)
    eventually(gate.is_frozen)
    service.run("cancel", activity)
    assert verdict(service.finish(activity)) == CANCELLED
    eventually(gate.is_deserted)


def test_a_job_that_has_ended_keeps_its_result(service):
    activity = service.submit(script("exit 3"))
    ended = service.finish(activity)
    assert "already ended" in service.refusal("cancel", activity)
    for action in ("hold", "release", "suspend", "resume"):
        assert "already ended" in service.refusal(action, activity)
    assert service.status(activity) == ended


def test_a_held_job_is_passed_over_until_it_is_released(service, fill, gate):
    crowd = fill()
    gate.open()
    activity = service.submit(gate.job())
    service.reaches(activity, "Queued")
    service.run("hold", activity)
    service.reaches(activity, "Held")
    crowd.open()
    let_a_later_job_run(service)
    assert members(service.status(activity), "ActivityState", "SubState", "JobStatus") == ("Pending", "Held", "Pending")
    assert gate.arrivals == 0

    service.run("release", activity)
    assert ending(service.finish(activity)) == ("Finished", "Succeeded", 0)
    assert gate.arrivals == 1


def test_a_suspended_job_stands_still_until_it_is_resumed(service, gate):
    activity = gate.enter(service, then="exit 3")
    service.run("suspend", activity)
    assert members(service.reaches(activity, "Suspended"), "ActivityState", "JobStatus") == ("Running", "Suspended")
    eventually(gate.is_frozen)
    gate.open()
    let_a_later_job_run(service)
    assert gate.departures == 0

    service.run("resume", activity)
    assert ending(service.finish(activity)) == ("Failed", "Failed", 3)
    assert (gate.arrivals, gate.departures) == (1, 1)


def test_a_request_that_does_not_suit_the_state_is_refused_and_changes_nothing(service, fill, gate):
    running = gate.enter(service)
    fill(taken=1)
    queued = service.submit(gate.job())
    service.reaches(queued, "Queued")
    for activity, state, actions in [(running, "Running", ["hold", "release"]),
                                     (queued, "Queued", ["suspend", "resume"])]:
        for action in actions:
            assert state in service.refusal(action, activity)
            assert service.status(activity)["SubState"] == state
    gate.open()
    assert [service.finish(each)["Outcome"] for each in (running, queued)] == ["Succeeded"] * 2
