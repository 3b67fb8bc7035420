import pytest

from harness.records import ending
from harness.service import Service
from harness.waiting import eventually

pytestmark = pytest.mark.parametrize("interrupt", [Service.stop, Service.crash], ids=["stopped", "killed"])


def test_running_and_waiting_jobs_are_followed_to_their_exit_codes(service, fill, new_gate, interrupt):
    first, second = new_gate(), new_gate()
    running = first.enter(service, before="echo before", then="echo after; exit 3")
    fill(taken=1)
    waiting = service.submit(second.job(then="exit 4"))
    job_id = service.reaches(waiting, "Queued")["JobID"]

    interrupt(service)
    service.start()
    assert [service.status(each)["SubState"] for each in (running, waiting)] == ["Running", "Queued"]
    first.open()
    second.open()
    assert ending(service.finish(running)) == ("Failed", "Failed", 3)
    assert ending(service.finish(waiting)) == ("Failed", "Failed", 4)
    assert service.output(running) == "before\nafter\n"
    assert service.status(waiting)["JobID"] == job_id
    assert (first.arrivals, second.arrivals) == (1, 1)


def test_jobs_that_end_or_get_their_turn_while_the_service_is_down_keep_their_exit_codes(
        service, fill, new_gate, interrupt):
    first, second = new_gate(), new_gate()
    failing, succeeding = first.enter(service, then="exit 99"), first.enter(service)
    fill(taken=2)
    waiting = service.submit(second.job(then="exit 4"))
    service.reaches(waiting, "Queued")

    interrupt(service)
    first.open()
    second.open()
    eventually(first.is_deserted)
    service.start()
    assert ending(service.finish(failing)) == ("Failed", "Failed", 99)
    assert ending(service.finish(succeeding)) == ("Finished", "Succeeded", 0)
    assert ending(service.finish(waiting)) == ("Failed", "Failed", 4)
    assert (first.arrivals, second.arrivals) == (2, 1)


def test_jobs_that_were_only_just_acknowledged_run_once(service, gate, folder, interrupt):
    gate.open()
    (folder / "job.jsdl").write_text(gate.job(then="exit 3"))
    activities = service.run("submit", *[folder / "job.jsdl"] * 4).stdout.split()
    interrupt(service)
    service.start()
    assert [ending(service.finish(each)) for each in activities] == [("Failed", "Failed", 3)] * 4
    assert gate.arrivals == 4


def test_a_job_from_before_a_restart_can_be_cancelled(service, gate, interrupt):
    activity = gate.enter(service)
    interrupt(service)
    service.start()
    service.run("cancel", activity)
    assert service.finish(activity)["Outcome"] == "Cancelled"
    eventually(gate.is_deserted)
